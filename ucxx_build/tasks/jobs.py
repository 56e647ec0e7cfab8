"""Running a Plan's jobs, for an ordinary run or for an experiment."""

import contextlib
import functools
from collections.abc import Callable, Mapping
from concurrent.futures import wait

from ucxx_build.base.background import in_background
from ucxx_build.base.errors import noting, refuse
from ucxx_build.cache.forecast import CacheLookup, Decision, inputs_of
from ucxx_build.plan.model import Job, Plan
from ucxx_build.report.watch import Watcher
from ucxx_build.run.context import Run
from ucxx_build.run.restore import restore
from ucxx_build.run.results import Result, require_a_match
from ucxx_build.run.runners.interface import Host, Runner, Slot
from ucxx_build.run.scheduler import Scheduler

Hosts = Mapping[str, list[Host]]  # By job id.


def checked_hosts(plan: Plan, runner: Runner) -> Hosts:
    """Refuse all that cannot run in one message, and before any image is made for the rest."""
    hosts, problems = {}, list[str]()
    for job in plan.jobs:
        with noting(problems):
            hosts[job.id] = runner.hosts(job)
    refuse(problems)

    def check(kind: str) -> None:
        for job in (job for job in plan.jobs if job.phase.image == kind):
            for host in hosts[job.id]:
                runner.environment(job, host)

    # Side by side, since this is where a missing conda or wheel image is made.
    kinds = sorted({job.phase.image for job in plan.jobs})
    checks = [in_background(functools.partial(check, kind)) for kind in kinds]
    wait(checks)
    for finished in checks:
        finished.result()
    return hosts


def prepared(lookup: CacheLookup, runner: Runner, hosts: Hosts) -> dict[str, Decision]:
    """What the cache will serve. For the other jobs, the runner makes its tools ready."""
    decisions = lookup.forecast(lambda job: runner.environment(job, hosts[job.id][0]))
    for job in lookup.plan.jobs:
        if not decisions[job.id].hit:
            runner.prepare(job)
    return decisions


def schedule(
    run: Run,
    watcher: Watcher,
    decisions: Mapping[str, Decision],
    hosts: Hosts,
    stopping: Callable[[], bool],
) -> list[Result]:
    """A result for each job, in the plan's order."""
    jobs = run.plan.jobs

    def work(job: Job, slot: Slot) -> Result:
        from ucxx_build.run.job import Execution  # A run with nothing to do goes without.

        made = {need: scheduler.results[need].product for need in job.needs}
        execution = Execution(run, job, slot, inputs_of(job, made), scheduler.cancel)
        return execution.finish(scheduler.lost.add)

    scheduler = Scheduler(
        jobs=jobs,
        hosts=hosts,
        exclusive={job.id: run.runner.exclusive(job) for job in jobs},
        work=work,
        finished=watcher.finished,
        limit=run.settings.jobs,
        fail_fast=run.settings.fail_fast,
    )
    with watcher.display:
        # Hits are served first, so that they take no share of the cores from the jobs that run.
        for job in jobs:
            ready = all(need in scheduler.results for need in job.needs) and not stopping()
            with contextlib.suppress(OSError):  # The job's own attempt meets and reports it.
                if ready and (cached := restore(run, job, decisions[job.id])):
                    scheduler.record(cached)
        scheduler.run(stopping)
    return require_a_match([watcher.with_unreported_cases(scheduler.results[j.id]) for j in jobs])
