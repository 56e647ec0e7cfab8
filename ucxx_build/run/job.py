"""One job, from its cache key to its Result."""

import contextlib
import dataclasses
import shutil
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ucxx_build.base import files
from ucxx_build.base.errors import Failure, describe_os_error
from ucxx_build.cache.forecast import CacheLookup, Decision
from ucxx_build.cache.keys import Inputs
from ucxx_build.packages.manifest import Manifest
from ucxx_build.packages.read import PackageFile
from ucxx_build.plan.model import Job, Plan, expectation
from ucxx_build.run import collect
from ucxx_build.run.collect import WrongResult
from ucxx_build.run.log import JobLog
from ucxx_build.run.places import Places
from ucxx_build.run.publish import publish
from ucxx_build.run.reporter import Reporter
from ucxx_build.run.reproduce import reproduce
from ucxx_build.run.results import Result
from ucxx_build.run.runners.interface import Cancelled, Host, HostLost, Outcome, Runner, Slot
from ucxx_build.run.workspace import Workspaces, kept_folder, lane_for
from ucxx_build.spec import ucx_prefix
from ucxx_build.spec.environment import Environment

TIMED_OUT = 124


@dataclass(frozen=True, kw_only=True)
class Run:
    """What the jobs of one run have in common."""

    plan: Plan
    runner: Runner
    places: Places
    lookup: CacheLookup
    workspaces: Workspaces
    display: Reporter


def restore(run: Run, job: Job, decision: Decision) -> Result | None:
    """Publish a job's cached result. None if another run removed the entry meanwhile."""
    if not decision.hit:
        return None
    started = time.monotonic()
    manifest = dataclasses.replace(decision.hit.manifest, slice=job.slice.name)
    try:
        published = _publish(run, job, manifest, decision.hit.files)
    except (files.Changed, FileNotFoundError):
        return None
    log = run.places.log(job)
    try:
        shutil.copyfile(decision.hit.log, log)
    except FileNotFoundError:
        log.write_text("ucxx-build: taken from the cache, which kept no log of this size.\n")
    run.lookup.cache.mark_used(decision.key.digest)
    run.lookup.history.remember(job, decision.key)
    return Result(
        job=job,
        status="cached",
        reason=decision.reason,
        seconds=time.monotonic() - started,
        log=log,
        files=published,
        shims=tuple(manifest.shims),
    )


def _publish(
    run: Run, job: Job, manifest: Manifest, found: tuple[PackageFile, ...]
) -> tuple[PackageFile, ...]:
    return publish(run.places.packages(job), manifest, found, is_channel=job.phase.image == "conda")


