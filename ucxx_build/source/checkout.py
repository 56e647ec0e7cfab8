"""The facts about a checkout that a plan rests on."""

import dataclasses
import functools
import os
import posixpath
import re
import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from ucxx_build.base.background import in_background
from ucxx_build.base.errors import UsageError
from ucxx_build.base.files import digest_file, digest_value
from ucxx_build.base.masking import without_credentials
from ucxx_build.settings.declared import SourceSettings
from ucxx_build.settings.phases import Phase, all_phases
from ucxx_build.settings.values import is_url
from ucxx_build.source.clones import clone_at
from ucxx_build.source.git import GitError, git
from ucxx_build.source.own_files import own_files
from ucxx_build.source.patches import apply_patch
from ucxx_build.source.scripts import calls_of
from ucxx_build.source.tree import SourceFile, SourceTree, read_tree
from ucxx_build.source.version import package_version, tags_behind

POINT_AT = "Point --source or UCXX_DIR at a clone of rapidsai/ucxx, or try `ucxx-build demo`."
TEST_SCRIPTS = re.compile(r"ci/((test|run)_[^/]+\.sh|timeout_with_stack\.py)")


@dataclass(frozen=True, kw_only=True)
class Checkout:
    root: Path
    origin: str  # The user's folder or URL, of which `root` may be a clone.
    commit: str
    edited: bool  # It differs from the commit.
    stamp: str  # The head commit's time in UTC, as YYMMDDhhmmss.
    tag: str | None = None
    version: str = ""
    rapids: str = ""  # The RAPIDS release, as YY.MM.
    files: SourceTree  # With the patches applied.
    patches: Mapping[str, str] = dataclasses.field(default_factory=dict)
    notes: tuple[str, ...]

    @functools.cached_property
    def names_digest(self) -> str:
        return digest_value(list(self.files))

    @functools.cached_property
    def knows_no_libucx(self) -> bool:
        """Whether its scripts can drop the released UCX by themselves."""
        scripts = (file for name, file in self.files.items() if re.fullmatch(r"ci/[^/]+\.sh", name))
        return any(b"UCXX_NO_LIBUCX" in file.read() for file in scripts)

    def seen_by(self, phase: Phase) -> dict[str, SourceFile]:
        """What the phase's copy holds. Our builds do without the scripts that only tests run."""
        seen = {name: file for name, file in self.files.items() if phase.sees(name)}
        if phase.packages and phase.name in all_phases():
            calls = calls_of(self.files, phase.script)
            own_text = "".join(self.files[name].text() for name in (*calls.scripts, *calls.recipes))
            for name in list(filter(TEST_SCRIPTS.fullmatch, seen)):
                if posixpath.basename(name) not in own_text:
                    del seen[name]
        return seen

    def digest_for(self, phase: Phase) -> str:
        """For manifests. It counts the test scripts, as those of every release do."""
        digests = {name: file.digest for name, file in self.files.items() if phase.sees(name)}
        return digest_value(digests)


def named_source(settings: SourceSettings) -> str | None:
    inside_one = os.path.exists("RAPIDS_VERSION") and os.path.isdir("ci")
    return settings.source or (os.getcwd() if inside_one else None)


def open_checkout(settings: SourceSettings) -> Checkout:
    source = named_source(settings)
    if source is None:
        raise UsageError("No UCXX checkout was given.", f"{POINT_AT}")
    if not is_url(source) and not os.path.isdir(source):
        raise UsageError(f"The checkout {source} is not a folder that can be read.", f"{POINT_AT}")
    if is_url(source) or settings.ref:
        return _read(clone_at(source, settings.ref, settings.cache_dir).resolve(), source, settings)
    return _read(Path(source).resolve(), source, settings)


