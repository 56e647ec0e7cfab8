"""Flags that only some jobs take, in a plan that has no such job."""

from ucxx_build.base import console
from ucxx_build.base.errors import UsageError
from ucxx_build.plan.model import Plan
from ucxx_build.settings.declared import JobSettings


def check_flags_are_used(plan: Plan, settings: JobSettings, *, phase_task: bool) -> None:
    """A phase task only warns: pipelines and reproduce lines give every job the run's flags."""
    if settings.filter and not any(job.phase.is_test for job in plan.jobs):
        problem = "--filter chooses test cases, and no job here runs tests."
        if not phase_task:
            raise UsageError(f"{problem}\nUse the task `test`, or `plan --test`.")
        console.warn(problem)
