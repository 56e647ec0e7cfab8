"""Between an open shell and the checkout: the editor's changes go in, and a patch comes out."""

import contextlib
import json
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from ucxx_build.base import files
from ucxx_build.base.errors import Failure, describe_error
from ucxx_build.base.masking import mask
from ucxx_build.run.workspace import GIVEN
from ucxx_build.source.git import git
from ucxx_build.source.tree import SourceFile, SourceTree
from ucxx_build.spec.job import FileSet

T = TypeVar("T")
POLL_SECONDS = 0.05
NOT_EDITS = "__pycache__/\n.pytest_cache/\n"


@dataclass
class ShellLink:
    """Answers shims/shell/ask-host.sh. An index of git's holds the sources as they were given."""

    folder: Path
    repository: Path  # Where that index is to be.
    restored: SourceTree  # The files that were edited to set the shell up, as they must be after.
    read_again: Callable[[], FileSet]  # What the job would be given now.

    def __post_init__(self) -> None:
        self.given: dict[str, str] = files.read_json_or_empty(self.folder / GIVEN)
        self.ready = False

    @contextlib.contextmanager
    def answering(self) -> Iterator[None]:
        done = threading.Event()
        request = self.folder / "state/request"

        def serve() -> None:
            while not done.wait(POLL_SECONDS):
                with contextlib.suppress(FileNotFoundError):
                    asked = request.read_text().strip()
                    request.unlink()
                    code, text = self._answer(asked)
                    files.write_atomic(request.with_name("answer"), f"{code}\n{mask(text)}")

        thread = threading.Thread(target=serve)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()

    def patch(self) -> bytes:
        """What was edited inside. It is empty if the shell never came to its prompt."""
        if not self.ready:
            return b""
        self._git("add", "--intent-to-add", ".")
        patch = self._git("diff", "--binary")
        return os.fsencode(patch and f"{patch}\n")

    def _answer(self, asked: str) -> tuple[int, str]:
        try:
            return self._sync() if asked == "sync" else self._start()
        except (Failure, OSError) as error:
            return 1, f"{describe_error(error)}\n"

    def _start(self) -> tuple[int, str]:
        for name, file in _sources(self.restored).items():
            self._write(name, file)
            self.given[f"src/{name}"] = file.digest
        self.repository.mkdir(parents=True, exist_ok=True)
        git(self.repository, "init", "--quiet", "--bare", "--template=")
        files.write_atomic(self.repository / "info/exclude", NOT_EDITS)
        self._git("add", "--all")
        self._remember(_sources(self.given))  # A tracked file may match a line of .gitignore.
        self.ready = True
        return 0, ""

    def _sync(self) -> tuple[int, str]:
        given, now = _sources(self.given), _sources(self.read_again().files)
        changed = [
            name
            for name in sorted({*given, *now})
            if given.get(name) != (now[name].digest if name in now else None)
        ]
        self._git("add", "--intent-to-add", ".")
        edited_here = self._git("diff", "--name-only", "--no-renames", "-z").split("\0")
        both = [n for n in changed if n in edited_here and not self._holds(n, now.get(n))]
        if both:
            return 1, (
                f"Edited both here and in the checkout: {', '.join(both)}.\n"
                "Nothing was brought in. Undo one of the two, or leave and get yours as a patch.\n"
            )
        for name in changed:
            self._write(name, now.get(name))
        self._remember(changed)
        self.given = {f"src/{name}": file.digest for name, file in now.items()}
        files.write_atomic(self.folder / GIVEN, json.dumps(self.given))
        return 0, "".join(f"from the checkout: {name}\n" for name in changed)

    def _path(self, name: str) -> Path:
        """A link that the job made must not lead us out of its folder."""
        path = self.folder / "src" / name
        if not path.parent.resolve().is_relative_to(self.folder.resolve()):
            raise Failure(f"{path.parent} is a link to outside the job's folder.")
        return path

    def _holds(self, name: str, file: SourceFile | None) -> bool:
        path = self._path(name)
        return files.holds(path, file.sha256) if file else not os.path.lexists(path)

    def _write(self, name: str, file: SourceFile | None) -> None:
        self._path(name).unlink(missing_ok=True)
        if file:
            file.write(self._path(name))

    def _remember(self, names: Iterable[str]) -> None:
        listed = b"".join(os.fsencode(name) + b"\0" for name in names)
        self._git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=listed)

    def _git(self, *words: str, stdin: bytes = b"") -> str:
        """Without the user's settings, which could change a patch's form."""
        top = self._path("any").parent.resolve()
        env = {"GIT_DIR": str(self.repository), "GIT_WORK_TREE": str(top)}
        env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        return git(top, *words, stdin=stdin, env=env)


def _sources(by_path: Mapping[str, T]) -> dict[str, T]:
    return {name[4:]: value for name, value in by_path.items() if name.startswith("src/")}
