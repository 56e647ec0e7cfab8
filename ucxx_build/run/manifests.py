"""The manifest of what a job has made."""

from typing import Any

from ucxx_build.cache.forecast import CacheLookup
from ucxx_build.cache.keys import digest_packages
from ucxx_build.packages.manifest import Manifest
from ucxx_build.plan.model import Job, Plan
from ucxx_build.run.outputs import Checked
from ucxx_build.run.results import Result
from ucxx_build.spec.compiling import is_for_release
from ucxx_build.spec.job import JobSpec


def make_manifest(
    lookup: CacheLookup, result: Result, spec: JobSpec, checked: Checked, **tools: Any
) -> Manifest:
    """`tools` are its keys `runner` and `image`."""
    plan, phase = lookup.plan, result.job.phase
    ucx = checked.ucx.record if checked.ucx else None
    if spec.ucx:
        ucx = spec.ucx.record | {"headers": spec.readable_headers()}
    return Manifest(
        phase=phase.name,
        version=checked.ucx.version if checked.ucx else plan.checkout.version,
        **tools,
        shims=list(result.shims),
        resolved=result.resolved,
        inputs={name: digest_packages(made.files) for name, made in spec.inputs.items()},
        interface=lookup.interfaces.of(checked.files) if phase.packages else None,
        symbols=lookup.interfaces.symbols(phase, spec, checked.files),
        ucx_prefix=ucx,
        not_for_release=ucx is not None or not is_for_release(spec.compiled_with),
        compiled_with=dict(spec.compiled_with),
        files={file.relative: file.sha256 for file in checked.files},
        **outside_the_key(plan, result.job),
    )


def outside_the_key(plan: Plan, job: Job) -> dict[str, Any]:
    """The keys of a manifest in which two jobs that were given the same can differ."""
    checkout, where = plan.checkout_of(job.phase), job.slice
    return {
        "slice": where.name,
        "arch": where.arch,
        "cuda": where.cuda,
        "py": where.py,
        "source": {
            "commit": checkout.commit,
            "digest": checkout.digest_for(job.phase),
            "edited": checkout.edited,
        },
        "patches": dict(checkout.patches),
    }
