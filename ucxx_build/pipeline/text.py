"""Keeping users' text as text, for bash, for Azure and for YAML."""

import re
import shlex
from collections.abc import Iterable
from typing import Any

import yaml

from ucxx_build.base.errors import UsageError

Node = dict[str, Any]

_EXPANDED = re.compile(r"\$(?=\(|\{\{|\[)")
_AGENT_COMMAND = re.compile(r"#(?=#(?:vso)?\[)", re.I)
_LINE = 76


def literal(text: str, setting: str) -> str:
    """Text for a YAML field. Azure has no escape there, so what it would expand is refused."""
    if _EXPANDED.search(text):
        raise UsageError(
            f"{setting}: {text!r} holds $(, ${{{{ or $[, which Azure would expand.\n"
            "Write the value out."
        )
    if not text.isprintable():
        raise UsageError(f"{setting}: {text!r} holds a control character.\nWrite it on one line.")
    return text


def word(text: str) -> str:
    """One bash word. Empty quotes split what Azure would expand or obey in a script."""
    return _AGENT_COMMAND.sub("#''", _EXPANDED.sub("$''", shlex.quote(text)))


def script(parts: Iterable[str]) -> str:
    """One command, continued over lines between its parts."""
    lines: list[str] = []
    for part in parts:
        if lines and len(lines[-1]) + len(part) < _LINE:
            lines[-1] += f" {part}"
        else:
            lines.append(f"  {part}" if lines else part)
    return " \\\n".join(lines)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True  # Azure knows no anchors.

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)


def _represent_text(dumper: yaml.SafeDumper, text: str) -> yaml.ScalarNode:
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, "|" if "\n" in text else None)


_Dumper.add_representer(str, _represent_text)


def dump(document: Node) -> str:
    """Keys in the order given, no folded lines, and an empty line between stages and jobs."""
    text = yaml.dump(document, Dumper=_Dumper, sort_keys=False, width=1 << 20, allow_unicode=True)
    return re.sub(r"(?m)(?<!:\n)^(?= {2}- stage: | {6}- job: )", "\n", text)
