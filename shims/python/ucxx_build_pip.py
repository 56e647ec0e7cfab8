"""Loaded by the Python of a job's venv, to let caches hit when that Python runs pip."""

import contextlib
import os
import sys

ONE_DAY = 86400


def _pin_build_environment() -> None:
    """Its headers are on the compiler's command line, so a random path makes sccache miss."""
    import tempfile

    random_folder = tempfile.mkdtemp

    def mkdtemp(
        suffix: "str | None" = None, prefix: "str | None" = None, dir: "str | None" = None
    ) -> str:
        if prefix == "pip-build-env-":
            path = os.path.join(dir or tempfile.gettempdir(), "pip-build-env")
            with contextlib.suppress(FileExistsError):
                os.mkdir(path, 0o700)
                return path
        return random_folder(suffix, prefix, dir)

    tempfile.mkdtemp = mkdtemp  # type: ignore[assignment]


def _keep_wheels_from_mirrors() -> None:
    """pip caches a download only if the server says that it may, and many mirrors say nothing."""
    from email.utils import formatdate
    from typing import Any

    from pip._vendor.cachecontrol.adapter import CacheControlAdapter

    build_response = CacheControlAdapter.build_response

    def with_lifetime(self: Any, request: Any, response: Any, *more: Any, **options: Any) -> Any:
        silent = not any(name in response.headers for name in ("cache-control", "etag", "expires"))
        if silent and request.url.endswith((".whl", ".whl.metadata")):
            response.headers["cache-control"] = f"max-age={ONE_DAY}"
            response.headers.setdefault("date", formatdate(usegmt=True))
        return build_response(self, request, response, *more, **options)

    CacheControlAdapter.build_response = with_lifetime  # type: ignore[method-assign]


_words = {os.path.basename(word) for word in getattr(sys, "orig_argv", [])[1:4]}
if _words & {"pip", "pip3", "__pip-runner__.py"}:
    _pin_build_environment()
    with contextlib.suppress(ImportError, AttributeError):  # Another pip only downloads again.
        _keep_wheels_from_mirrors()
