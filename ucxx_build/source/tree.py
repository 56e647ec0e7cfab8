"""The files of a checkout, read once, so that an edit during a run reaches no job."""

import hashlib
import os
import stat
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ucxx_build.base.errors import UsageError
from ucxx_build.base.files import copy_verified, digest_file
from ucxx_build.source.git import git, git_or_none

MEMORY_BUDGET = 32 << 20
PLAIN, EXECUTABLE, LINK, SUBMODULE = "100644", "100755", "120000", "160000"


@dataclass(frozen=True)
class SourceFile:
    mode: str
    sha256: str
    content: bytes | Path  # A path for what does not fit the memory budget.

    @classmethod
    def of(cls, mode: str, content: bytes) -> "SourceFile":
        return cls(mode, hashlib.sha256(content).hexdigest(), content)

    @property
    def digest(self) -> str:
        return f"{self.mode}:{self.sha256}"

    def read(self) -> bytes:
        return self.content if isinstance(self.content, bytes) else self.content.read_bytes()

    def text(self) -> str:
        """For searching. An edit works on the bytes."""
        return self.read().decode(errors="replace")

    def write(self, target: Path) -> None:
        target.parent.mkdir(parents=True, exist_ok=True)
        if self.mode == LINK:
            target.symlink_to(os.fsdecode(self.read()))
            return
        if isinstance(self.content, bytes):
            target.write_bytes(self.content)
        else:
            copy_verified(self.content, target, self.sha256)
        target.chmod(0o755 if self.mode == EXECUTABLE else 0o644)


SourceTree = Mapping[str, SourceFile]


def read_tree(
    root: Path, is_ours: Callable[[str], bool]
) -> tuple[dict[str, SourceFile], list[str]]:
    """Tracked files as edited and untracked ones that git does not ignore, with notes.

    What we wrote ourselves is no source, even inside the checkout.
    """
    files: dict[str, SourceFile] = {}
    notes: list[str] = []
    budget = MEMORY_BUDGET
    for name, indexed in _listing(root, "", is_ours, notes):
        path = f"{root}/{name}"  # A Path for each file would take longer than reading it.
        try:
            status = os.lstat(path)
            if stat.S_ISLNK(status.st_mode):
                link = _link(root, name)
                if link:
                    files[name] = link
                else:
                    notes.append(f"{name} links to outside the checkout, and jobs will not see it.")
            elif stat.S_ISREG(status.st_mode):
                mode = _mode(root, status.st_mode, indexed)
                if status.st_size <= min(budget, MEMORY_BUDGET // 8):
                    budget -= status.st_size
                    with open(path, "rb", buffering=0) as file:
                        files[name] = SourceFile.of(mode, file.read())
                else:
                    files[name] = SourceFile(mode, digest_file(root / name), root / name)
        except (FileNotFoundError, NotADirectoryError):
            continue  # Deleted, and not yet committed.
        except OSError as error:
            raise UsageError(
                f"{path} cannot be read: {error.strerror}.",
                "Make it readable, or have git ignore it.",
            ) from None
    # The index still lists what was under a folder that a link has since replaced.
    links = tuple(f"{name}/" for name, file in files.items() if file.mode == LINK)
    return {name: files[name] for name in sorted(files) if not name.startswith(links)}, notes


def _listing(
    root: Path, prefix: str, is_ours: Callable[[str], bool], notes: list[str]
) -> Iterator[tuple[str, str | None]]:
    """Each path, with its mode in the index if it is tracked."""
    listed = git(root / prefix, "ls-files", "-z", "-t", "--stage", "-co", "--exclude-standard")
    for entry in filter(None, listed.split("\0")):
        facts, _, name = ("", "", entry[2:]) if entry[0] == "?" else entry[2:].partition("\t")
        name, mode = prefix + name.rstrip("/"), facts[:6] or None
        if entry[0] == "M":
            raise UsageError(
                f"{root} has a merge in progress, with a conflict in {name}.",
                "Resolve it and `git add` the file, or abort the merge.",
            )
        if entry[0] == "S" and not os.path.lexists(root / name):
            raise UsageError(
                f"{root} is a sparse checkout that lacks {name}.",
                "Run `git sparse-checkout disable` there.",
            )
        if mode is None and is_ours(name):
            continue
        if mode != SUBMODULE and not entry.endswith("/"):
            yield name, mode
        elif (root / name / ".git").exists():
            yield from _listing(root, f"{name}/", is_ours, notes)
        else:
            notes.append(f"The submodule {name} is empty: `git submodule update --init` fills it.")


def _mode(root: Path, on_disk: int, indexed: str | None) -> str:
    """The mode on disk, unless git has been told that this file system cannot hold it."""
    mode = EXECUTABLE if on_disk & stat.S_IXUSR else PLAIN
    if indexed in (PLAIN, EXECUTABLE, LINK) and indexed != mode:
        key = "core.symlinks" if indexed == LINK else "core.fileMode"
        if git_or_none(root, "config", "--bool", key) == "false":
            return indexed
    return mode


def _link(root: Path, name: str) -> SourceFile | None:
    """A link as it must be to mean the same in a copy."""
    target = os.readlink(root / name)
    lexical = os.path.normpath(PurePosixPath(name).parent / target)
    if not lexical.startswith(("/", "../")) and lexical != "..":
        return SourceFile.of(LINK, os.fsencode(target))
    real = Path(os.path.realpath(root / name))
    if real.is_relative_to(root):
        return SourceFile.of(LINK, os.fsencode(os.path.relpath(real, (root / name).parent)))
    if real.is_file():
        return SourceFile(_mode(root, real.stat().st_mode, None), digest_file(real), real)
    return None
