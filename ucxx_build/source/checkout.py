"""The facts about a checkout that a plan rests on."""

import functools
import os
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ucxx_build.base.errors import UsageError
from ucxx_build.base.files import digest_file, digest_value
from ucxx_build.settings.declared import SourceSettings
from ucxx_build.settings.phases import Phase, all_phases
from ucxx_build.settings.values import is_url
from ucxx_build.source.clones import clone_at
from ucxx_build.source.git import GitError, git
from ucxx_build.source.own_files import own_files
from ucxx_build.source.tree import SourceFile, SourceTree, apply_patch, read_tree
from ucxx_build.source.version import package_version

POINT_AT = "Point --source or UCXX_DIR at a clone of rapidsai/ucxx, or try `ucxx-build demo`."


@dataclass(frozen=True, kw_only=True)
class Checkout:
    root: Path
    origin: str  # The user's folder or URL, of which `root` may be a clone.
    commit: str
    stamp: str  # The head commit's time in UTC, as YYMMDDhhmmss.
    tag: str | None
    version: str
    rapids: str  # The RAPIDS release, as YY.MM.
    files: SourceTree  # With the patches applied.
    patches: Mapping[str, str]
    notes: tuple[str, ...]

    @functools.cached_property
    def names_digest(self) -> str:
        return digest_value(list(self.files))

    def seen_by(self, phase: Phase) -> dict[str, SourceFile]:
        return {name: file for name, file in self.files.items() if phase.sees(name)}

    def digest_for(self, phase: Phase) -> str:
        return digest_value({name: file.digest for name, file in self.seen_by(phase).items()})


def open_checkout(settings: SourceSettings) -> Checkout:
    source = settings.source
    if source is None:
        if not (os.path.exists("RAPIDS_VERSION") and os.path.isdir("ci")):
            raise UsageError(f"No UCXX checkout was given.\n{POINT_AT}")
        source = os.getcwd()
    if not is_url(source) and not os.path.isdir(source):
        raise UsageError(f"The checkout {source} is not a folder that can be read.\n{POINT_AT}")
    if is_url(source) or settings.ref:
        return _read(clone_at(source, settings.ref, settings.cache_dir).resolve(), source, settings)
    return _read(Path(source).resolve(), source, settings)


def _read(root: Path, shown: str, settings: SourceSettings) -> Checkout:
    scripts = [phase.script for phase in all_phases().values() if phase.packages]
    if not any(os.path.isfile(root / script) for script in scripts):
        raise UsageError(f"{shown} is not a UCXX checkout: it has no {scripts[0]}.\n{POINT_AT}")
    if not os.path.exists(root / ".git"):
        raise UsageError(
            f"{shown} is not the top of a git repository, which UCXX's recipes need.\n{POINT_AT}"
        )
    try:
        commit, seconds = git(root, "log", "-1", "--format=%H %ct", "HEAD", "--").split()
    except GitError as error:
        raise UsageError(f"git finds no head commit in {shown}: {error}\n{POINT_AT}") from None

    if root in (
        p.resolve() for p in (settings.output_dir, settings.cache_dir, settings.phase_output) if p
    ):
        raise UsageError(f"{root} is the checkout itself.\nName another output and cache folder.")
    files, notes = read_tree(root, own_files(root, settings))
    for patch in settings.patches:
        files = apply_patch(files, patch)
    version, tag = package_version(root, commit, settings)
    for script in scripts:
        if script in files and "\r\n" in files[script].text():
            raise UsageError(
                f"{root / script} has Windows line ends, which bash cannot run.\n"
                "Clone again with `git -c core.autocrlf=false clone`."
            )
    return Checkout(
        root=root,
        origin=shown if is_url(shown) else os.path.realpath(shown),
        commit=commit,
        stamp=time.strftime("%y%m%d%H%M%S", time.gmtime(int(seconds))),
        tag=tag,
        version=version,
        rapids=_rapids_release(files, shown),
        files=files,
        patches={patch.name: digest_file(patch) for patch in settings.patches},
        notes=tuple(notes),
    )


def _rapids_release(files: SourceTree, shown: str) -> str:
    if "RAPIDS_VERSION" not in files:
        raise UsageError(f"{shown} is not a UCXX checkout: it has no RAPIDS_VERSION.\n{POINT_AT}")
    text = files["RAPIDS_VERSION"].text().strip()
    found = re.fullmatch(r"(\d\d\.\d\d)(\.\d+\w*)?", text)
    if not found:
        raise UsageError(
            f"RAPIDS_VERSION in {shown} holds {text[:40]!r}.\nIt should look like 26.06.00."
        )
    return found[1]
