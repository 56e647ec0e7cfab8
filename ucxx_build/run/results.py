"""What became of each job."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from ucxx_build.base.errors import Failure
from ucxx_build.outputs.reported_cases import cases_in
from ucxx_build.outputs.tests import NoMatch
from ucxx_build.packages.model import PackageFile
from ucxx_build.packages.resolution import Move, Resolution, moves
from ucxx_build.plan.model import Job, Product

if TYPE_CHECKING:
    from ucxx_build.diagnosis.explain import Diagnosis

Status = Literal["built", "cached", "passed", "failed", "blocked", "cancelled"]


VerdictKind = Literal["change", "dependency", "baseline", "flaky", "machine", "unclear"]


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """Whose fault a failure is. docs/verdicts.md explains the kinds."""

    kind: VerdictKind
    sentence: str  # For someone who knows nothing of UCXX.
    next_step: str
    evidence: Mapping[str, Any]
    flaky_cases: tuple[str, ...] = ()

    @property
    def clears_the_change(self) -> bool:
        return self.kind not in ("change", "unclear")


@dataclass(frozen=True, kw_only=True)
class Result:
    job: Job
    status: Status
    reason: str  # Why it ran, or why it did not.
    started: float | None = None  # By the monotonic clock.
    seconds: float = 0.0
    script_seconds: float = 0.0
    log: Path | None = None
    product: Product | None = None  # As published.
    code: int = 0
    diagnosis: "Diagnosis | None" = None
    error: Failure | None = None  # If the diagnosis is ours, and not read from the log.
    reproduce: str | None = None
    reproduce_case: str | None = None  # The command for the first failed test case alone.
    compiles: tuple[int, int] | None = None  # Hits in the compiler cache, and requests.
    attempts: int = 0
    suites: tuple[bytes, ...] = ()  # JUnit XML that the job's tests wrote.
    shims: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    ucx_version: str | None = None  # Of the given UCX, where tests proved that they loaded it.
    ucx: Mapping[str, Any] | None = None  # The UCX that the job made or was given.
    # For a test: the UCX that each input was built with. None is the released one.
    built_with: Mapping[str, Mapping[str, Any] | None] = field(default_factory=dict)
    resolution: Resolution = field(default_factory=Resolution)
    moved: tuple[Move, ...] | None = None  # After a failure: since the last green run, if known.
    key: str | None = None  # That it is stored under.
    verdict: Verdict | None = None
    is_known: bool = False  # `known_failures` covers all that failed.
    excused: bool = False  # It does not fail the run: known, cleared, or blocked by nothing else.

    @property
    def floated(self) -> list[Move]:
        """What a pinned job resolved besides or in place of its pins."""
        if not self.job.pins:
            return []
        pinned = self.job.pins.resolution
        before = {name: pinned.resolved.get(name, []) for name in self.resolution.resolved}
        return [move for move in moves(Resolution(before), self.resolution) if move.after]

    @property
    def files(self) -> tuple[PackageFile, ...]:
        return self.product.files if self.product else ()

    @property
    def ok(self) -> bool:
        return self.status in ("built", "cached", "passed")

    @property
    def counts_as_green(self) -> bool:
        """For last-green. Some cases only, or other compiler flags, say too little."""
        if self.job.options.filter or self.job.options.compiled_with:
            return False
        # A test that the settings expect to fail has still installed all that it needs.
        return self.ok or (self.is_known and self.job.phase.is_test and self.status == "failed")

    @property
    def flaky(self) -> bool:
        return self.ok and self.attempts > 1

    def failed_by(self, error: Failure) -> "Result":
        from ucxx_build.diagnosis.explain import Diagnosis

        diagnosis = Diagnosis(kind=error.kind, cause=error.cause, next_step=error.next_step)
        return dataclasses.replace(self, status="failed", code=1, diagnosis=diagnosis, error=error)


def require_a_match(results: Sequence[Result]) -> list[Result]:
    """Fail the test jobs if --filter matched in none. Of several, only the last one can tell."""
    filtered = [result for result in results if result.job.options.filter]
    if any(not result.ok or any(cases_in(result.suites)) for result in filtered):
        return list(results)
    judged = []
    for result in results:
        pattern = result.job.options.filter
        judged.append(result.failed_by(NoMatch(pattern)) if pattern else result)
    return judged


def exit_code(results: Iterable[Result], *, own_code: bool) -> int:
    """With `own_code`, as for a phase task, the first failed script's code instead of 1."""
    bad = [result for result in results if not result.ok and not result.excused]
    if not bad:
        return 0
    return next((result.code for result in bad if result.code), 1) if own_code else 1
