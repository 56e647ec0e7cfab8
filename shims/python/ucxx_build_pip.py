"""Give pip's isolated build environment the same path in every run.

Its headers are on the compiler's command line, so a random path makes sccache miss.
"""

import os
import sys


def _pin_build_environment() -> None:
    import tempfile

    random_folder = tempfile.mkdtemp

    def mkdtemp(
        suffix: "str | None" = None, prefix: "str | None" = None, dir: "str | None" = None
    ) -> str:
        if prefix == "pip-build-env-":
            path = os.path.join(dir or tempfile.gettempdir(), "pip-build-env")
            try:
                os.mkdir(path, 0o700)
                return path
            except FileExistsError:
                pass
        return random_folder(suffix, prefix, dir)

    tempfile.mkdtemp = mkdtemp  # type: ignore[assignment]


if any(os.path.basename(word) in ("pip", "pip3") for word in getattr(sys, "orig_argv", [])[1:4]):
    _pin_build_environment()
