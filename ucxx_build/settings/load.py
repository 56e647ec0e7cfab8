"""Flags over variables, variables over the file, the file over defaults."""

import codecs
import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ucxx_build.base.errors import UsageError, suggest
from ucxx_build.base.limits import SETTINGS_BYTES
from ucxx_build.settings.declared import SCHEMA, Settings
from ucxx_build.settings.folders import default_cache_dir
from ucxx_build.settings.options import TableReader, options_of
from ucxx_build.settings.phases import all_phases
from ucxx_build.settings.values import Decimal

DEFAULT_FILE = "ucxx-build.toml"
AZURE_MACRO = re.compile(r"\$\([A-Za-z_][\w.-]*\)")


def flag_name(name: str) -> str:
    return "--" + name.replace("_", "-")


def usable_settings(
    flags: Mapping[str, object], environ: Mapping[str, str]
) -> tuple[Settings, list[str]]:
    """The settings less those that are wrong, and each problem under its flag, variable or key."""
    reader = TableReader(Path.cwd())
    values: dict[str, Any] = {}
    origins = {}
    for name, declared in options_of(Settings).items():
        if name in flags:
            raw, where, origin = flags[name], flag_name(name), "flag"
        elif declared.variable and environ.get(declared.variable, "").strip():
            raw, where, origin = environ[declared.variable], declared.variable, "variable"
        else:
            continue
        macro = AZURE_MACRO.search(str(raw))
        if macro and not os.path.exists(str(raw)):
            reader.problems.append(
                f"{where}: holds the literal text {macro[0]}, which Azure leaves in place of an"
                " undefined variable. Define it in the pipeline."
            )
        elif (value := reader.value(declared.shape, raw, where)) is not None:
            values[name], origins[name] = value, origin

    if "config" not in flags and os.path.exists(DEFAULT_FILE):
        values["config"] = Path(DEFAULT_FILE).absolute()
    from_file, problems = _read_file(values["config"]) if values.get("config") else ({}, [])
    values = from_file | values
    if "cache_dir" not in values:
        values["cache_dir"] = default_cache_dir()
    settings = Settings(**values, origins=dict.fromkeys(from_file, "file") | origins)
    return settings, reader.problems + problems


def _read_file(path: Path) -> tuple[dict[str, Any], list[str]]:
    try:
        raw = read_toml(path)
    except UsageError as error:
        return {}, [str(error)]
    reader = TableReader(path.parent)
    values = reader.fields(Settings, raw)
    if (values.get("schema") or SCHEMA) > SCHEMA:
        return {}, [f"{path}: schema: format {values['schema']} needs a newer ucxx-build."]
    phases = {
        name.replace("-", "_"): table
        for name, table in (values.get("phases") or {}).items()
        if name
    }
    for name in phases.keys() - all_phases().keys():
        reader.problems.append(f"phases.{name}: unknown phase. {suggest(name, all_phases())}")
    if phases:
        values["phases"] = phases
    return values, [f"{path}: {problem}" for problem in reader.problems]


def read_toml(path: Path) -> dict[str, Any]:
    """A TOML file as editors save it: with a byte-order mark, as UTF-16, with any line ends."""
    try:
        with path.open("rb") as file:
            content = file.read(SETTINGS_BYTES + 1)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}. Point --config at a settings file.") from None
    if len(content) > SETTINGS_BYTES:
        raise UsageError(f"{path}: larger than {SETTINGS_BYTES >> 20} MiB. Is it a settings file?")
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    elif b"\0" in content[:2]:
        encoding = "utf-16-be" if content[0] == 0 else "utf-16-le"
    else:
        encoding = "utf-8-sig"
    try:
        return _parse(re.sub(r"\r\n?", "\n", content.decode(encoding)))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{path}: line {line} is not UTF-8. Save the file as UTF-8.") from None
    except RecursionError:
        raise UsageError(f"{path}: nested too deeply. Is it a settings file?") from None
    except ValueError as error:
        raise UsageError(
            f'{path}: not valid TOML: {error}. Text and versions need quotes, as in "12.9.1".'
        ) from None


def _parse(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text, parse_float=Decimal)
    except tomllib.TOMLDecodeError:
        # TOML knows true and false in lower case only; Python and Azure write them otherwise.
        # Text copied from a web page has no-break spaces.
        text = re.sub(r"(?m)^[\w.\- \xa0]*=[ \xa0]*", lambda m: m[0].replace("\xa0", " "), text)
        switch = re.compile(r"(?im)(= *)(true|false)(?=[ \t]*(?:$|[#,}]))")
        return tomllib.loads(switch.sub(lambda m: m[1] + m[2].lower(), text), parse_float=Decimal)