class Execution:
    def __init__(
        self, run: Run, job: Job, slot: Slot, inputs: Inputs, cancel: threading.Event
    ) -> None:
        self.run = run
        self.job = job
        self.slot = slot
        self.inputs = inputs
        self.cancel = cancel
        self.settings = run.plan.settings
        self.environment: Environment = run.runner.environment(job, slot.host)
        self.decision = run.lookup.judge(job, self.environment, inputs)
        self.result = Result(
            job=job, status="failed", reason=self.decision.reason, log=run.places.log(job)
        )

    def finish(self, lost: Callable[[Host], None]) -> Result:
        started = time.monotonic()
        try:
            if cached := restore(self.run, self.job, self.decision):
                return cached
            self.run.display.started(self.job, self.decision.reason)
            self._attempt_until_settled()
        except Cancelled:
            self._update(status="cancelled", reason="the run was stopped", diagnosis=None)
        except HostLost as error:
            lost(self.slot.host)
            self._fail("engine", str(error))
        except WrongResult as error:
            self._fail("packages", f"{error}\nNothing was published. The log shows what it did.")
        except Failure as error:
            self._fail("setup", str(error))
        except OSError as error:
            self._fail("disk" if files.is_full(error) else "setup", describe_os_error(error))
        if self.result.status == "failed":
            run = self.run
            self._update(
                reproduce=reproduce(
                    run.plan, self.job, run.runner.name, self.environment, run.places
                ),
                excused=self.job.known_failure is not None,
            )
        return dataclasses.replace(self.result, seconds=time.monotonic() - started)

    def _update(self, **changes: object) -> None:
        self.result = dataclasses.replace(self.result, **changes)  # type: ignore[arg-type]

    def _show(self, lines: bytes) -> None:
        self.run.display.output(self.job, lines)

    def _fail(self, kind: str, message: str) -> None:
        from ucxx_build.diagnosis.explain import Diagnosis

        cause, _, next_step = message.rpartition("\n") if "\n" in message else (message, "", "")
        diagnosis = Diagnosis(kind=kind, cause=cause, next_step=next_step)
        self._update(status="failed", code=1, diagnosis=diagnosis)

    def _attempt_until_settled(self) -> None:
        """Each attempt has a log of its own, so that a diagnosis reads only the last."""
        path = self.run.places.log(self.job)
        for earlier in path.parent.glob(f"{path.stem}.attempt*.log"):
            earlier.unlink()
        while True:
            with JobLog(path, self._show) as log:
                self._attempt(log)
                if not self._worth_repeating():
                    return
                log.note(f"attempt {self.result.attempts} failed; trying again")
            path.rename(path.with_suffix(f".attempt{self.result.attempts}.log"))
            if self.cancel.wait(min(self.result.attempts, 10)):
                raise Cancelled

    def _worth_repeating(self) -> bool:
        diagnosis = self.result.diagnosis
        if diagnosis is None or self.result.attempts > self.settings.retries:
            return False
        return diagnosis.kind == "network" or (self.job.phase.is_test and self.settings.retry_tests)

    def _attempt(self, log: JobLog) -> None:
        run, job = self.run, self.job
        self._update(attempts=self.result.attempts + 1, diagnosis=None, code=0)
        with lane_for(run.plan, job, run.runner.name) as lane:
            try:
                paths = run.runner.enter(job, lane)
                run.workspaces.fill(job, lane, paths, self.inputs)
                spec = run.workspaces.describe(job, lane, paths, self.slot)
                run.display.step(job, f"Run {job.phase.script}")
                log.note(
                    f"running {job.phase.script} on {self.slot.host.name}, cores: {self.slot.cores}"
                )
                started = time.monotonic()
                outcome = run.runner.execute(spec, self.slot.host, log.write, self.cancel)
                log.flush()
                state = collect.read_state(lane / "job/state")
                self._update(script_seconds=time.monotonic() - started, **dataclasses.asdict(state))
                if outcome.code or outcome.timed_out:
                    self._explain(outcome, log)
                elif job.phase.is_test:
                    self._accept_tests(lane / "job", log)
                else:
                    run.display.step(job, "Check and publish the packages")
                    self._accept_packages(lane / "job", log)
            except WrongResult as error:
                log.note(str(error))
                raise
            finally:
                self._leave(lane / "job")

    def _leave(self, folder: Path) -> None:
        kept = kept_folder(self.run.plan, self.job, self.run.runner.name)
        with contextlib.suppress(OSError):  # The lane's next job tries again, and reports it.
            files.remove_tree(kept)
            if self.settings.keep_failed and not self.result.ok and not self.cancel.is_set():
                kept.parent.mkdir(exist_ok=True)
                folder.rename(kept)
            files.remove_tree(folder)

    def _explain(self, outcome: Outcome, log: JobLog) -> None:
        from ucxx_build.diagnosis.explain import diagnose

        code = TIMED_OUT if outcome.timed_out else outcome.code
        diagnosis = diagnose(
            log.path,
            code=code,
            timed_out=outcome.timed_out,
            out_of_memory=outcome.out_of_memory,
            source_files=self.run.plan.checkout.files.keys(),
        )
        self._update(code=code, diagnosis=diagnosis)

    def _accept_tests(self, folder: Path, log: JobLog) -> None:
        if prefix := self.settings.ucx_prefix:
            if doubt := ucx_prefix.wrong_library(
                prefix, collect.lines(folder / "state/ucx-loaded")
            ):
                raise WrongResult(f"{self.job.phase.script} exited 0, but {doubt}.")
            self._update(ucx_version=ucx_prefix.version(prefix))
            log.note(
                f"every UCX library that was loaded is from {prefix} ({self.result.ucx_version})"
            )
        self._update(status="passed")

    def _accept_packages(self, folder: Path, log: JobLog) -> None:
        run, job = self.run, self.job
        expected = expectation(run.plan.checkout, job.phase, job.slice)
        packages, warnings = collect.checked_packages(
            folder / "out", job.phase, expected, self.inputs
        )
        compiled = "arch" in job.phase.varies and not job.phase.needs
        if self.settings.ucx_prefix and compiled and "ucx-prefix" not in self.result.shims:
            raise WrongResult(f"{job.phase.script} exited 0, but never looked for --ucx-prefix.")
        for package in packages:
            log.note(f"checked {package.relative}")
        manifest = self._manifest(tuple(packages))
        published = _publish(run, job, manifest, tuple(packages))
        try:
            run.lookup.cache.store(self.decision.key.digest, manifest, published, log.path)
        except OSError as error:
            warnings.append(f"the result was not cached: {describe_os_error(error)}")
        run.lookup.history.remember(job, self.decision.key)
        self._update(status="built", files=published, warnings=(*self.result.warnings, *warnings))

    def _manifest(self, packages: tuple[PackageFile, ...]) -> Manifest:
        checkout, where, key = self.run.plan.checkout, self.job.slice, self.decision.key
        prefix = self.settings.ucx_prefix
        ucx = (
            {"version": ucx_prefix.version(prefix), "digest": ucx_prefix.digest(prefix)}
            if prefix
            else None
        )
        return Manifest(
            phase=self.job.phase.name,
            slice=where.name,
            arch=where.arch,
            cuda=where.cuda,
            py=where.py,
            version=checkout.version,
            source={"commit": checkout.commit, "digest": key.source_digest},
            runner=self.run.runner.name,
            image=dict(self.environment.described),
            shims=list(self.result.shims),
            patches=dict(checkout.patches),
            inputs=dict(key.inputs),
            ucx_prefix=ucx,
            not_for_release=prefix is not None,
            files={package.relative: package.sha256 for package in packages},
        )
