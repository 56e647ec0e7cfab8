"""Which runner a plan gets, and why."""

from ucxx_build.engines import default_engine
from ucxx_build.errors import UsageError
from ucxx_build.plan.model import Plan
from ucxx_build.plan.settings import Settings
from ucxx_build.run.runners.docker import DockerRunner
from ucxx_build.run.runners.host import InplaceRunner, LocalRunner, inside_image
from ucxx_build.run.spec import Runner


def choose_runner(plan: Plan) -> tuple[Runner, str]:
    name, why = runner_name(plan.settings)
    if plan.settings.image and name != "docker":
        raise UsageError(f"--image needs the docker runner, not {name}.\nGive --runner docker.")
    if name == "docker":
        return DockerRunner(plan), why
    return (InplaceRunner(plan) if name == "inplace" else LocalRunner(plan)), why


def runner_name(settings: Settings) -> tuple[str, str]:
    if settings.runner != "auto":
        return settings.runner, "as asked"
    if settings.image:
        return "docker", "--image was given"
    if settings.phase_output:
        return "inplace", "RAPIDS_BLD_OUTPUT_DIR is set"
    if inside_image():
        return "inplace", "this is a build image"
    if settings.engines:
        return "docker", "the settings name engines"
    try:
        return "docker", f"the engine at {default_engine().address} answers"
    except UsageError:
        return "local", "no Docker engine answers"
