"""The template as text, and the file that holds it."""

import dataclasses
import difflib
from pathlib import Path

from ucxx_build.base import console, files
from ucxx_build.base.errors import Failure, UsageError, refuse
from ucxx_build.pipeline.check import problems_in
from ucxx_build.pipeline.job_flags import job_flags
from ucxx_build.pipeline.model import PipelinePlan
from ucxx_build.pipeline.stages import stages_of
from ucxx_build.pipeline.text import dump
from ucxx_build.plan.planner import make_plan
from ucxx_build.settings.declared import Settings
from ucxx_build.settings.folders import can_create
from ucxx_build.settings.phases import phase_names
from ucxx_build.settings.tables import Network

HEADER = """\
# Written by `ucxx-build pipeline`. To change it, change the settings and run that again.
# Include it under `stages:`. UCXX comes from the repository `{checkout}`.

"""


def generate(settings: Settings, ucx_prefix: str | None) -> str:
    own = settings.pipeline
    carried = job_flags(settings, ucx_prefix)
    plan = make_plan(_without_local_files(settings), phase_names(settings.phases, tests=own.tests))
    stages = stages_of(PipelinePlan(**vars(plan), settings=settings), carried)
    refuse(f"pipeline: {problem}" for problem in problems_in(stages, own.depends_on))
    for note in plan.notes:
        console.say(note, 2)
    for warning in carried.warnings:
        console.warn(warning)
    return HEADER.format(checkout=own.checkout) + dump({"stages": stages})


def _without_local_files(settings: Settings) -> Settings:
    """Packages lying here must not stand in for jobs, and the agents' paths need not be here."""
    return dataclasses.replace(
        settings,
        inputs=None,
        cpp_channel=None,
        python_channel=None,
        conda_channel=None,
        libucxx_wheels=None,
        ucxx_wheels=None,
        phase_output=None,
        ucx_prefix=None,
        mounts=(),
        network=Network(),
    )


def write(path: Path, text: str, *, dry: bool) -> None:
    if _read(path) == text:
        console.say(f"{path} is current.", 2)
        return
    real = path.resolve()
    if not can_create(real.parent):
        raise UsageError(f"{real.parent} is not a folder that can be written.\nChange --file.")
    if not dry:
        files.write_atomic(real, text.encode())
    console.say(f"{'Would write' if dry else 'Wrote'} {path}.", 2)


def compare(path: Path, text: str) -> None:
    """Raises Failure, after printing the difference, unless the file holds this text."""
    found = _read(path)
    if found == text:
        console.say(f"{path} is current.", 2)
        return
    fix = "Run the same command without --check, and commit the result."
    if found is None:
        raise Failure(f"{path} does not exist.\n{fix}")
    old, new = found.split("\n"), text.split("\n")
    console.say("\n".join(difflib.unified_diff(old, new, str(path), "generated", lineterm="")), 1)
    raise Failure(f"{path} differs from what the settings and the checkout give.\n{fix}")


def _read(path: Path) -> str | None:
    """With any line ends, which git may have changed."""
    if not path.exists():
        return None
    if not path.is_file():
        raise UsageError(f"{path} is not a file.\nGive --file the name of the template.")
    return path.read_text(encoding="utf-8-sig", errors="replace")
