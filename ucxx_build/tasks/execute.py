"""Running a Plan: every check first, then the jobs, then their verdicts, then the report."""

import contextlib
import functools
from collections.abc import Callable, Sequence

from ucxx_build.base import console, signals
from ucxx_build.base.background import in_background
from ucxx_build.base.errors import UsageError
from ucxx_build.cache.forecast import CacheLookup
from ucxx_build.history.store import LocalHistory, SharedHistory
from ucxx_build.plan.model import Plan
from ucxx_build.report import outcome
from ucxx_build.report.choose import open_display
from ucxx_build.report.reproduce import reproduce
from ucxx_build.report.watch import Watcher
from ucxx_build.run.context import Run
from ucxx_build.run.pinning import pinned, promote, write_pins
from ucxx_build.run.places import Places, choose_places, occupy
from ucxx_build.run.remembering import records_of
from ucxx_build.run.results import Result
from ucxx_build.run.runners.choose import choose_runner
from ucxx_build.run.runners.interface import Runner
from ucxx_build.run.workspace import Workspaces
from ucxx_build.settings.declared import Settings
from ucxx_build.tasks.jobs import Hosts, checked_hosts, prepared, schedule

# Gives failed results their verdicts. The function that it gets says whether to stop.
Judge = Callable[[Sequence[Result], Callable[[], bool]], list[Result]]


def run_plan(plan: Plan, settings: Settings, *, phase_task: bool = False) -> list[Result]:
    """Raises UsageError before any job starts, or Stopped after the report is written."""
    plan = pinned(plan, settings.pins, settings)
    judge = _judge(plan, settings)
    places = choose_places(plan, settings, phase_task=phase_task)
    runner, why = choose_runner(plan, settings)
    outcome.announce(plan, runner.name, why)
    # Checking an image is mostly waiting, and a job that starts cold has much to read meanwhile.
    checking = in_background(lambda: checked_hosts(plan, runner))
    lookup = CacheLookup(plan, settings)
    lookup.read_supplied()
    hosts = checking.result()
    with occupy(places), outcome.without_earlier_records(plan, settings, places):
        return run_jobs(lookup, settings, runner, hosts, places, judge)


def _judge(plan: Plan, settings: Settings) -> Judge | None:
    if settings.baseline:
        from ucxx_build.tasks.verdicts import Baseline

        return Baseline(plan, settings).judge
    if settings.fail_on == "change" and settings.origins["fail_on"] == "flag":
        raise UsageError("--fail-on change needs verdicts.", "Give --baseline too.")
    if settings.fail_on == "change":
        console.tell("There is no --baseline, so every failure counts, whatever fail_on says.")
    return None


def run_jobs(
    lookup: CacheLookup,
    settings: Settings,
    runner: Runner,
    hosts: Hosts,
    places: Places,
    judge: Judge | None = None,
) -> list[Result]:
    plan = lookup.plan
    decisions = prepared(lookup, runner, hosts)
    to_run = [job for job in plan.jobs if not decisions[job.id].hit]
    watcher = Watcher(open_display(to_run, settings))
    run = Run(
        plan=plan,
        settings=settings,
        runner=runner,
        places=places,
        lookup=lookup,
        workspaces=Workspaces(plan, settings, runner.name, places.scratch),
        reporter=watcher,
        reproduce=functools.partial(reproduce, plan, settings, runner.name, places),
    )
    with signals.deferred() as stopping:
        results = schedule(run, watcher, decisions, hosts, stopping)
        if judge:
            results = judge(results, stopping)
        _leave_for_later_runs(results, lookup, settings, places)
        outcome.conclude(plan, settings, runner.name, results, watcher.steps, places)
    if to_run or any(decision.hit and decision.hit.shared for decision in decisions.values()):
        from ucxx_build.cache.limit import trim_when_done

        lanes = (settings.work_root / "lanes" / run.workspaces.lane_name(job) for job in plan.jobs)
        trim_when_done(settings, lanes)
    return results


def _leave_for_later_runs(
    results: Sequence[Result], lookup: CacheLookup, settings: Settings, places: Places
) -> None:
    records = records_of(results)
    LocalHistory(settings.cache_dir).add(records)
    if lookup.cache.shared and not any(result.status == "cancelled" for result in results):
        SharedHistory(lookup.cache.shared, places.scratch).add(records)
    if settings.promote:
        promote(results, lookup.last_green)
    for result in results:
        if result.key and result.job.phase.checkout != "ucxx":
            lookup.cache.note_commit(result.job, result.key)
    if any(result.job.pins and result.status == "failed" for result in results):
        with contextlib.suppress(OSError):  # The screen must still tell of a full disk.
            write_pins([result.job for result in results], places.pins)
