"""A run's Results as records for the history."""

import os
import time
from collections.abc import Sequence

from ucxx_build.base.files import digest_value
from ucxx_build.base.masking import is_secret
from ucxx_build.history.record import FAILED, FLAKED, PASSED, JobRecord
from ucxx_build.outputs.reported_cases import milliseconds_in
from ucxx_build.run.results import Result

# By these, the separate jobs of one run of a pipeline are known to belong together.
RUN_VARIABLES = ("BUILD_BUILDID", "GITHUB_RUN_ID")


def records_of(results: Sequence[Result]) -> list[JobRecord]:
    named = (os.environ.get(name) for name in RUN_VARIABLES)
    run, now = next(filter(None, named), os.urandom(4).hex()), time.time()
    return [_record(result, run, now) for result in results]


def _record(result: Result, run: str, now: float) -> JobRecord:
    job, outcomes = result.job, _outcomes(result)
    # A job that builds UCX has that for its checkout.
    ucx = result.ucx or {}
    is_ucx = job.phase.checkout == "ucx"
    variables = {n: value for n, value in job.options.env.items() if not is_secret(n, value)}
    sources = [job.checkout.commit, job.checkout.digest_for(job.phase), ucx.get("digest")]
    names, milliseconds = sorted(outcomes), milliseconds_in(result.suites)
    is_flaky = result.flaky or (result.verdict and result.verdict.kind == "flaky")
    return JobRecord(
        run=run,
        time=now,
        job=job.id,
        status="flaky" if is_flaky else result.status,
        seconds=round(result.seconds, 1),
        partial=bool(job.options.filter or job.options.compiled_with),
        commit="" if is_ucx else job.checkout.commit,
        ucx_commit=job.checkout.commit if is_ucx else ucx.get("commit") or "",
        edited=job.checkout.edited or bool(ucx.get("edited")),
        pins=result.resolution.digest[:16],
        inputs=digest_value(
            [sources, result.resolution.digest, variables, dict(job.options.compiled_with)]
        )[:16],
        verdict=result.verdict.kind if result.verdict else "",
        cases=names,
        outcomes="".join(outcomes[name] for name in names),
        milliseconds=[milliseconds.get(name, 0) for name in names],
    )


def _outcomes(result: Result) -> dict[str, str]:
    """A cancelled job's last case has not failed."""
    if result.status not in ("passed", "failed") or not result.job.phase.is_test:
        return {}
    from ucxx_build.run.faults import findings_of

    found = findings_of(result)
    outcomes = dict.fromkeys(found.passed, PASSED)
    flaky = result.verdict.flaky_cases if result.verdict else ()
    for fault in found.failed:
        if fault.is_case:
            # A script may run a case in several modes, of which one always fails.
            has_passed = result.ok and fault.key in found.passed
            outcomes[fault.key] = FLAKED if has_passed or fault.key in flaky else FAILED
    return outcomes
