"""Asking git about a checkout, without writing to it and whoever owns it."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from ucxx_build.base.errors import UsageError

# A hook or a parent git command sets these, and they would point at another repository.
REDIRECTS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR")
CONFIG = {"safe.directory": "*", "core.fsmonitor": "false", "log.showSignature": "false"}


class GitError(UsageError):
    """git ended with an error; the message is its own."""


def environment() -> dict[str, str]:
    env = {name: value for name, value in os.environ.items() if name not in REDIRECTS}
    given = env.get("GIT_CONFIG_COUNT", "")
    first = int(given) if given.isdigit() else 0
    for number, (key, value) in enumerate(CONFIG.items(), first):
        env[f"GIT_CONFIG_KEY_{number}"], env[f"GIT_CONFIG_VALUE_{number}"] = key, value
    if not os.access(env.get("HOME", "/"), os.X_OK):  # git stops at a config it may not read.
        env["HOME"] = "/nonexistent"
    return env | {
        "GIT_CONFIG_COUNT": str(first + len(CONFIG)),
        "GIT_OPTIONAL_LOCKS": "0",
        "GIT_TERMINAL_PROMPT": "0",
        "LC_ALL": "C",
    }


def git(
    folder: Path, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None
) -> str:
    return os.fsdecode(git_bytes(folder, *arguments, stdin=stdin, env=env)).removesuffix("\n")


def git_bytes(
    folder: Path, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None
) -> bytes:
    try:
        done = subprocess.run(
            ["git", "-C", str(folder), *arguments],
            input=stdin,
            capture_output=True,
            env=environment() | dict(env or {}),
            start_new_session=True,  # No terminal: ssh cannot prompt, and Ctrl-C comes to us.
        )
    except FileNotFoundError:
        raise UsageError("git is not on PATH.\nInstall git.") from None
    if done.returncode:
        raise GitError(os.fsdecode(done.stderr).strip().removeprefix("fatal: "))
    return done.stdout


def git_or_none(folder: Path, *arguments: str) -> str | None:
    try:
        return git(folder, *arguments)
    except GitError:
        return None
