"""The place that `--shared-cache` names."""

import os
import re
from pathlib import Path

from ucxx_build.settings.values import TEXT, ValueType, is_url

REGISTRY = "oci://"
NO_PLACE = "--shared-cache-write: there is no place to write to. Give --shared-cache too."

_HOST = r"([A-Za-z0-9][A-Za-z0-9.-]*|\[[0-9a-fA-F:]+\])(:[0-9]{1,5})?"
_PART = r"[a-z0-9]+((\.|__?|-+)[a-z0-9]+)*"


def _place(raw: object, base: Path) -> str:
    """A folder is not looked at here, since a dead mount would hold the command for ever."""
    text = str(TEXT.read(raw, base))
    if not is_url(text) and not text.lower().startswith("oci:"):
        return os.path.abspath(base / os.path.expanduser(text))
    found = re.fullmatch(rf"{REGISTRY}(?P<host>{_HOST})(/{_PART})+", text.rstrip("/"))
    # Docker would take a plain word for an account at its own registry.
    if not found or not (found["host"] == "localhost" or {".", ":"} & set(found["host"])):
        raise ValueError(
            "expected a folder, or oci://REGISTRY/REPOSITORY as in oci://registry.example/ucx/cache:"
            " in lower case, with no tag and no password. `docker login` gives the credentials."
        )
    return found[0]


SHARED_PLACE = ValueType(_place, {"type": "string"})
