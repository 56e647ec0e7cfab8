"""An experiment: a Plan on the ordinary path, whose packages vanish and whose logs go aside.

A verdict and a step of `bisect` change one thing in it: the commit, the pins, or nothing.
"""

import contextlib
import dataclasses
import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path

from ucxx_build.base import files
from ucxx_build.cache.forecast import CacheLookup
from ucxx_build.packages.resolution import Resolution
from ucxx_build.plan.model import Job, Plan, Product
from ucxx_build.plan.pins import Pins
from ucxx_build.plan.planner import make_plan
from ucxx_build.report.display import Aside
from ucxx_build.report.reproduce import reproduce
from ucxx_build.report.watch import Watcher
from ucxx_build.run.context import Run
from ucxx_build.run.pinning import with_pins, write_pins
from ucxx_build.run.places import occupy, places_aside
from ucxx_build.run.results import Result
from ucxx_build.run.runners.choose import choose_runner
from ucxx_build.run.workspace import Workspaces
from ucxx_build.settings.declared import Settings
from ucxx_build.settings.folders import require_writable
from ucxx_build.source.checkout import Checkout, open_ucx
from ucxx_build.spec.environment import Environment
from ucxx_build.tasks.jobs import checked_hosts, prepared, schedule

# A case that takes this long alone hangs. Its job may have been given hours.
SECONDS_FOR_SOME_CASES = 600


class Experiment(contextlib.ExitStack):
    """What its builds make lasts until it is closed, so a job can be repeated by itself."""

    def __init__(self, plan: Plan, settings: Settings) -> None:
        super().__init__()
        # No job's packages are asked for, so all of them go aside.
        jobs = tuple(dataclasses.replace(job, asked_for=False) for job in plan.jobs)
        self.plan = dataclasses.replace(plan, jobs=jobs)
        self.settings = dataclasses.replace(
            settings, force=False, fail_fast=False, retry_tests=False
        )
        self.runner, self.why = choose_runner(plan, settings)
        self._made: dict[str, Product] = {}

    def job(self, job_id: str) -> Job | None:
        return next((job for job in self.plan.jobs if job.id == job_id), None)

    def run_all(
        self, again: Sequence[str], logs: Path, stopping: Callable[[], bool]
    ) -> list[Result]:
        """Every job. Those in `again` run although a result is stored."""
        jobs = [dataclasses.replace(job, must_run=job.id in again) for job in self.plan.jobs]
        return self._run(jobs, logs, stopping)

    def run_one(
        self,
        job_id: str,
        logs: Path,
        stopping: Callable[[], bool],
        *,
        cases: Sequence[str] = (),
        repeats: int = 1,
        must_run: bool = True,
    ) -> list[Result]:
        """One job, or only some of its cases, with what it needs and is not made yet."""
        job = self.job(job_id)
        assert job
        job = dataclasses.replace(job, must_run=must_run)
        if cases:
            options = dataclasses.replace(
                job.options, filter=":".join(cases), repeats=repeats, keeps_environment=True
            )
            timeout = min(job.timeout, SECONDS_FOR_SOME_CASES)
            job = dataclasses.replace(job, options=options, timeout=timeout)
        needed, jobs = set(job.needs), [job]
        for other in reversed(self.plan.jobs):
            if other.id in needed and other.id not in self._made:
                needed |= set(other.needs)
                jobs.insert(0, other)
        return self._run([supplied_with(one, self._made) for one in jobs], logs, stopping)

    def _run(self, jobs: Sequence[Job], logs: Path, stopping: Callable[[], bool]) -> list[Result]:
        plan, runner = dataclasses.replace(self.plan, jobs=tuple(jobs)), self.runner
        settings = dataclasses.replace(self.settings, log_dir=logs)
        hosts, places = checked_hosts(plan, runner), places_aside(settings)
        self.enter_context(occupy(places))
        lookup, watcher = CacheLookup(plan, settings), Watcher(Aside())
        if any(job.pins for job in self.plan.jobs):
            write_pins(self.plan.jobs, places.pins)

        def as_planned(job: Job, environment: Environment, case: str | None) -> str:
            planned = self.job(job.id) or job
            return reproduce(self.plan, settings, runner.name, places, planned, environment, case)

        run = Run(
            plan=plan,
            settings=settings,
            runner=runner,
            places=places,
            lookup=lookup,
            workspaces=Workspaces(plan, settings, runner.name, places.scratch),
            reporter=watcher,
            reproduce=as_planned,
            is_experiment=True,
        )
        results = schedule(run, watcher, prepared(lookup, runner, hosts), hosts, stopping)
        self._made |= {result.job.id: result.product for result in results if result.product}
        return results


def supplied_with(job: Job, made: Mapping[str, Product]) -> Job:
    """The job, given these products in place of the jobs that make them."""
    needs = tuple(need for need in job.needs if need not in made)
    supplied = (*job.supplied, *(made[need] for need in job.needs if need in made))
    return dataclasses.replace(job, needs=needs, supplied=supplied)


def held_to(plan: Plan, resolutions: Mapping[str, Resolution], source: str) -> Plan:
    """The plan, with each job pinned to what `resolutions` has for its phase."""

    def pins_of(job: Job) -> Pins | None:
        found = resolutions.get(job.phase.name)
        return Pins(found, source) if found else None

    return with_pins(plan, pins_of)


def resolutions_behind(failed: Result, results: Sequence[Result]) -> dict[str, Resolution]:
    """By phase: what a job resolved, and what those did whose output it rests on."""
    by_id, found, chain = {result.job.id: result for result in results}, {}, [failed]
    for result in chain:
        job = result.job
        # Where it failed before it had installed everything, its own pins say the rest.
        rest = job.pins.resolution if job.pins else Resolution()
        found[job.phase.name] = result.resolution.completed_by(rest)
        chain += [by_id[need] for need in job.needs]
        for product in job.supplied:
            if product.manifest:
                found[product.phase] = product.manifest.resolution
    return found


@contextlib.contextmanager
def planned_at(
    settings: Settings,
    names: Sequence[str],
    commit: str,
    fixed_ucxx: Checkout | None,
    left_empty: Collection[str] = (),
) -> Iterator[tuple[Plan, Settings]]:
    """As if --ref named the commit or, with `fixed_ucxx`, --ucx-ref.

    UCX does not get the submodules in `left_empty`.
    """
    if fixed_ucxx:
        settings = dataclasses.replace(settings, ucx_ref=commit)
    else:
        settings = dataclasses.replace(settings, ref=commit)
    with contextlib.ExitStack() as step:
        # The planner holds its clone until the task ends. The next commit should reuse it.
        earlier = files.holding().pop_all()
        try:
            ucx = None
            if fixed_ucxx and settings.ucx_source:
                ucx = open_ucx(settings.ucx_source, settings, left_empty)
            plan = make_plan(settings, names, fixed_ucxx, by_name=len(names) == 1, ucx=ucx)
        finally:
            step.enter_context(files.holding().pop_all())
            files.holding().enter_context(earlier)
        yield plan, settings


def new_log_folder(settings: Settings, purpose: str) -> Path:
    """A new one, so that no log of an earlier run is replaced."""
    name = os.urandom(6).hex()
    named = settings.log_dir
    if not named and settings.origins.get("output") == "flag":
        named = settings.output_dir / "logs"
    if named:
        require_writable(named)
    return named / f"{purpose}-{name}" if named else settings.cache_dir / "logs" / name
