"""The UCX that a job is given, and the proof that tests loaded it."""

import functools
import os
import re
from dataclasses import dataclass
from pathlib import Path

from ucxx_build.base.files import digest_file, digest_value
from ucxx_build.plan.paths import ucx_library_dir
from ucxx_build.source.tree import EXECUTABLE, LINK, PLAIN, SourceFile, SourceTree


@dataclass(frozen=True, eq=False)
class GivenUcx:
    files: SourceTree
    version: str

    @functools.cached_property
    def digest(self) -> str:
        return digest_value({name: file.digest for name, file in self.files.items()})

    def wrong_library(self, loaded: list[str]) -> str | None:
        """What speaks against "the tests loaded this UCX", given lines of `sha256sum`."""
        given = {file.sha256 for name, file in self.files.items() if name.startswith("lib/libuc")}
        for line in loaded:
            sha256, _, path = line.partition("  ")
            if sha256 not in given:
                return f"the tests loaded {path}, which is not from the given UCX"
        if not any("/libucp" in line for line in loaded):
            return "no test loaded libucp from the given UCX"
        return None


def read_prefix(prefix: Path) -> GivenUcx:
    """UCX's own files alone, for the prefix may be a whole conda environment."""
    libraries = prefix / (ucx_library_dir(prefix) or "lib")
    found = {str(p.relative_to(prefix)): p for p in prefix.glob("include/uc[mpst]/**/*")}
    for pattern in ("libuc[mpst].so*", "libucs_signal.so*", "ucx/*.so*"):
        found |= {f"lib/{p.relative_to(libraries)}": p for p in libraries.glob(pattern)}
    files = {}
    for name, path in sorted(found.items()):
        if path.is_symlink() and str(Path(name).parent / os.readlink(path)) in found:
            files[name] = SourceFile.of(LINK, os.fsencode(os.readlink(path)))
        elif path.is_file():
            mode = EXECUTABLE if name.startswith("lib/") else PLAIN
            files[name] = SourceFile(mode, digest_file(path), path)
    return GivenUcx(files, _version(prefix, libraries))


def _version(prefix: Path, libraries: Path) -> str:
    def text(path: Path) -> str:
        return path.read_text(errors="replace") if path.is_file() else ""

    header = text(prefix / "include/ucp/api/ucp_version.h")
    api = ".".join(re.findall(r"#define\s+UCP_API_M(?:AJ|IN)OR\s+(\d+)", header))
    found = re.search(r"(?m)^Version:\s*(\S+)", text(libraries / "pkgconfig/ucx.pc"))
    return found[1] if found else api or "0"
