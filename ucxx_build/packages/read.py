"""Opening a conda package or a wheel to learn what it really is."""

import json
import re
import zipfile
from dataclasses import dataclass
from email.parser import BytesHeaderParser
from pathlib import Path
from typing import IO, Any

from ucxx_build.base.files import digest_file
from ucxx_build.base.limits import RECORD_BYTES

SUFFIXES = {"conda": (".conda", ".tar.bz2"), "wheel": (".whl",)}
SUBDIRS = {"x86_64": "linux-64", "aarch64": "linux-aarch64"}
ELF_MACHINES = {62: "x86_64", 183: "aarch64"}


class Unreadable(Exception):
    """The file is not the package that its name promises."""


@dataclass(frozen=True, kw_only=True)
class PackageFile:
    """A package on disk, and its path inside a job's folder."""

    path: Path
    relative: str
    sha256: str


@dataclass(frozen=True, kw_only=True)
class Package(PackageFile):
    name: str
    version: str
    arches: frozenset[str] | None  # None: it runs anywhere.
    cuda: str | None
    py: str | None  # The Python it was built for; with abi3, the oldest it serves.
    abi3: bool


def name_in_file_name(file_name: str) -> str:
    stem = file_name.split("-")[0] if file_name.endswith(".whl") else file_name.rsplit("-", 2)[0]
    return re.sub(r"[-_.]+", "-", stem).lower()


def read_package(path: Path) -> Package:
    try:
        package = _read_wheel(path) if path.suffix == ".whl" else _read_conda(path)
    except Unreadable:
        raise
    except Exception as error:  # Each archive layer has errors of its own.
        raise Unreadable(f"{path.name} cannot be read as a package: {error}") from None
    if name_in_file_name(path.name) != package.name:
        raise Unreadable(f"{path.name} holds the package {package.name}")
    return package


def conda_index(path: Path) -> dict[str, Any]:
    """The package's info/index.json. Raises Unreadable."""
    from conda_package_streaming.package_streaming import stream_conda_info

    index = None
    try:
        with path.open("rb") as file:
            for archive, member in stream_conda_info(str(path), file):
                content = archive.extractfile(member) if member.name == "info/index.json" else None
                if content:
                    index = dict(json.loads(_bounded(content)))
    except Exception as error:  # Each archive layer has errors of its own.
        raise Unreadable(f"{path.name} cannot be read as a package: {error}") from None
    if index is None:
        raise Unreadable(f"{path.name} has no info/index.json")
    return index


def _read_conda(path: Path) -> Package:
    if path.suffix == ".conda":
        with zipfile.ZipFile(path) as archive:
            _verify(archive, path)
    index = conda_index(path)
    subdir, build = index["subdir"], index["build"]
    if not re.fullmatch(r"[a-z0-9_-]+", subdir):
        raise Unreadable(f"{path.name} names an impossible platform")
    pins = [d for d in index.get("depends", []) if d.startswith("cuda-version")]
    cuda = re.search(r"cuda(\d\d)", build) or re.search(r"(\d\d)", " ".join(pins))
    py = re.search(r"(?:^|_)(?:cp|py)3(\d\d)", build)
    arch = next((arch for arch, known in SUBDIRS.items() if known == subdir), subdir)
    return Package(
        path=path,
        relative=f"{subdir}/{path.name}",
        sha256=digest_file(path),
        name=name_in_file_name(f"{index['name']}-0-0"),
        version=index["version"],
        arches=None if subdir == "noarch" else frozenset([arch]),
        cuda=cuda[1] if cuda else None,
        py=f"3.{py[1]}" if py else None,
        abi3="abi3" in build,
    )


def _read_wheel(path: Path) -> Package:
    from packaging.utils import canonicalize_name, parse_wheel_filename
    from packaging.version import Version

    _, version, _, tags = parse_wheel_filename(path.name)
    with zipfile.ZipFile(path) as archive:
        _verify(archive, path)
        found = [n for n in archive.namelist() if re.fullmatch(r"[^/]+\.dist-info/METADATA", n)]
        if len(found) != 1:
            raise Unreadable(f"{path.name} has {len(found)} METADATA files instead of one")
        metadata = BytesHeaderParser().parsebytes(_bounded(archive.open(found[0])))
        compiled = _elf_arches(archive)
    if Version(str(metadata["Version"])) != version:
        raise Unreadable(f"{path.name} holds version {metadata['Version']}")
    tagged = {next((a for a in SUBDIRS if t.platform.endswith(a)), t.platform) for t in tags}
    if compiled and compiled != tagged:
        raise Unreadable(f"{path.name} holds binaries for {' and '.join(sorted(compiled))}")
    name = canonicalize_name(str(metadata["Name"]))
    cuda = re.search(r"-cu(\d+)$", name)
    pythons = sorted(f"3.{t.interpreter[3:]}" for t in tags if t.interpreter.startswith("cp3"))
    return Package(
        path=path,
        relative=path.name,
        sha256=digest_file(path),
        name=name,
        version=str(version),
        arches=None if tagged == {"any"} else frozenset(tagged),
        cuda=cuda[1] if cuda else None,
        py=pythons[0] if pythons else None,
        abi3=any(tag.abi == "abi3" for tag in tags),
    )


def _verify(archive: zipfile.ZipFile, path: Path) -> None:
    damaged = archive.testzip()
    if damaged:
        raise Unreadable(f"{path.name} is damaged at {damaged}")


def _elf_arches(archive: zipfile.ZipFile) -> set[str]:
    arches = set()
    for name in archive.namelist():
        if re.search(r"\.so(\.|$)", name):
            with archive.open(name) as member:
                header = member.read(20)
            if len(header) == 20 and header.startswith(b"\x7fELF"):
                arches.add(ELF_MACHINES.get(int.from_bytes(header[18:], "little"), "another CPU"))
    return arches


def _bounded(file: IO[bytes]) -> bytes:
    content = file.read(RECORD_BYTES + 1)
    if len(content) > RECORD_BYTES:
        raise ValueError(f"its metadata is larger than {RECORD_BYTES >> 20} MiB")
    return content
