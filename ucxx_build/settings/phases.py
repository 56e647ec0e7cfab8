"""The phase definitions in phases/."""

import functools
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field

from ucxx_build.base.resources import data, frozen


@dataclass(frozen=True, kw_only=True)
class Phase:
    """docs/architecture.md explains each key."""

    name: str
    summary: str
    script: str
    image: str
    timeout: int
    typical_seconds: int
    needs: tuple[str, ...] = ()
    packages: tuple[str, ...] = ()
    varies: tuple[str, ...] = ("arch", "cuda", "py")
    hidden: tuple[str, ...] = ()
    artifact: str = ""
    downloads: tuple[str, ...] = ()
    else_built_by: str = ""
    needs_gpu: bool = False
    cpu_env: Mapping[str, str] = field(default_factory=dict)

    @property
    def is_test(self) -> bool:
        return not self.packages

    def sees(self, path: str) -> bool:
        """An entry of `hidden` that ends in a slash is a folder; any other is one file."""
        return not any(path.startswith(h) if h[-1] == "/" else path == h for h in self.hidden)


@functools.cache
def all_phases() -> dict[str, Phase]:
    """Every phase by name: builds before tests, each after what it needs."""
    found = {}
    for path in sorted(data("phases").glob("*.toml")):
        table = tomllib.loads(path.read_text(encoding="utf-8"))
        found[path.stem] = Phase(name=path.stem, **frozen(table))

    ordered: dict[str, Phase] = {}

    def add(phase: Phase) -> None:
        for need in phase.needs:
            add(found[need])
        ordered.setdefault(phase.name, phase)

    for phase in sorted(found.values(), key=lambda p: (p.is_test, p.image, -p.typical_seconds)):
        add(phase)
    return ordered


def phase_names(*, builds: bool = True, tests: bool = False) -> list[str]:
    return [p.name for p in all_phases().values() if (tests if p.is_test else builds)]
