"""Read the lock files in `dockers/locks/`."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ucxx_build.base.errors import UsageError
from ucxx_build.base.resources import data

PLATFORMS = {"x86_64": "linux-64", "aarch64": "linux-aarch64"}


@dataclass(frozen=True, kw_only=True)
class LockedPackage:
    """One locked conda package. `address` is relative to the channel."""

    name: str
    version: str
    address: str
    sha256: str
    depends: tuple[tuple[str, str], ...]

    @property
    def build(self) -> str:
        return self.address.removesuffix(".conda").removesuffix(".tar.bz2").rsplit("-", 1)[1]


def lock_name(environment: str, arch: str) -> str:
    return f"{environment}.{PLATFORMS[arch]}.conda-lock.yml"


def lock_file(environment: str, arch: str) -> Path:
    """The lock of `environment` for `arch`, or an error that says how to get one."""
    folder = data("dockers")
    path = folder / "locks" / lock_name(environment, arch)
    if path.is_file():
        return path
    if not (folder / "specs" / f"{environment}.yml").is_file():
        known = sorted(spec.stem.split("-")[1] for spec in folder.glob("specs/python-*.yml"))
        raise UsageError(
            f"The locked toolchain has no Python {environment.removeprefix('python-')}.\n"
            f"Pass --py with one of {', '.join(known)}."
        )
    raise UsageError(
        f"There is no {PLATFORMS[arch]} lock for the '{environment}' environment.\n"
        f"In a checkout of ucxx-build, run `./inv images.lock --arch {arch}` to make it."
    )


def pins(kind: str) -> Path:
    """What pip adds to a locked Python for `conda` or for `wheel` phases."""
    return data("dockers") / "locks" / f"{kind}-tools.txt"


def read(path: Path) -> list[LockedPackage]:
    import yaml

    document = yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    return [
        LockedPackage(
            name=entry["name"],
            version=entry["version"],
            address=entry["url"],
            sha256=entry["hash"]["sha256"],
            depends=tuple(entry["dependencies"].items()),
        )
        for entry in document["package"]
    ]


def closure(packages: Sequence[LockedPackage], names: Iterable[str]) -> list[LockedPackage]:
    """The part of a lock that `names` need."""
    by_name = {package.name: package for package in packages}
    wanted: set[str] = set()
    pending = list(names)
    while pending:
        name = pending.pop()
        if name in by_name and name not in wanted:
            wanted.add(name)
            pending += [dependency for dependency, _ in by_name[name].depends]
    return [package for package in packages if package.name in wanted]


def digest(*parts: Path | str) -> str:
    """Hash the contents of files, and strings. Where a file lies does not count."""
    total = hashlib.sha256()
    for part in parts:
        content = part.read_bytes() if isinstance(part, Path) else part.encode()
        total.update(hashlib.sha256(content).digest())
    return total.hexdigest()