def _read(root: Path, shown: str, settings: SourceSettings) -> Checkout:
    scripts = [phase.script for phase in all_phases().values() if phase.packages]
    if not any(os.path.isfile(root / script) for script in scripts):
        raise UsageError(f"{shown} is not a UCXX checkout: it has no {scripts[0]}.", f"{POINT_AT}")
    if not os.path.exists(root / ".git"):
        raise UsageError(
            f"{shown} is not the top of a git repository, which UCXX's recipes need.", f"{POINT_AT}"
        )
    if root in (
        p.resolve() for p in (settings.output_dir, settings.cache_dir, settings.phase_output) if p
    ):
        raise UsageError(f"{root} is the checkout itself.", "Name another output and cache folder.")
    plain = _as_it_is(root, shown, settings, POINT_AT)
    files = functools.reduce(apply_patch, settings.patches, plain.files)
    version, tag = package_version(root, plain.commit, settings)
    notes = [*plain.notes, *_windows_scripts(files, scripts, root)]
    if not settings.package_version and "VERSION" in files:
        notes += tags_behind(version, tag, files["VERSION"].text())
    return dataclasses.replace(
        plain,
        tag=tag,
        version=version,
        rapids=_rapids_release(files, shown),
        files=files,
        patches={patch.name: digest_file(patch) for patch in settings.patches},
        notes=tuple(notes),
    )


def open_ucx(source: str, settings: SourceSettings, left_empty: Collection[str] = ()) -> Checkout:
    """A checkout of UCX, which has no version before it is built, and no RAPIDS release.

    A clone that is made for it does not get the submodules in `left_empty`.
    """
    fix = "Point --ucx-source at a clone of openucx/ucx."
    root = Path(source).resolve()
    if is_url(source) or (settings.ucx_ref and os.path.isdir(source)):
        root = clone_at(
            source, settings.ucx_ref, settings.cache_dir, of_ucx=True, left_empty=left_empty
        ).resolve()
    if not os.path.exists(root / ".git"):
        raise UsageError(f"{source} is not the top of a git repository.", f"{fix}")
    plain = _as_it_is(root, source, settings, fix)
    return dataclasses.replace(plain, notes=tuple(f"UCX: {note}" for note in plain.notes))


def _windows_scripts(files: SourceTree, builds: list[str], root: Path) -> list[str]:
    """Refuses one that a build runs, and gives a note for any other."""
    scripts = (name for name in files if re.fullmatch(r"ci/.*\.sh", name))
    found = [name for name in scripts if b"\r\n" in files[name].read()]
    run = {name for build in builds if found for name in calls_of(files, build).scripts}
    text = "{} has Windows line ends, which bash cannot run."
    for name in sorted(run.intersection(found)):
        fix = "Clone again with `git -c core.autocrlf=false clone`."
        raise UsageError(f"{text.format(root / name)}", f"{fix}")
    return [f"warning: {text.format(name)}" for name in found]


def _as_it_is(root: Path, shown: str, settings: SourceSettings, fix: str) -> Checkout:
    edited = in_background(lambda: _is_edited(root, settings))
    try:
        commit, seconds = git(root, "log", "-1", "--format=%H %ct", "HEAD", "--").split()
    except GitError as error:
        raise UsageError(f"git finds no head commit in {shown}: {error}", f"{fix}") from None
    files, notes = read_tree(root, own_files(root, settings))
    return Checkout(
        root=root,
        origin=without_credentials(shown) if is_url(shown) else os.path.realpath(shown),
        commit=commit,
        edited=edited.result(),
        stamp=time.strftime("%y%m%d%H%M%S", time.gmtime(int(seconds))),
        files=files,
        notes=tuple(notes),
    )


def _is_edited(root: Path, settings: SourceSettings) -> bool:
    is_ours = own_files(root, settings)
    status = git(root, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
    return any(not (line[0] == "?" and is_ours(line[3:])) for line in status.split("\0") if line)


def _rapids_release(files: SourceTree, shown: str) -> str:
    if "RAPIDS_VERSION" not in files:
        raise UsageError(
            f"{shown} is not a UCXX checkout: it has no RAPIDS_VERSION.", f"{POINT_AT}"
        )
    text = files["RAPIDS_VERSION"].text().strip()
    found = re.fullmatch(r"(\d\d\.\d\d)(\.\d+\w*)?", text)
    if not found:
        raise UsageError(
            f"RAPIDS_VERSION in {shown} holds {text[:40]!r}.", "It should look like 26.06.00."
        )
    return found[1]
