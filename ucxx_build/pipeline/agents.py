"""Where a job runs: its pool, its image and its container."""

import shlex

from ucxx_build.base.errors import UsageError
from ucxx_build.images.derive import published_name
from ucxx_build.pipeline.model import PipelinePlan
from ucxx_build.pipeline.text import Node, literal
from ucxx_build.plan.images import image_of
from ucxx_build.plan.model import Job, Slice
from ucxx_build.settings.pipeline import PipelineSettings

DEMANDS = {"x86_64": ("ucx_docker -equals yes",), "aarch64": ("ucx_arm64",)}
GPU_DEMANDS = {"x86_64": ("ucx_gpu -equals yes",)}
FOR_GDB = "--cap-add=SYS_PTRACE"  # A test that times out has its stacks taken.


def pool(own: PipelineSettings, where: Slice) -> Node:
    setting = "gpu_demands" if where.gpu else "demands"
    known = {**GPU_DEMANDS, **own.gpu_demands} if where.gpu else {**DEMANDS, **own.demands}
    if where.arch not in known:
        raise UsageError(
            f"{where.name} is a GPU slice, and nothing says which {where.arch} agents have a GPU.\n"
            f"Set {where.arch} under [pipeline.{setting}]."
        )
    demands = [literal(demand, f"pipeline.{setting}") for demand in known[where.arch]]
    return {"name": literal(own.pool, "pipeline.pool"), **({"demands": demands} if demands else {})}


def image(plan: PipelinePlan, job: Job) -> str:
    settings = plan.settings
    if settings.image:
        return literal(settings.image, "--image")
    spec = image_of(plan, job, plan.settings)
    name = published_name(spec, settings) if settings.images.repository else spec.tag
    return literal(name, "images")


def options(own: PipelineSettings, job: Job) -> str:
    given = {
        "container_options": own.container_options,
        "gpu_container_options": own.gpu_container_options if job.slice.gpu else None,
    }
    parts = [FOR_GDB] if job.phase.is_test else []
    for name, text in given.items():
        if text:
            try:
                shlex.split(text)
            except ValueError as error:
                raise UsageError(f"pipeline.{name}: {error}.\nCorrect its quoting.") from None
            parts.append(literal(text, f"pipeline.{name}"))
    return " ".join(parts)


def connection(own: PipelineSettings) -> str:
    return literal(own.registry_connection or "", "pipeline.registry_connection")


def container(plan: PipelinePlan, job: Job) -> Node:
    own = plan.settings.pipeline
    keys = {"image": image(plan, job), "endpoint": connection(own), "options": options(own, job)}
    return {key: value for key, value in keys.items() if value}
