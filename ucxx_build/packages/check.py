"""Whether a package is the one that a slice should have."""

from dataclasses import dataclass

from ucxx_build.packages.read import Package


@dataclass(frozen=True, kw_only=True)
class Expectation:
    names: tuple[str, ...]  # Only the first is required.
    versions: tuple[str, ...]
    arch: str
    cuda: str  # The major version.
    py: str

    def mismatch(self, package: Package) -> str | None:
        """What is wrong with the package, in words that follow its file name."""
        if package.arches is not None and self.arch not in package.arches:
            return f"is for {' and '.join(sorted(package.arches))}, not {self.arch}"
        if package.cuda is None and package.name == self.names[0]:
            return f"does not say that it is for CUDA {self.cuda}"
        if package.cuda not in (None, self.cuda):
            return f"is for CUDA {package.cuda}, not {self.cuda}"
        if not any(_same_version(package.version, version) for version in self.versions):
            return f"has version {package.version}, but the source is {self.versions[0]}"
        if package.py and not _serves(package.py, package.abi3, self.py):
            return f"is for Python {package.py}, not {self.py}"
        return None


def _same_version(one: str, other: str) -> bool:
    from packaging.version import InvalidVersion, Version

    try:
        return Version(one) == Version(other)
    except InvalidVersion:
        return False


def python_minor(py: str) -> int:
    return int(py.split(".")[1])


def _serves(built_for: str, abi3: bool, wanted: str) -> bool:
    return python_minor(built_for) <= python_minor(wanted) if abi3 else built_for == wanted
