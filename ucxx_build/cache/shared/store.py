"""What a folder and a registry both offer: named entries, each a record and an archive."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO, Protocol

FORMAT = 1
CHUNK = 1 << 18


class Damaged(ValueError):
    """One entry cannot be used. The store itself works."""


@dataclass(frozen=True)
class Opened:
    record: bytes
    archive: Callable[[], Iterator[bytes]]  # Nothing of it is transferred until this is called.


@dataclass(frozen=True)
class Upload:
    """An archive in chunks, from its start each time, as a request that is repeated needs it."""

    file: IO[bytes]
    size: int
    sha256: str
    moved: Callable[[int], None]

    def __len__(self) -> int:
        return self.size

    def __iter__(self) -> Iterator[bytes]:
        self.file.seek(0)
        while chunk := self.file.read(CHUNK):
            self.moved(len(chunk))
            yield chunk


class Store(Protocol):
    """Methods raise OSError or Failure where the store fails, and may block for ever."""

    def open(self, name: str) -> contextlib.AbstractContextManager[Opened | None]:
        """The entry, with the archive that was written together with its record. Writes nothing."""

    def write(self, name: str, record: bytes, archive: Upload) -> None:
        """Add or replace an entry. A reader sees the old one or the new one, even after a kill."""
