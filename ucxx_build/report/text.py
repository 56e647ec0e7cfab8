"""What the displays and the closing report show alike."""

import re
from collections.abc import Mapping
from typing import Any

STATUS_COLOURS = {
    "built": "green",
    "cached": "green",
    "passed": "green",
    "failed": "red",
    "blocked": "yellow",
    "cancelled": "yellow",
}
_NOT_TEXT = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x1f\x7f-\x9f│]")


def printable(line: str) -> str:
    """A job's line without what would move the cursor."""
    return _NOT_TEXT.sub(" ", line)


def ucx_title(ucx: Mapping[str, Any] | None) -> str:
    if ucx is None:
        return "the released UCX"
    commit = f" at {ucx['commit'][:8]}" if ucx.get("commit") else ""
    return f"UCX {ucx.get('version')}{commit}{' with edits' if ucx.get('edited') else ''}"


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.2f} s" if seconds < 1 else f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s"
