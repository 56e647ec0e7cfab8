"""One job, from its cache key to its Result."""

import contextlib
import dataclasses
import functools
import itertools
import os
import threading
import time
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ucxx_build.base import files
from ucxx_build.base.errors import Failure, as_failure, describe_error, writing_to
from ucxx_build.base.masking import mask
from ucxx_build.outputs.kind import Ended, WrongResult
from ucxx_build.outputs.kinds import kind_of
from ucxx_build.outputs.reported_cases import first_failed_case
from ucxx_build.outputs.state import read_state
from ucxx_build.outputs.ucx import ucx_of
from ucxx_build.packages.manifest import Manifest
from ucxx_build.packages.resolution import Move, moves
from ucxx_build.plan.model import Inputs, Job, Product
from ucxx_build.run.context import Run
from ucxx_build.run.faults import findings_of, is_known
from ucxx_build.run.log import JobLog
from ucxx_build.run.manifests import make_manifest
from ucxx_build.run.publish import publish
from ucxx_build.run.resolved import read_resolution
from ucxx_build.run.restore import restore
from ucxx_build.run.results import Result
from ucxx_build.run.runners.interface import Cancelled, Host, HostLost, Outcome, Slot
from ucxx_build.run.scrub import scrub, scrub_kept
from ucxx_build.spec.job import JobSpec
from ucxx_build.spec.variables import channels_of

TIMED_OUT = 124
MOST_FLOATING_ROUNDS = 8


