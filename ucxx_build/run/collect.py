"""What a finished script left behind: the notes of its shims, and the reports of its tests."""

from dataclasses import dataclass
from pathlib import Path

from ucxx_build.base.files import read_json_or_empty
from ucxx_build.base.limits import RECORD_BYTES


@dataclass(frozen=True, kw_only=True)
class State:
    shims: tuple[str, ...]
    warnings: tuple[str, ...]
    compiles: tuple[int, int] | None
    suites: tuple[bytes, ...]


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
