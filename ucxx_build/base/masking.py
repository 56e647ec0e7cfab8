"""Keeping secrets, and commands to a CI agent, out of what is printed."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

SECRET_NAME = re.compile(
    r"TOKEN|SECRET|PASSW|PASSPHRASE|CREDENTIALS?$|(^|_)(KEY|APIKEY|PAT|PASS|AUTH)($|_ID$)", re.I
)
# Masking may err towards hiding. Leaving a variable out of a cache key may not.
_CERTAINLY_SECRET = re.compile(
    r"(TOKEN|SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIALS?|(^|_)PAT"
    r"|(API|ACCESS|SECRET|PRIVATE)_?KEY(_ID)?)$",
    re.I,
)
SHORTEST_SECRET = 6
MASK = b"***"

_URL_PASSWORD = re.compile(rb"(://[^\s/:@]{0,256}:)[^\s/@]{1,1024}(?=@)")
_AGENT_COMMAND = re.compile(rb"##(?=(?:vso)?\[)", re.I)
_GITHUB_COMMAND = re.compile(rb"(?m)^([^!-~\n]{0,4096}):(?=:)")

_secrets: list[bytes] = []


def to_bytes(text: str) -> bytes:
    """UTF-8 in any locale, with the bytes of a file name that is not UTF-8 unchanged."""
    return text.encode(errors="surrogateescape")


def to_text(content: bytes) -> str:
    return content.decode(errors="surrogateescape")


def is_secret(name: str, value: str) -> bool:
    """Whether this is a credential beyond doubt, and not a switch such as USE_TOKEN=enabled."""
    return bool(_CERTAINLY_SECRET.search(name)) and len(value) > len("disabled")


def without_credentials(text: str) -> str:
    """Text whose addresses hold no user, password or channel token."""
    return re.sub(r"(?<=://)[^\s/@]*@", "", re.sub(r"(://[^\s/]+)/t/[^\s/]+", r"\1", text))


def learn_secrets(variables: Mapping[str, str]) -> None:
    """Mask from now on the values of these variables whose names mark them as secret."""
    values = (value for name, value in variables.items() if SECRET_NAME.search(name))
    _remember(line.strip() for value in values for line in value.splitlines())


def _remember(values: Iterable[str]) -> None:
    known = {*_secrets, *(to_bytes(v) for v in values if len(v) >= SHORTEST_SECRET)}
    _secrets[:] = sorted(known, key=len, reverse=True)


def longest_secret() -> int:
    return max(1536, len(_secrets[0]) if _secrets else 0)


def mask_bytes(output: bytes) -> bytes:
    for secret in _secrets:
        output = output.replace(secret, MASK)
    return _URL_PASSWORD.sub(rb"\1" + MASK, output) if b"@" in output else output


def mask(text: str) -> str:
    return to_text(mask_bytes(to_bytes(text)))


def mask_all(value: Any) -> Any:
    """`mask` on every string in a JSON value."""
    if isinstance(value, dict):
        return {key: mask_all(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [mask_all(item) for item in value]
    return mask(value) if isinstance(value, str) else value


def defuse(lines: bytes) -> bytes:
    """Break Azure's `##vso[` and `##[` anywhere, and GitHub's `::` at the start of a line."""
    if b"\r" in lines:  # Agents end a line there too.
        lines = lines.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if b"##" in lines:
        lines = _AGENT_COMMAND.sub(b"## ", lines)
    if b"::" in lines and os.environ.get("GITHUB_ACTIONS"):
        lines = _GITHUB_COMMAND.sub(rb"\1: ", lines)
    return lines


learn_secrets(os.environ)
