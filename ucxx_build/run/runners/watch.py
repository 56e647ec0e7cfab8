"""Passing on a running job's output until it ends, runs out of time, or is cancelled."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterable

from ucxx_build.run.runners.interface import Cancelled, Launch, Output

STACKS_SECONDS = 90


def watch(
    spec: Launch,
    chunks: Iterable[bytes],
    output: Output,
    cancel: threading.Event,
    *,
    stop: Callable[[], None],
    stacks: Callable[[], bytes],
    heartbeat: Callable[[], None] = lambda: None,
) -> bool:
    """Returns whether the job timed out. `stop` must make `chunks` end."""
    errors: list[Exception] = []

    def pump() -> None:
        try:
            for chunk in chunks:
                output(chunk)
        except Exception as error:  # Raised again in the job's own thread.
            errors.append(error)

    reader = threading.Thread(target=pump, daemon=True)
    reader.start()
    deadline = time.monotonic() + spec.timeout
    while reader.is_alive() and not cancel.is_set() and time.monotonic() < deadline:
        reader.join(0.1)
        heartbeat()
    unfinished = reader.is_alive()
    taken: list[bytes] = []
    if unfinished and not cancel.is_set() and spec.job.phase.is_test:

        def take() -> None:
            with contextlib.suppress(Exception):  # Stacks are a courtesy; the kill is not.
                taken.append(stacks())

        debugger = threading.Thread(target=take, daemon=True)
        debugger.start()
        while (
            debugger.is_alive()
            and not cancel.is_set()
            and time.monotonic() < deadline + STACKS_SECONDS
        ):
            debugger.join(0.1)
    if unfinished or errors:
        stop()
        reader.join(0.5 if cancel.is_set() else 5)
    if unfinished and cancel.is_set():
        raise Cancelled
    if errors:
        raise errors[0]
    if unfinished:
        output(f"\nucxx-build: timed out after {spec.timeout} s\n".encode() + b"".join(taken))
    return unfinished
