"""A job's log: every byte that it printed, less the secrets, in bounded memory."""

from collections.abc import Callable
from pathlib import Path

from ucxx_build.base.masking import longest_secret, mask_bytes, to_bytes

LONGEST_HELD = 1 << 18


class JobLog:
    """Passes on whole lines, so that no secret or command hides in the cut between two reads."""

    def __init__(self, path: Path, show: Callable[[bytes], None]) -> None:
        self.path = path
        self._show = show
        self._held = bytearray()
        self._file = path.open("wb")

    def close(self) -> None:
        with self._file:
            self.flush()

    def write(self, chunk: bytes) -> None:
        end = max(chunk.rfind(b"\n"), chunk.rfind(b"\r", 0, -1)) + 1
        if end:
            lines = bytes(self._held) + chunk[:end]
            self._held = bytearray(chunk[end:])
            self._pass_on(mask_bytes(lines))
        else:
            self._held += chunk
        keep = longest_secret()
        if len(self._held) > LONGEST_HELD + keep:  # An endless line: its end may begin a secret.
            masked = mask_bytes(bytes(self._held))
            self._held = bytearray(masked[-keep:])
            self._pass_on(masked[:-keep])

    def note(self, text: str) -> None:
        self.flush()
        self.write(to_bytes(f"ucxx-build: {text}\n"))

    def flush(self) -> None:
        if self._held:
            self.write(b"\n")

    def _pass_on(self, content: bytes) -> None:
        self._file.write(content)
        self._file.flush()
        self._show(content)
