"""What a finished script left behind: its packages, and the notes of its shims."""

from dataclasses import dataclass
from pathlib import Path

from ucxx_build.base.errors import Failure
from ucxx_build.base.files import read_json_or_empty
from ucxx_build.base.limits import RECORD_BYTES
from ucxx_build.cache.keys import Inputs
from ucxx_build.packages.check import Expectation
from ucxx_build.packages.read import SUFFIXES, Package, Unreadable, read_package
from ucxx_build.plan.inputs import SCRATCH
from ucxx_build.settings.phases import Phase


class WrongResult(Failure):
    """The script exited 0, but what it made or loaded is not what was asked for."""


@dataclass(frozen=True, kw_only=True)
class State:
    shims: tuple[str, ...]
    warnings: tuple[str, ...]
    compiles: tuple[int, int] | None
    suites: tuple[bytes, ...]


def checked_packages(
    out: Path, phase: Phase, expected: Expectation, inputs: Inputs
) -> tuple[list[Package], list[str]]:
    """The phase's packages and a warning for each other one. Raises WrongResult."""
    consumed = {file.sha256 for found in inputs.values() for file in found}
    paths = [
        path
        for path in sorted([*out.glob("*"), *out.glob("*/*")])
        if path.name.endswith(SUFFIXES[phase.image]) and path.parent.name not in SCRATCH
    ]
    packages: dict[str, Package] = {}
    warnings, problems = [], []
    for path in paths:
        try:
            if path.is_symlink() or path.parent.is_symlink() or not path.is_file():
                raise Unreadable(f"{path.name} is not a plain file")
            package = read_package(path)
        except Unreadable as error:
            problems.append(str(error))
            continue
        if package.sha256 in consumed:
            continue
        if mismatch := expected.mismatch(package):
            problems.append(f"{path.name} {mismatch}")
        elif package.name not in expected.names:
            warnings.append(f"{path.name} is not a package of {phase.name}, and was left out.")
        elif package.name in packages:
            problems.append(f"{path.name} and {packages[package.name].path.name} are both there")
        else:
            packages[package.name] = package
    if not problems and expected.names[0] not in packages:
        made = ", ".join(path.name for path in paths)
        problems.append(f"it made no {expected.names[0]}" + (f", only {made}" if made else ""))
    if problems:
        raise WrongResult(f"{phase.script} exited 0, but {'; '.join(problems)}.")
    return list(packages.values()), warnings


def read_state(state: Path) -> State:
    reports = [path for path in sorted(state.glob("junit/*.xml")) if path.is_file()]
    return State(
        shims=tuple(sorted(set(lines(state / "shims")))),
        warnings=tuple(lines(state / "warnings")),
        compiles=_compiles(state / "sccache.json"),
        suites=tuple(p.read_bytes() for p in reports if p.stat().st_size <= RECORD_BYTES),
    )


def lines(path: Path) -> list[str]:
    try:
        with path.open(errors="replace") as file:
            return file.read(RECORD_BYTES).splitlines()
    except OSError:
        return []


def _compiles(path: Path) -> tuple[int, int] | None:
    try:
        stats = read_json_or_empty(path)["stats"]
        hits, misses = (sum(stats[k]["counts"].values()) for k in ("cache_hits", "cache_misses"))
    except (KeyError, TypeError, AttributeError):
        return None
    return (hits, hits + misses) if hits + misses else None
