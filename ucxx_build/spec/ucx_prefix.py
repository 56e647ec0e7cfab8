"""--ucx-prefix: the UCX files that a job is given, and the proof that tests loaded them."""

import os
import re
import shutil
from pathlib import Path

from ucxx_build.base.files import digest_file, digest_value
from ucxx_build.plan.paths import ucx_library_dir


def _files(prefix: Path) -> dict[str, Path]:
    """UCX's own files alone, for the prefix may be a whole conda environment."""
    libraries = prefix / (ucx_library_dir(prefix) or "lib")
    found = {str(p.relative_to(prefix)): p for p in prefix.glob("include/uc[mpst]/**/*")}
    for pattern in ("libuc[mpst].so*", "libucs_signal.so*", "ucx/*.so*"):
        found |= {f"lib/{p.relative_to(libraries)}": p for p in libraries.glob(pattern)}
    return {name: path for name, path in sorted(found.items()) if path.is_file()}


def digest(prefix: Path) -> str:
    found = _files(prefix)
    of_real = {real: digest_file(real) for real in {path.resolve() for path in found.values()}}
    return digest_value({name: of_real[path.resolve()] for name, path in found.items()})


def version(prefix: Path) -> str:
    header = prefix / "include/ucp/api/ucp_version.h"
    text = header.read_text(errors="replace") if header.is_file() else ""
    api = ".".join(re.findall(r"#define\s+UCP_API_M(?:AJ|IN)OR\s+(\d+)", text))
    package = prefix / (ucx_library_dir(prefix) or "lib") / "pkgconfig/ucx.pc"
    listed = package.read_text(errors="replace") if package.is_file() else ""
    found = re.search(r"(?m)^Version:\s*(\S+)", listed)
    return found[1] if found else api or "0"


def copy(prefix: Path, target: Path) -> None:
    for name, path in _files(prefix).items():
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        if path.is_symlink() and "/" not in os.readlink(path):
            (target / name).symlink_to(os.readlink(path))
        else:
            shutil.copy(path, target / name)


def wrong_library(prefix: Path, loaded: list[str]) -> str | None:
    """What speaks against "the tests loaded this UCX", given lines of `sha256sum`."""
    given = {digest_file(p) for name, p in _files(prefix).items() if name.startswith("lib/libuc")}
    for line in loaded:
        sha256, _, path = line.partition("  ")
        if sha256 not in given:
            return f"the tests loaded {path}, which is not from {prefix}"
    if not any("/libucp" in line for line in loaded):
        return f"no test loaded libucp from {prefix}"
    return None
