"""The conda and pip packages that a job resolved, and how they differ from its last green run."""

import contextlib
import os
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ucxx_build.base import files
from ucxx_build.base.resources import data
from ucxx_build.packages.conda import read_info
from ucxx_build.packages.model import normal_name
from ucxx_build.plan.model import Job, Plan
from ucxx_build.run.collect import lines

# For each environment, its packages as "NAME VERSION", and for conda "NAME VERSION BUILD".
Resolved = dict[str, list[str]]

_CONDA = r"(?P<name>[^/\s]+)-(?P<version>[^/\s-]+)-(?P<build>[^/\s-]+)"
_PIP = r".*/(?P<name>[^/\s]+)-(?P<version>[^/\s-]+)\.dist-info(/INSTALLER)?"
# The lines of shims/resolved.sh and of ucxx_build_pip.py, and the environment that each is of.
_RECORDS = {
    rf"envs/(?P<env>[^/]+)/conda-meta/{_CONDA}\.json": "conda/{env}",
    rf"out/bld/[^/]+/(?P<env>build|host)_env[^/]*/conda-meta/{_CONDA}\.json": "recipe/{env}",
    rf"envs/(?P<env>[^/]+)/{_PIP}": "pip/{env}",
    rf"venv/{_PIP}": "pip/venv",
    rf"tmp/pip-build-env{_PIP}": "pip/isolated",
}


@dataclass(frozen=True, kw_only=True)
class Move:
    """One package that differs. None: it is not there."""

    name: str
    before: str | None
    after: str | None
    environments: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.name} {self.before or 'absent'} -> {self.after or 'absent'}"


def read_resolved(folder: Path, plan: Plan, job: Job) -> Resolved:
    """From the folder of a job that has ended, well or not. Our own packages are left out."""
    state = folder / "state"
    if not (state / "installed").exists():  # A remote engine has made the list already.
        with contextlib.suppress(OSError):
            script = ["bash", str(data("shims") / "resolved.sh"), str(folder)]
            subprocess.run(
                script, env={"PATH": os.environ.get("PATH", os.defpath)}, capture_output=True
            )
    records = [
        (environment.format_map(match.groupdict()), match)
        for line in (*lines(state / "installed"), *lines(state / "pip-isolated"))
        for pattern, environment in _RECORDS.items()
        if (match := re.fullmatch(pattern, line))
    ]
    for package in (*folder.glob("out/*/*.conda"), *folder.glob("out/*/*.tar.bz2")):
        if job.phase.output == "conda" and package.is_file():
            records += _in_rendered_recipe(package)
    ours = job.slice.packages(plan.phases.values())
    found = defaultdict(set)
    for environment, match in records:
        name, build = match["name"], match.groupdict().get("build")
        name = name if build else normal_name(name)
        if name not in ours:
            found[environment].add(" ".join(filter(None, (name, match["version"], build))))
    return {environment: sorted(found[environment]) for environment in sorted(found)}


def _in_rendered_recipe(package: Path) -> Iterator[tuple[str, re.Match[str]]]:
    """By its indentation, which rattler-build fixes: parsing each as YAML would take a second."""
    text = ""
    # Each archive layer has errors of its own, and the check of the packages reports them.
    with contextlib.suppress(Exception):
        text = read_info(package, "info/recipe/rendered_recipe.yaml").decode(errors="replace")
    for section in re.findall(r"(?m)^finalized_\w*dependencies:\n((?: .*\n)*)", text):
        for part, body in re.findall(r"(?m)^  (build|host):\n((?:   .*\n)*)", section):
            for match in re.finditer(rf"(?m)^ +fn: {_CONDA}\.(conda|tar\.bz2)$", body):
                yield f"recipe/{part}", match


def moves(before: Resolved, after: Resolved) -> tuple[Move, ...]:
    """Changed versions first. An environment that the job did not reach has nothing to compare."""
    found = defaultdict(list)
    for environment in sorted(before.keys() & after.keys()):
        old, new = _by_name(before[environment]), _by_name(after[environment])
        # Each output of a recipe has environments of its own, and a failure leaves only some.
        partial = environment.startswith("recipe/")
        for name in new.keys() if partial else old.keys() | new.keys():
            gone, came = old[name] - new[name], new[name] - old[name]
            if came or (gone and not new[name]):
                was = gone or old[name]
                rebuilt = bool(_versions(was) & _versions(came))
                shown = (", ".join(sorted(v if rebuilt else _versions(v))) for v in (was, came))
                found[name, *shown].append(environment)
    listed = (
        Move(name=name, before=was or None, after=now or None, environments=tuple(environments))
        for (name, was, now), environments in found.items()
    )
    return tuple(sorted(listed, key=lambda move: (not move.after, not move.before, move.name)))


def _by_name(packages: list[str]) -> defaultdict[str, set[str]]:
    found = defaultdict(set)
    for package in packages:
        name, _, version_and_build = package.partition(" ")
        found[name].add(version_and_build)
    return found


def _versions(with_builds: set[str]) -> set[str]:
    return {text.partition(" ")[0] for text in with_builds}


class LastGreen:
    """What a job resolved when it last passed, was built, or came from a cache."""

    def __init__(self, plan: Plan, job: Job, cache_dir: Path) -> None:
        self._path = cache_dir / "facts" / f"green-{plan.digest_of(job)}.json"

    def remember(self, resolved: Resolved) -> None:
        if resolved:  # A result of the first release has no list.
            files.remember(self._path, resolved)

    def moves_since(self, resolved: Resolved) -> tuple[Move, ...] | None:
        """None if there is nothing to compare."""
        last = files.recall(self._path) or {}
        return moves(last, resolved) if last.keys() & resolved.keys() else None
