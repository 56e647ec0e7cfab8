"""The result cache: one folder for each key, whole or absent, and verified when read."""

import contextlib
import os
import shutil
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ucxx_build.base import files
from ucxx_build.packages.manifest import Manifest, parse_manifest
from ucxx_build.packages.read import PackageFile
from ucxx_build.settings.declared import MachineSettings

SCHEMA = 1
ENTRY = "entry.json"
LARGEST_LOG = 16 << 20


@dataclass(frozen=True)
class Hit:
    manifest: Manifest
    files: tuple[PackageFile, ...]
    log: Path


@dataclass(frozen=True)
class Miss:
    reason: str | None = None  # Only where there was an entry.


class ResultCache:
    def __init__(self, settings: MachineSettings) -> None:
        self.folder = settings.cache_dir / f"results-v{SCHEMA}"
        self.limits = settings.cache

    def find(self, key: str) -> Hit | Miss:
        folder = self.folder / key
        if not os.path.exists(folder):
            return Miss()
        try:
            manifest, created = _read_entry(folder)
        except (OSError, ValueError):
            return Miss("its cache entry is damaged")
        if self._expired(created):
            return Miss(f"its cached result is older than {self.limits.max_age_hours} hours")
        found = manifest.files_in(folder / "files")
        if not all(files.holds(file.path, file.sha256) for file in found):
            return Miss("its cache entry is damaged")
        return Hit(manifest, found, folder / "log")

    def mark_used(self, key: str) -> None:
        with contextlib.suppress(OSError):
            os.utime(self.folder / key)

    def store(self, key: str, manifest: Manifest, found: Iterable[PackageFile], log: Path) -> None:
        partial = files.partial_name(self.folder)
        try:
            for file in found:
                files.copy_verified(file.path, partial / "files" / file.relative, file.sha256)
            if log.stat().st_size <= LARGEST_LOG:
                shutil.copyfile(log, partial / "log")
            entry = {"key": key, "created": int(time.time()), "manifest": manifest.to_json()}
            files.write_json(partial / ENTRY, {"entry": entry, "check": files.digest_value(entry)})
            self._remove(self.folder / key)
            try:
                partial.rename(self.folder / key)
            except OSError:
                if not (self.folder / key).exists():  # Else another run got there first.
                    raise
        finally:
            files.remove_tree(partial)

    def prune(self, *, everything: bool = False, dry: bool = False) -> int:
        """Drop what is expired or damaged, then the least recently used. Returns bytes freed."""
        kept = freed = 0
        entries = []
        for folder in self.folder.glob("[0-9a-f]" * 64):
            with contextlib.suppress(OSError):  # Another run may be pruning too.
                entries.append((folder.stat().st_mtime, folder))
        for _, folder in sorted(entries, reverse=True):
            size = files.tree_size(folder)
            try:
                stale = everything or self._expired(_read_entry(folder)[1])
            except (OSError, ValueError):
                stale = True
            if stale or kept + size > self.limits.max_size:
                freed += size
                if not dry:
                    self._remove(folder)
            else:
                kept += size
        if not dry:
            files.sweep_partials(self.folder, older_than=3600)
        return freed

    def _expired(self, created: int) -> bool:
        return time.time() - created >= self.limits.max_age_hours * 3600

    def _remove(self, folder: Path) -> None:
        """Renamed first, so that no reader sees half an entry."""
        doomed = files.partial_name(self.folder)
        with contextlib.suppress(OSError):
            folder.rename(doomed)
            files.remove_tree(doomed)


def _read_entry(folder: Path) -> tuple[Manifest, int]:
    saved = files.read_json(folder / ENTRY)
    entry = saved.get("entry")
    if not isinstance(entry, dict) or saved.get("check") != files.digest_value(entry):
        raise ValueError("its checksum is wrong")
    if entry.get("key") != folder.name:
        raise ValueError("it belongs to another key")
    return parse_manifest(entry["manifest"]), int(entry["created"])
