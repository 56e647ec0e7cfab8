"""Taking credentials out of the files in which a job's tools wrote addresses down."""

import contextlib
import os
from collections.abc import Mapping
from pathlib import Path

from ucxx_build.base import files
from ucxx_build.base.limits import RECORD_BYTES
from ucxx_build.base.masking import MASK, address_secrets, to_bytes
from ucxx_build.settings.network import PROXIES

# Records of where an index or a package came from, and the files that we put addresses into.
RECORDS = (".json", ".yaml", ".yml", ".txt", ".log", ".condarc", "urls", "history", "config")


def scrub(folder: Path) -> None:
    """A tool that finds another address in its cache only downloads again."""
    secrets = address_secrets()
    for parent, _, names in os.walk(folder) if secrets else ():
        for path in (Path(parent, name) for name in names if name.endswith(RECORDS)):
            with contextlib.suppress(OSError):
                if path.is_symlink() or path.stat().st_size > RECORD_BYTES:
                    continue
                content = clean = path.read_bytes()
                for secret in secrets:
                    clean = clean.replace(secret, MASK)
                if clean != content:
                    files.write_atomic(path, clean)


def has_secret_address(variables: Mapping[str, str]) -> bool:
    """A proxy's does not count, since no tool writes that down."""
    text = " ".join(value for name, value in variables.items() if name.upper() not in PROXIES)
    return any(secret in to_bytes(text) for secret in address_secrets())
