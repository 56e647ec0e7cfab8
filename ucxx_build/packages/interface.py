"""A library as a later build sees it, and how a built package is tied to libraries."""

import hashlib
import io
import json
import re
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ucxx_build.packages.conda import INDEX, conda_entries
from ucxx_build.packages.elf import MAGIC, read_linking
from ucxx_build.packages.read import SUFFIXES

# Lists of checksums, and accounts of how a package was built, which no later build reads.
_BOOKKEEPING = re.compile(r"[^/]+\.dist-info/RECORD|info/(?!index\.json|run_exports\.json).*", re.S)


@dataclass(frozen=True)
class Contents:
    """Of one or more packages, or of an installation."""

    # By path: a shared library's name and what it needs, and the SHA-256 of any other file.
    files: dict[str, str] = field(default_factory=dict)
    libraries: dict[str, str] = field(default_factory=dict)  # The SHA-256 of each, by its SONAME.
    exports: dict[str, str] = field(default_factory=dict)  # Each with its library's name.
    imports: list[str] = field(default_factory=list)
    unreadable: bool = False  # It has an ELF file whose imports are not known.

    def holds_copy_of(self, other: "Contents") -> bool:
        """auditwheel adds a hash to the name of a library that it puts into a wheel."""
        names = {re.sub(r"-[0-9a-f]{8}(?=\.so)", "", name) for name in self.libraries}
        return bool(names & other.libraries.keys())


def contents_of(members: Iterable[tuple[str, bytes]]) -> Contents:
    files, libraries, exports = {}, {}, dict[str, str]()
    imports: set[str] = set()
    unreadable = False
    for name, content in members:
        files[name] = hashlib.sha256(content).hexdigest()
        if not content.startswith(MAGIC):
            continue
        try:
            linking = read_linking(io.BytesIO(content))
        except ValueError:
            unreadable = True
            continue
        imports.update(linking.imports)
        if linking.soname:
            libraries[linking.soname] = files[name]
            files[name] = f"{linking.soname} needs {' '.join(linking.needed)}"
            for symbol, text in linking.exports.items():
                exports[symbol] = "; ".join(
                    sorted(filter(None, [exports.get(symbol), f"{linking.soname}: {text}"]))
                )
    return Contents(files, libraries, exports, sorted(imports), unreadable)


def members_of(path: Path) -> Iterator[tuple[str, bytes]]:
    """What a package installs, and what steers its installation. Any other file is itself."""
    if path.name.endswith(SUFFIXES["wheel"]):
        with zipfile.ZipFile(path) as wheel:
            names = (name for name in wheel.namelist() if not _BOOKKEEPING.fullmatch(name))
            yield from ((name, wheel.read(name)) for name in names)
    elif path.name.endswith(SUFFIXES["conda"]):
        for archive, entry in conda_entries(path):
            if not entry.isdir() and not _BOOKKEEPING.fullmatch(entry.name):
                reader = archive.extractfile(entry) if entry.isreg() else None
                content = reader.read() if reader else entry.linkname.encode()
                yield entry.name, _steady_index(content) if entry.name == INDEX else content
    else:
        yield path.name, path.read_bytes()


def _steady_index(content: bytes) -> bytes:
    """Less the time. rattler-build orders and repeats requirements differently from run to run."""
    index = json.loads(content) | {"timestamp": 0}
    lists = {key: sorted(set(index.get(key) or ())) for key in ("depends", "constrains")}
    return json.dumps(index | lists, sort_keys=True).encode()
