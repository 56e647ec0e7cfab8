"""`plan`: what a run would do, without making or starting anything."""

from ucxx_build.base import console
from ucxx_build.base.errors import UsageError, refuse
from ucxx_build.cache.forecast import CacheLookup
from ucxx_build.plan.model import Plan
from ucxx_build.report import documents, outcome
from ucxx_build.run.runners.choose import choose_runner
from ucxx_build.settings.declared import Settings
from ucxx_build.spec.environment import Environment

UNKNOWN = Environment(identity={"image": "not made yet"}, described={})


def preview(plan: Plan, settings: Settings) -> None:
    runner, why = choose_runner(plan, settings)
    environments: dict[str, Environment] = {}
    problems = []
    for job in plan.jobs:
        try:
            environments[job.id] = runner.peek(job) or UNKNOWN
        except UsageError as error:
            problems.append(str(error))
    refuse(problems)
    decisions = CacheLookup(plan, settings, download=False).forecast(
        lambda job: environments[job.id]
    )
    outcome.announce(plan, runner.name, why)
    if settings.json:
        console.emit_json(documents.plan_document(plan, runner.name, decisions))
    else:
        outcome.draw_plan(plan, decisions)
