"""Errors meant for the user. Each carries its exit code and is caught once, in tasks.declare."""

import contextlib
import difflib
import errno
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

DISK_FULL = (errno.ENOSPC, errno.EDQUOT)


class Failure(Exception):
    """Something was started and did not succeed."""

    code = 1


class UsageError(Failure):
    """Bad flags, settings, checkout or inputs. The message gives the cause, then the fix."""

    code = 2


class Stopped(BaseException):
    """A signal asked the command to end."""

    def __init__(self, signal_number: int) -> None:
        super().__init__(signal_number)
        self.code = 128 + signal_number


def refuse(problems: Iterable[str]) -> None:
    """Raise one error that holds every problem, if there is any."""
    distinct = list(dict.fromkeys(problems))
    if distinct:
        shown = distinct[:20]
        if len(distinct) > len(shown):
            shown.append(f"... and {len(distinct) - len(shown)} more.")
        raise UsageError("\n".join(shown))


@contextlib.contextmanager
def noting(problems: list[str]) -> Iterator[None]:
    """A UsageError ends this block alone, and is added to `problems` for `refuse`."""
    try:
        yield
    except UsageError as error:
        problems.append(str(error))


def first_few(names: Sequence[str], shown: int) -> str:
    more = f" and {len(names) - shown} more" if len(names) > shown else ""
    return ", ".join(names[:shown]) + more


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that names the nearest known word, or else all of them."""
    names = sorted(known)
    close = difflib.get_close_matches(word[:100].lower(), names, n=1)
    return f"Did you mean {close[0]}?" if close else f"Choose from: {', '.join(names)}."


@contextlib.contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """A disk that fills up in this block is that of `path`: a failed write names no file."""
    try:
        yield
    except OSError as error:
        first = _first_of(error)
        if first.errno not in DISK_FULL:
            raise
        raise OSError(first.errno, first.strerror, str(path)) from error
    except Failure as error:  # A tool that we ran, such as git, said so in the system's words.
        for number in DISK_FULL:
            if os.strerror(number) in str(error):
                raise OSError(number, os.strerror(number), str(path)) from error
        raise


def describe_error(error: Failure | OSError) -> str:
    """The cause and the fix, in words for the user."""
    if isinstance(error, Failure):
        return str(error)
    error = _first_of(error)
    if error.errno in DISK_FULL:
        # A copy names its source first, and it is the target's disk that is full.
        target = error.filename2 or error.filename
        disk = f"The disk at {_mount_point(str(target))}" if target else "A disk"
        return (
            f"{disk} is full: {error.strerror}.\n"
            "Free some space, run `ucxx-build clean`, or move --cache-dir or --output."
        )
    where = f"{error.filename}: " if error.filename else ""
    fix = ""
    if error.errno in (errno.EACCES, errno.EROFS):
        fix = "\nCheck who owns it, or choose another place."
    return f"{where}{error.strerror or error}.{fix}"


def _first_of(error: OSError) -> OSError:
    """shutil.copytree goes on after an error, and then raises one with the text of them all."""
    if isinstance(error, shutil.Error) and isinstance(error.args[0], list):
        _, target, text = error.args[0][0]
        if found := re.match(r"\[Errno (\d+)\]", text):
            return OSError(int(found[1]), os.strerror(int(found[1])), target)
        return OSError(text)
    return error


def _mount_point(name: str) -> Path:
    path = Path(os.path.realpath(name))
    return next(folder for folder in (path, *path.parents) if os.path.ismount(folder))
