"""A job as `shell` runs it: its own script makes the environment, and then stops."""

import dataclasses
import re
import shlex
from collections.abc import Sequence

from ucxx_build.base.masking import to_bytes
from ucxx_build.plan.model import Job, Plan
from ucxx_build.source.scripts import calls_of
from ucxx_build.spec.compiling import compiles
from ucxx_build.spec.edits import RECIPES, SCRIPTS, Copy
from ucxx_build.spec.environment import JobPaths
from ucxx_build.spec.job import FileSet, JobSpec

# A whole command, with the lines that continue it.
_INSTALL = re.compile(rb"(?m)^[ \t]*rapids-(?:mamba|pip)-retry\b(?:.*\\\n)*.*\n")
_FIRST_SCRIPT = rb"(?m)^ *(?:content|script): *\|-?\n(?=( +))"


def for_shell(
    plan: Plan, job: Job, spec: JobSpec, paths: JobPaths, command: Sequence[str], *, set_up: bool
) -> JobSpec:
    """The edits to the scripts are undone before the user's command starts."""
    copy = Copy(spec.files.files)
    words = spec.command if set_up and _stop_early(copy, job, paths) else ()
    # Jobs take turns at such files, which an open shell must not hold up.
    for path in calls_of(plan.checkout.files, job.phase.script).temp_files if words else ():
        _replace_in_scripts(copy, path, f"{paths.root}/job{path}")
    entry = ("bash", f"{paths.root}/job/shims/shell/open.sh", str(len(words)))
    return dataclasses.replace(spec, files=FileSet(copy.files), command=(*entry, *words, *command))


def _stop_early(copy: Copy, job: Job, paths: JobPaths) -> bool:
    """False if the script makes neither a build tree nor an environment."""
    if compiles(job.phase):
        status = shlex.quote(f"{paths.root}/job/state/recipe-status")
        stop = f"echo $? >{status}; set +x; echo ucxx-build: the recipe stops here; exit 1"
        trap = to_bytes(f"trap {shlex.quote(stop)} EXIT\n")
        copy.replace("shell", f"src/{RECIPES}", _FIRST_SCRIPT, lambda m: m[0] + m[1] + trap, 1)
        return bool(copy.preload_files())
    name = f"src/{job.phase.script}"
    ends = [m.end() for m in _INSTALL.finditer(copy.files[name].read())] if job.phase.script else []
    if ends:
        copy.edit("shell", name, lambda text: text[: ends[-1]] + b"exit\n" + text[ends[-1] :])
    return bool(ends)


def _replace_in_scripts(copy: Copy, old: str, new: str) -> None:
    whole = rb"(?<![\w/.-])" + re.escape(to_bytes(old))
    copy.replace("shell", f"src/{SCRIPTS}", whole, lambda _: to_bytes(new))
