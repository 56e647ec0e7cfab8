"""Taking credentials out of the files in which a job's tools wrote addresses down."""

import contextlib
import os
from pathlib import Path

from ucxx_build.base import files
from ucxx_build.base.limits import RECORD_BYTES
from ucxx_build.base.masking import MASK, address_secrets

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