@dataclass
class Execution:
    run: Run
    job: Job
    slot: Slot
    inputs: Inputs
    cancel: threading.Event

    def __post_init__(self) -> None:
        self.settings, self.log = self.run.settings, self.run.places.log(self.job)
        self.environment = self.run.runner.environment(self.job, self.slot.host)
        self.result = Result(job=self.job, status="failed", reason="", log=self.log)

    def finish(self, lost: Callable[[Host], None]) -> Result:
        started = time.monotonic()
        try:
            self.decision = self.run.lookup.decide(self.job, self.environment, self.inputs)
            if cached := restore(self.run, self.job, self.decision):
                return cached
            self._update(reason=self.decision.reason, **ucx_of(self.job, self.inputs))
            self.run.reporter.started(self.job, self.decision.reason)
            self._attempt_until_settled()
        except Cancelled:
            self._update(status="cancelled", reason="the run was stopped", diagnosis=None)
        except HostLost as error:
            lost(self.slot.host)
            self._fail(error)
        except (Failure, OSError) as error:
            self._fail(as_failure(error))
        except Exception as error:
            with contextlib.suppress(OSError), self.log.open("a") as log:
                log.write(mask(traceback.format_exc()))
            self._fail(Failure(f"ucxx-build itself failed: {error!r}", "Report it, with the log."))
        if self.result.status == "failed":
            case = (
                first_failed_case(self.result.suites, self.log) if self.job.phase.is_test else None
            )
            self._update(
                moved=self._moved(),
                reproduce=self.run.reproduce(self.job, self.environment, None),
                reproduce_case=case and self.run.reproduce(self.job, self.environment, case),
            )
            if self.job.known_failures:
                known = all(is_known(self.result, f) for f in findings_of(self.result).stood)
                self._update(is_known=known, excused=known)
        return dataclasses.replace(self.result, started=started, seconds=time.monotonic() - started)

    def _moved(self) -> tuple[Move, ...] | None:
        """Since the last green run. None if there is nothing to compare."""
        green, now = self.run.lookup.last_green.of(self.job), self.result.resolution
        if green is None or not green.resolution.resolved.keys() & now.resolved.keys():
            return None
        return moves(green.resolution, now)

    def _update(self, **changes: object) -> None:
        self.result = dataclasses.replace(self.result, **changes)  # type: ignore[arg-type]

    def _fail(self, error: Failure) -> None:
        self.result = self.result.failed_by(error)

    def _attempt_until_settled(self) -> None:
        """Each attempt has a log of its own, so that a diagnosis reads only the last."""
        show = functools.partial(self.run.reporter.output, self.job)
        for earlier in self.log.parent.glob(f"{self.log.stem}.attempt*.log"):
            earlier.unlink()
        for number in itertools.count(1):
            with contextlib.closing(JobLog(self.log, show)) as log:
                self._attempt(log)
                if floating := self._let_conflicts_float(number):
                    log.note(
                        f"the checkout contradicts the pins; trying again with {floating} free"
                    )
                elif self._worth_repeating():
                    log.note(f"attempt {self.result.attempts} failed; trying again")
                else:
                    return
            self.log.rename(self.log.with_suffix(f".attempt{number}.log"))
            if self.cancel.wait(min(self.result.attempts, 10) if not floating else 0):
                raise Cancelled

    def _let_conflicts_float(self, number: int) -> str:
        """Names the pins that the next attempt does without, if there are any."""
        pins, diagnosis = self.job.pins, self.result.diagnosis
        if not pins or not diagnosis or diagnosis.kind in ("test", "timeout"):
            return ""
        from ucxx_build.run.pin_conflicts import conflicts

        found = conflicts(pins, self.log, channels_of(self.job), self.job.options.network)
        if not found or number > MOST_FLOATING_ROUNDS:
            return ""
        self.job = dataclasses.replace(self.job, pins=pins.letting_float(found))
        self._update(attempts=self.result.attempts - 1)  # It is no sign of flakiness.
        return ", ".join(sorted({package.name for package in found}))

    def _worth_repeating(self) -> bool:
        diagnosis = self.result.diagnosis
        if diagnosis is None or self.result.attempts > self.settings.retries:
            return False
        return diagnosis.kind == "network" or (self.job.phase.is_test and self.settings.retry_tests)

    def _attempt(self, log: JobLog) -> None:
        from ucxx_build.cache.shared.secrets import known_secrets

        run, job = self.run, self.job
        self._update(error=None, attempts=self.result.attempts + 1, diagnosis=None, code=0)
        with run.workspaces.lane(job) as lane:
            variables: Mapping[str, str] = {}
            try:
                paths = run.runner.enter(job, lane)
                spec = run.lookup.describer.describe(job, self.inputs, paths, self.slot.cores)
                variables = spec.variables
                given_secrets = known_secrets(variables, job.options.cmake)
                with writing_to(lane):
                    run.workspaces.fill(job, spec, lane, self.cancel)
                launch = run.workspaces.launch(job, spec, lane, paths, self.slot)
                run.reporter.step(job, f"Run {job.phase.runs}")
                log.note(
                    f"running {job.phase.runs} on {self.slot.host.name}, cores: {self.slot.cores}"
                )
                with run.lookup.cache.compilers.around_job(
                    job,
                    lane,
                    run.workspaces.lane_name(job),
                    paths,
                    self.environment,
                    given_secrets,
                    self.cancel,
                ):
                    started = time.monotonic()
                    outcome = run.runner.execute(launch, self.slot.host, log.write, self.cancel)
                    self._update(script_seconds=time.monotonic() - started)
                log.flush()
                self._update(**read_state(lane / "job/state"))
                self._update(resolution=read_resolution(lane / "job", run.plan, job))
                if outcome.code or outcome.timed_out:
                    self._explain(outcome, log)
                else:
                    self._accept(lane / "job", spec, log)
            except WrongResult as error:
                error.cause = f"{job.phase.runs} exited 0, but {error.cause}."
                log.note(error.cause)
                raise
            finally:
                self._leave(lane / "job", variables)

    def _leave(self, folder: Path, variables: Mapping[str, str]) -> None:
        kept = self.run.workspaces.kept(self.job)
        with contextlib.suppress(OSError):  # The lane's next job tries again, and reports it.
            if not self.run.is_experiment:
                files.remove_tree(kept)
            is_wanted = self.settings.keep_failed and not self.run.is_experiment
            if is_wanted and not self.result.ok and not self.cancel.is_set():
                kept.parent.mkdir(exist_ok=True)
                folder.rename(kept)
                scrub_kept(kept, variables)
            self.run.workspaces.clear(folder)
            scrub(folder.parent / "cache")

    def _explain(self, outcome: Outcome, log: JobLog) -> None:
        from ucxx_build.diagnosis.explain import diagnose

        code = TIMED_OUT if outcome.timed_out else outcome.code
        sources = self.job.checkout.files.keys()
        seen: dict[str, Any] = vars(outcome) | {"code": code}
        self._update(code=code, diagnosis=diagnose(log.path, **seen, source_files=sources))

    def _accept(self, folder: Path, spec: JobSpec, log: JobLog) -> None:
        run, job = self.run, self.job
        if not job.phase.is_test:
            run.reporter.step(job, "Check and publish the packages")
        if job.pins:
            from ucxx_build.run.pin_conflicts import require_held

            require_held(job.pins, self.result.resolution, self.result.shims)
        ended = Ended(run.plan, job, self.inputs, folder)
        checked = kind_of(job.phase).check(ended)
        findings = [checked]
        for name, given in self.inputs.items():
            findings.append(kind_of(run.plan.phases[name]).prove_use(given, ended))
        for finding in findings:
            self._update(warnings=(*self.result.warnings, *finding.warnings), **finding.result)
            for note in (*finding.notes, *(f"checked {file.relative}" for file in finding.files)):
                log.note(note)
        if job.phase.is_test:
            self._update(status="passed")
            return
        tools = {"runner": run.runner.name, "image": dict(self.environment.described)}
        manifest = make_manifest(ended, self.result, findings, run.lookup.interfaces, **tools)
        published = publish(run.places.packages(job), manifest, checked.files, kind_of(job.phase))
        product = Product(job.phase.name, published, manifest)
        if why_not := self._store(spec, manifest, product, log.path):
            self._update(warnings=(*self.result.warnings, f"the result was not cached: {why_not}"))
        self._update(status="built", product=product, ucx=self.result.ucx or manifest.ucx_prefix)

    def _store(self, spec: JobSpec, manifest: Manifest, product: Product, log: Path) -> str | None:
        """Returns the reason if it does not."""
        from ucxx_build.cache.shared.secrets import known_secrets

        lookup = self.run.lookup
        secrets = known_secrets(os.environ, spec.variables, self.job.options.cmake)
        try:
            for offered in (*spec.mounts, *spec.named_files):
                if not offered.unchanged():
                    return f"{offered.mount.source} changed during the run."
            if not self.environment.unchanged():
                return "the tools changed during the run."
            key = self.decision.key
            names = [key.digest]
            if key.pins is not None:  # What it resolved is what the next job will be pinned to.
                names.append(key.pinned_to(manifest.resolution))
            for name in dict.fromkeys(names):
                lookup.cache.store(name, manifest, product.files, log, secrets)
        except OSError as error:
            return describe_error(error)
        self._update(key=key.digest)
        if not self.run.is_experiment:
            lookup.history.remember(self.job, key)
        return None
