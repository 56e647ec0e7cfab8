"""How a setting is declared, and how a table of raw values becomes a dataclass of them."""

import dataclasses
from collections.abc import Mapping
from dataclasses import MISSING, dataclass
from pathlib import Path
from typing import Any

from ucxx_build.errors import suggest
from ucxx_build.plan.values import Kind


@dataclass(frozen=True)
class Named:
    """A table whose keys the user chooses."""

    key: Kind
    value: "Shape"


@dataclass(frozen=True)
class Repeated:
    """An array of tables."""

    table: type


Shape = Kind | Named | Repeated | type


@dataclass(frozen=True)
class Option:
    shape: Shape
    help: str
    flag: bool
    variable: str | None
    in_file: bool
    required: bool


def option(
    shape: Shape,
    help: str,
    default: object = None,
    *,
    flag: bool = False,
    variable: str | None = None,
    in_file: bool = True,
    required: bool = False,
) -> Any:
    """Declare a dataclass field as a setting. Flags, help, schema and reference derive from it."""
    metadata = {"option": Option(shape, help, flag, variable, in_file, required)}
    if isinstance(shape, Named):
        return dataclasses.field(default_factory=dict, metadata=metadata)
    if isinstance(shape, type):
        return dataclasses.field(default_factory=shape, metadata=metadata)
    if default is None and (isinstance(shape, Repeated) or shape.many):
        default = ()
    if default is None and isinstance(shape, Kind) and shape.switch:
        default = False
    return dataclasses.field(default=MISSING if required else default, metadata=metadata)


def options_of(table: type) -> dict[str, Option]:
    return {f.name: f.metadata["option"] for f in dataclasses.fields(table) if f.metadata}


class TableReader:
    """Reads nested tables, and collects every problem instead of stopping at the first."""

    def __init__(self, base: Path) -> None:
        self.base = base
        self.problems: list[str] = []

    def fields(self, table: type, raw: Mapping[str, object], where: str = "") -> dict[str, Any]:
        known = {name: o for name, o in options_of(table).items() if o.in_file}
        values = {}
        for key, item in raw.items():
            name = key.strip().lower().replace("-", "_")
            if name not in known:
                self.problems.append(f"{where}{key}: unknown key. {_hint(name, known)}")
            elif name in values:
                self.problems.append(f"{where}{key}: given twice. Keep one spelling.")
            else:
                values[name] = self.value(known[name].shape, item, where + key)
        for name, declared in known.items():
            if declared.required and name not in values:
                self.problems.append(f"{where}{name}: missing. {declared.help}")
        return {name: value for name, value in values.items() if value is not None}

    def value(self, shape: Shape, raw: object, where: str) -> Any:
        """None for what cannot be used."""
        if isinstance(shape, Kind):
            try:
                return shape.read(raw, self.base)
            except ValueError as error:
                self.problems.append(f"{where}: {error}")
                return None
        if isinstance(shape, Repeated):
            items = raw if isinstance(raw, list) else [raw]
            tables = (self.value(shape.table, x, f"{where}[{n}]") for n, x in enumerate(items))
            return tuple(filter(None, tables))
        if not isinstance(raw, dict):
            self.problems.append(f"{where}: expected a table. Put its keys under [{where}].")
            return None
        if isinstance(shape, Named):
            pairs = [
                (self.value(shape.key, key, where), self.value(shape.value, item, f"{where}.{key}"))
                for key, item in raw.items()
            ]
            return dict(pair for pair in pairs if None not in pair)
        values = self.fields(shape, raw, f"{where}.")
        whole = all(name in values for name, o in options_of(shape).items() if o.required)
        return shape(**values) if whole else None


def _hint(name: str, known: Mapping[str, Option]) -> str:
    """A key of a nested table is often typed one level too high."""
    for table, declared in known.items():
        if isinstance(declared.shape, type) and name in options_of(declared.shape):
            return f"It belongs under [{table}]."
    return suggest(name, known)


def json_schema(shape: Shape) -> dict[str, object]:
    if isinstance(shape, Kind):
        return dict(shape.schema)
    if isinstance(shape, Repeated):
        return {"type": "array", "items": json_schema(shape.table)}
    if isinstance(shape, Named):
        return {"type": "object", "additionalProperties": json_schema(shape.value)}
    known = {name: o for name, o in options_of(shape).items() if o.in_file}
    return {
        "type": "object",
        "additionalProperties": False,
        "required": [name for name, o in known.items() if o.required],
        "properties": {
            name: {"description": o.help, **json_schema(o.shape)} for name, o in known.items()
        },
    }
