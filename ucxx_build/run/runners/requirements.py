"""Whether an environment has what a job needs, judged from the output of shims/probe.sh."""

from collections.abc import Mapping

from ucxx_build.base.errors import refuse
from ucxx_build.plan.model import Job, Plan
from ucxx_build.source.scripts import TOOLS, calls_of

GENERATOR = "rapids-dependency-file-generator"
PROBED = (*TOOLS, GENERATOR)
ToolFacts = Mapping[str, str]


def parse_facts(output: bytes) -> dict[str, str]:
    lines = output.decode(errors="replace").splitlines()
    return {name: value for name, _, value in (line.partition("=") for line in lines) if value}


def check_requirements(
    plan: Plan, job: Job, facts: ToolFacts, where: str, *, rapids_image: bool
) -> None:
    """Raises UsageError. `where` names the environment, as in "the image NAME"."""
    calls = calls_of(plan.checkout.files, job.phase.script)
    needed = calls.tools | (calls.helpers & {GENERATOR})
    if job.phase.is_test and job.phase.image == "conda":
        needed -= {"python"}  # The script makes an environment that has it.
    problems = [
        f"{job.phase.script} calls {tool}, which {where} lacks.\n"
        "Install it there, or use another --runner."
        for tool in sorted(needed)
        if f"has:{tool}" not in facts
    ]
    if job.phase.image == "wheel":
        problems += _wheel_problems(job, facts, where, rapids_image)
    refuse(problems)


def _wheel_problems(job: Job, facts: ToolFacts, where: str, rapids_image: bool) -> list[str]:
    problems = []
    python = ".".join(facts.get("python", "").split(".")[:2])
    if python and python != job.slice.py:
        problems.append(
            f"{job.id} needs Python {job.slice.py}, but {where} has {python}.\n"
            f"Give --py {python}, or use the wheel image for Python {job.slice.py}."
        )
    # The wheel's -cuNN suffix comes from nvcc, whatever RAPIDS_CUDA_VERSION says.
    nvcc = facts.get("nvcc", "")
    fits = job.slice.cuda.startswith(f"{nvcc if rapids_image else nvcc.split('.')[0]}.")
    if (nvcc or rapids_image) and not fits:
        problems.append(
            f"{job.id} needs CUDA {job.slice.cuda}, but {where} has"
            f" {f'nvcc {nvcc}' if nvcc else 'no nvcc'}.\n"
            f"Give that version to --cuda, or use the wheel image for CUDA {job.slice.cuda}."
        )
    if rapids_image and "toolset" not in facts:
        problems.append(f"{job.id} needs gcc-toolset-14, which {where} lacks.\nUse a newer image.")
    return problems
