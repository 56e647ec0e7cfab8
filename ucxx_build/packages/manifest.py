"""manifest.json: what a job's folder holds, and what it was made from."""

import dataclasses
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ucxx_build.base.files import read_json
from ucxx_build.packages.read import PackageFile

SCHEMA = 1
NAME = "manifest.json"
# Names other than . and .., so that a manifest can point nowhere outside its own folder.
INSIDE = re.compile(r"(?!(.*/)?\.\.?(/|\Z))[^/\0]+(/[^/\0]+)*", re.S)


@dataclass(frozen=True, kw_only=True)
class Manifest:
    """docs/formats.md explains each key."""

    phase: str
    slice: str
    arch: str
    cuda: str
    py: str
    version: str
    source: dict[str, Any]
    runner: str
    image: dict[str, Any]
    shims: list[str]
    patches: dict[str, str]
    inputs: dict[str, str]
    ucx_prefix: dict[str, Any] | None
    not_for_release: bool
    files: dict[str, str]
    # Not in the manifests of the first release.
    interface: str | None = None
    symbols: dict[str, dict[str, str]] = field(default_factory=dict)
    checked_against: dict[str, Any] = field(default_factory=dict)
    resolved: dict[str, list[str]] = field(default_factory=dict)
    compiled_with: dict[str, str] = field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        listed = [{"path": path, "sha256": sha256} for path, sha256 in sorted(self.files.items())]
        return {"schema": SCHEMA, **dataclasses.asdict(self), "files": listed}

    def files_in(self, folder: Path) -> tuple[PackageFile, ...]:
        return tuple(
            PackageFile(path=folder / path, relative=path, sha256=sha256)
            for path, sha256 in sorted(self.files.items())
        )


def parse_manifest(raw: dict[str, Any]) -> Manifest:
    """Raises ValueError. Keys that a later release adds are passed over."""
    if raw.get("schema") != SCHEMA:
        raise ValueError(f"its schema is {raw.get('schema')!r:.20}, not {SCHEMA}")
    try:
        values = {
            key.name: raw[key.name]
            for key in dataclasses.fields(Manifest)
            if key.name in raw or key.default_factory is key.default  # Neither is there.
        }
        values["files"] = {entry["path"]: str(entry["sha256"]) for entry in raw["files"]}
        outside = [path for path in values["files"] if not INSIDE.fullmatch(path)]
        kinds = map(type, (values["source"]["digest"], values["cuda"], values["ucx_prefix"] or {}))
        if not re.fullmatch(r"\w+", values["phase"]) or list(kinds) != [str, str, dict]:
            raise TypeError
    except KeyError as error:
        raise ValueError(f"it lacks the key {error}") from None
    except TypeError:
        raise ValueError("a value has the wrong type") from None
    if outside:
        raise ValueError(f"it names {outside[0]!r:.80}, which is outside its folder")
    return Manifest(**values)


def read_manifest(path: Path) -> Manifest:
    """Raises OSError or ValueError."""
    return parse_manifest(read_json(path))


def staged_name(phase: str) -> str:
    """Where an input's manifest goes when a job publishes into the folder it was staged in."""
    return f"manifest.{phase}.json"
