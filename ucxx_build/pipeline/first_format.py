"""Whether a template that ucxx-build 0.1 wrote still runs all that the plan has."""

import re
from collections.abc import Iterator

import yaml

from ucxx_build.pipeline import agents
from ucxx_build.pipeline.job_flags import JobFlags
from ucxx_build.pipeline.model import PipelinePlan

_VARIABLES = ("RAPIDS_CUDA_VERSION", "RAPIDS_PY_VERSION")


def uncovered(text: str, plan: PipelinePlan, carried: JobFlags) -> list[str]:
    """The plan's jobs that no step runs on their slice, in their image and with their flags."""
    try:
        scripts = dict(_calls(text))
    except (yaml.YAMLError, LookupError, TypeError, AttributeError):  # Edited beyond reading.
        scripts = {}
    missing = []
    for job in plan.jobs:
        where = job.slice
        image = _tag(agents.image(plan, job)) if carried.in_container else ""
        script = scripts.get((job.phase.name, where.arch, where.cuda, where.py, where.gpu, image))
        if not script or not all(f" {flag} " in script for flag in carried.flags):
            missing.append(job.id)
    return missing


def _calls(text: str) -> Iterator[tuple[tuple[object, ...], str]]:
    jobs = (job for stage in yaml.safe_load(text)["stages"] for job in stage["jobs"])
    for step in (step for job in jobs for step in job["steps"]):
        script, env = step.get("bash", "").replace(" \\\n  ", " "), step.get("env", {})
        if call := re.search(r"ucxx-build (\w+) --no-deps --arch (\w+)", script):
            gpu, image = env.get("IS_GPU") == "true", _tag(env.get("UCXX_BUILD_IMAGE", ""))
            yield (*call.groups(), *(env[name] for name in _VARIABLES), gpu, image), script


def _tag(image: str) -> str:
    return image.rpartition("/")[2]
