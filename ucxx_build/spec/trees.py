"""Digests of files and folders outside the checkout that jobs read."""

import contextlib
import os
import stat
import time
from pathlib import Path

from ucxx_build.base.errors import UsageError
from ucxx_build.base.files import digest_file, digest_value, read_json_or_empty, write_json

# A file changed this recently could change again within one tick of the file system's clock.
SETTLED_NS = 2_000_000_000


def digest_tree(root: Path, cache_dir: Path) -> str:
    """A digest of names and content. Content is read again only if an inode has changed."""
    real = root.resolve()
    entries = _walk(real)
    signature = digest_value(
        [(name, s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for name, s in entries]
    )
    record = cache_dir / "facts" / f"tree-{digest_value(str(real))}.json"
    saved = read_json_or_empty(record)
    if saved.get("signature") == signature and isinstance(saved.get("digest"), str):
        return str(saved["digest"])
    started = time.time_ns()
    try:
        digest = digest_value({name: _content(real / name, facts) for name, facts in entries})
    except OSError as error:
        raise UsageError(
            f"{error.filename} cannot be read: {error.strerror}.\nMount only what jobs can read."
        ) from None
    if all(facts.st_ctime_ns < started - SETTLED_NS for _, facts in entries):
        with contextlib.suppress(OSError):
            write_json(record, {"signature": signature, "digest": digest})
    return digest


def _walk(root: Path) -> list[tuple[str, os.stat_result]]:
    if not root.is_dir():
        return [("", root.lstat())]
    found, folders = [], [""]
    for folder in folders:
        with os.scandir(f"{root}/{folder}") as entries:
            for entry in entries:
                if not entry.is_dir(follow_symlinks=False):
                    found.append((folder + entry.name, entry.stat(follow_symlinks=False)))
                elif entry.name != ".git":
                    folders.append(f"{folder}{entry.name}/")
    return found


def _content(path: Path, facts: os.stat_result) -> str:
    if stat.S_ISLNK(facts.st_mode):
        return f"link:{os.readlink(path)}"
    if stat.S_ISREG(facts.st_mode):
        return f"{facts.st_mode & stat.S_IXUSR}:{digest_file(path)}"
    return "special"
