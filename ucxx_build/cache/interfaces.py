"""Reusing a result although a library that it links to has changed.

The key holds the library's interface: its name, and every other file that a build can take of it.
Which of its symbols count depends on the result, so they are checked when one is found.
"""

import dataclasses
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from ucxx_build.base.files import digest_value, remembered
from ucxx_build.cache.keys import digest_packages
from ucxx_build.packages.interface import Contents, contents_of, members_of
from ucxx_build.packages.manifest import Manifest
from ucxx_build.packages.read import PackageFile
from ucxx_build.settings.phases import UCX, Phase
from ucxx_build.source.tree import LINK
from ucxx_build.spec.job import JobSpec

REVISION = 3  # Of what is remembered. Raise it when packages/interface.py changes its answers.


class Interfaces:
    def __init__(self, cache_dir: Path, *, exact: bool) -> None:
        """With `exact`, as for a release, every library counts by its bytes."""
        self.folder = cache_dir / "facts"
        self.exact = exact
        self._read: dict[str, Contents] = {}

    def digests(self, phase: Phase, spec: JobSpec) -> dict[str, str]:
        """For the key: the interface of each input that the job only links to."""
        found = {}
        for name in self._linked(phase, spec):
            if name == UCX:
                digest = _digest(self._library(name, spec), _taken_of_ucx(spec))
            else:
                # The manifest saves unpacking, and `plan` does not even download the packages.
                product = spec.inputs[name]
                recorded = product.manifest.interface if product.manifest else None
                digest = recorded or self.of(product.files)
            if digest:
                found[name] = digest
        return found

    def of(self, packages: Sequence[PackageFile]) -> str | None:
        """The interface of packages that hold a shared library."""
        return _digest(self._packages(packages))

    def symbols(
        self, phase: Phase, spec: JobSpec, made: Sequence[PackageFile]
    ) -> dict[str, dict[str, str]]:
        """What a result takes from each library, but for one that it holds a copy of."""
        found = {}
        for name in self.digests(phase, spec):
            result, library = self._packages(made), self._library(name, spec)
            if not result.unreadable and not result.holds_copy_of(library):
                found[name] = {
                    s: library.exports[s] for s in result.imports if s in library.exports
                }
        return found

    def changed(self, phase: Phase, spec: JobSpec, manifest: Manifest) -> dict[str, Any]:
        """The libraries that are not the ones that a stored result was built against."""
        found: dict[str, Any] = {}
        for name in self._linked(phase, spec):
            if name == UCX:
                assert spec.ucx
                if (manifest.ucx_prefix or {}).get("digest") != spec.ucx.digest:
                    found[name] = spec.ucx.record
            elif manifest.inputs.get(name) != (now := digest_packages(spec.inputs[name].files)):
                found[name] = {"digest": now}
        return found

    def objection(
        self, name: str, spec: JobSpec, manifest: Manifest, made: Sequence[PackageFile]
    ) -> str | None:
        """Why a stored result does not go with the changed library `name`, if it does not."""
        if name not in manifest.symbols:
            return "and this job's packages may hold a copy of it"
        exports, before = self._library(name, spec).exports, manifest.symbols[name]
        if not exports:
            return "and its symbols can be checked only once it is here"
        # A symbol that the library has gained could take the place of another library's.
        for symbol in (*before, *self._packages(made).imports):
            if exports.get(symbol) != before.get(symbol):
                state = "is gone" if symbol not in exports else f"is now {exports[symbol]}"
                return f"and its symbol {symbol} {state}"
        return None

    def _linked(self, phase: Phase, spec: JobSpec) -> list[str]:
        given = {*spec.inputs, *([UCX] if spec.ucx else [])}
        return [] if self.exact else [name for name in phase.links if name in given]

    def _library(self, name: str, spec: JobSpec) -> Contents:
        if name != UCX:
            return self._packages(spec.inputs[name].files)
        assert spec.ucx
        files = {n: f for n, f in spec.ucx.files.items() if re.fullmatch(r"lib/[^/]+", n)}
        return self._contents(
            digest_value({n: file.digest for n, file in files.items()}),
            lambda: ((n, file.read()) for n, file in files.items()),
        )

    def _packages(self, files: Sequence[PackageFile]) -> Contents:
        def members() -> Iterable[tuple[str, bytes]]:
            for file in files:
                yield from (
                    (f"{file.relative}/{n}", content) for n, content in members_of(file.path)
                )

        present = all(file.path.exists() for file in files)
        return self._contents(digest_packages(files), members) if present else Contents()

    def _contents(
        self, digest: str, members: Callable[[], Iterable[tuple[str, bytes]]]
    ) -> Contents:
        if digest not in self._read:
            record = self.folder / f"contents-{digest_value([REVISION, digest])}.json"
            saved = remembered(record, lambda: dataclasses.asdict(contents_of(members())))
            self._read[digest] = Contents(**saved)
        return self._read[digest]


def _digest(library: Contents, *more: object) -> str | None:
    known = library.libraries and not library.unreadable
    return digest_value([library.files, *more]) if known else None


def _taken_of_ucx(spec: JobSpec) -> dict[str, Any]:
    ucx = spec.ucx
    assert ucx
    cmake = {}
    for name, file in ucx.files.items():
        if name.startswith("lib/cmake/") and file.mode != LINK:
            # They name the folder that this UCX happened to be installed in.
            prefix = re.search(r'set\(prefix "(/[^"]+)"', file.text())
            cmake[name] = file.text().replace(prefix[1], "") if prefix else file.text()
    return {"headers": spec.readable_headers(), "version": ucx.version, "cmake": cmake}
