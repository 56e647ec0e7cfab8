"""The one command that repeats a job."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

from ucxx_build.base.ci import current_service
from ucxx_build.plan.model import Job, Plan
from ucxx_build.run.places import Places
from ucxx_build.settings.declared import Settings
from ucxx_build.settings.load import flag_words
from ucxx_build.settings.options import Use, options_of
from ucxx_build.settings.phases import UCX
from ucxx_build.settings.values import is_url
from ucxx_build.source.checkout import Checkout
from ucxx_build.source.git import git_or_none
from ucxx_build.spec.environment import Environment


def reproduce(
    plan: Plan,
    settings: Settings,
    runner: str,
    places: Places,
    job: Job,
    environment: Environment,
    case: str | None = None,
) -> str:
    """On a pipeline agent, a command for a laptop: it names no folder that only the agent has."""
    where = job.slice
    elsewhere = current_service() is not None
    flags: dict[str, object] = {
        **(_source(plan.checkout, settings, elsewhere) if plan.checkout.version else {}),
        "arch": where.arch,
        "cuda": where.cuda,
        "py": where.py,
        "gpu": where.gpu,
        "runner": runner,
    }
    if runner == "docker" or (elsewhere and environment.described.get("base")):
        flags |= {"runner": "docker", "base": environment.described.get("base")}
        # An image that was derived on the agent is nowhere else; the laptop derives its own.
        if not elsewhere or "@" in (environment.image or "") or runner == "inplace":
            flags["image"] = environment.image
    flags |= {
        name: getattr(settings, name)
        for name in options_of(Settings, Use.REPRODUCE)
        if name in settings.origins
    }
    if plan.ucx_checkout and (job.phase.takes_ucx or job.phase.name == UCX):
        ucx = plan.ucx_checkout
        flags |= {"ucx_source": ucx.origin, "ucx_ref": None if ucx.edited else ucx.commit}
    flags["filter"] = (case or settings.filter) if job.phase.is_test else None
    flags["ucx_prefix"] = plan.ucx_prefix
    flags["config"] = settings.config
    if not elsewhere:
        flags["cache_dir"] = settings.cache_dir if "cache_dir" in settings.origins else None
        flags["output"] = None if places.direct else places.output
    if job.supplied and elsewhere:
        flags["inputs"] = "artifacts"
    elif job.supplied:
        flags["inputs"] = os.path.commonpath(f.path.parent for s in job.supplied for f in s.files)
    elif job.needs and not places.direct and not elsewhere:
        flags["inputs"] = places.output
    flags["no_deps"] = bool(flags.get("inputs")) and not (job.supplied and job.needs)

    words = [*program(), job.phase.name]
    for name, value in flags.items():
        words += flag_words(name, value)
    command = shlex.join(words)
    if job.supplied and elsewhere:
        artifacts = " and ".join(plan.phases[s.phase].artifact for s in job.supplied)
        command += f"  # with this run's {artifacts} in artifacts/"
    return command


def program() -> list[str]:
    """How this command was started."""
    started = os.environ.get("UCXX_BUILD_PROGRAM") or sys.argv[0]
    name = Path(started).name
    if name == "ucxx-build" and shutil.which(name):
        return [name]
    if name in ("ucxx-build", "inv") and os.path.isfile(started):
        return [os.path.abspath(started)]
    return [sys.executable, "-m", "ucxx_build"]


def _source(checkout: Checkout, settings: Settings, elsewhere: bool) -> dict[str, object]:
    """The commit if that is all there is to the checkout; with edits, the checkout itself."""
    source = settings.source or str(checkout.root)
    if not is_url(source) and not settings.ref:
        if git_or_none(checkout.root, "status", "--porcelain") != "":
            return {"source": source}
        if elsewhere:
            source = git_or_none(checkout.root, "remote", "get-url", "origin") or source
    return {"source": re.sub(r"^(https?://)[^/@]*@", r"\1", source), "ref": checkout.commit}
