"""A job that the cache serves."""

import dataclasses
import shutil
import time

from ucxx_build.base import files
from ucxx_build.cache.forecast import Decision
from ucxx_build.outputs.kinds import kind_of
from ucxx_build.outputs.ucx import ucx_of
from ucxx_build.plan.model import Job, Product
from ucxx_build.run.context import Run
from ucxx_build.run.manifests import outside_the_key
from ucxx_build.run.publish import publish
from ucxx_build.run.results import Result


def restore(run: Run, job: Job, decision: Decision) -> Result | None:
    """Publish a job's cached result. None if another run removed the entry meanwhile."""
    if not decision.hit:
        return None
    started = time.monotonic()
    manifest = dataclasses.replace(decision.hit.manifest, **outside_the_key(job))
    folder = run.places.packages(job)
    try:
        published = publish(folder, manifest, decision.hit.files, kind_of(job.phase))
    except (files.Changed, FileNotFoundError):
        return None
    log = run.places.log(job)
    try:
        shutil.copyfile(decision.hit.log, log)
    except FileNotFoundError:
        log.write_text("ucxx-build: taken from the cache, which kept no log of this size.\n")
    run.lookup.cache.mark_used(decision.hit.key, was_shared=decision.hit.shared)
    if not run.is_experiment:
        run.lookup.history.remember(job, decision.key)

    return Result(
        job=job,
        status="cached",
        reason=decision.reason,
        started=started,
        seconds=time.monotonic() - started,
        log=log,
        product=Product(job.phase.name, published, manifest),
        shims=tuple(manifest.shims),
        resolution=manifest.resolution,
        key=decision.hit.key,
        ucx=ucx_of(job, decision.spec.inputs)["ucx"] or manifest.ucx_prefix,
    )
