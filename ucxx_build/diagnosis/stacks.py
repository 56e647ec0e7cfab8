"""Native stacks: readable C++ names, and the gist of what gdb took from a job that hung."""

import ctypes
import re
from collections.abc import Sequence

STACKS_HEADING = "ucxx-build: stacks of process "

_MANGLED = re.compile(r"(?<!\w)_Z\w{2,1000}(?!\w)", re.ASCII)
_FRAMES_PER_THREAD = 12
_LINES_PER_PROCESS = 30
_LINES = 60
# These only wait for the process that hangs.
_BYSTANDERS = ("(bash)", "(sh)", "(tee)", "(timeout)", "(sleep)")


def demangle(lines: Sequence[str]) -> list[str]:
    """Replace mangled C++ names, where this machine has libstdc++."""
    try:
        library = ctypes.CDLL("libstdc++.so.6")
        cxa_demangle, free = library["__cxa_demangle"], library["free"]
    except (OSError, AttributeError):
        return list(lines)
    cxa_demangle.restype = ctypes.c_void_p
    free.argtypes = [ctypes.c_void_p]

    def readable(name: re.Match[str]) -> str:
        address = cxa_demangle(name[0].encode(), None, None, None)
        text = ctypes.string_at(address).decode(errors="replace") if address else name[0]
        free(address)
        return text

    return [_MANGLED.sub(readable, line) for line in lines]


def summarise_stacks(text: str) -> list[str]:
    """The top frames of each process in `text`, which starts at the first STACKS_HEADING."""
    processes = [part.partition("\n") for part in text.split(STACKS_HEADING, 200)[1:]]
    suspects = [parts for parts in processes if not parts[0].rstrip().endswith(_BYSTANDERS)]
    lines = []
    for name, _, report in suspects or processes:
        lines += [STACKS_HEADING + name, *_top_frames(report)[:_LINES_PER_PROCESS]]
    return lines[:_LINES]


def _top_frames(report: str) -> list[str]:
    # gdb lists the main thread last, so keep only the threads nearest to the end.
    threads: list[list[str]] = [[]]
    for match in re.finditer(r"\n(Thread \d+ .*|#\d+ .*)", "\n" + report):
        if match[1].startswith("Thread"):
            threads = [*threads[-_LINES_PER_PROCESS:], []]
        if len(threads[-1]) <= _FRAMES_PER_THREAD:
            threads[-1].append(match[1])
    frames = [line for thread in reversed(threads) for line in thread]
    # Without frames, what gdb said explains why there are none.
    return frames or [line for line in report[:2000].splitlines() if line.strip()][:3]
