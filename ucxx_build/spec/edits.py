"""The changes made to a job's private copy, never to the user's checkout."""

import codecs
import json
import re
from collections.abc import Callable, Mapping
from pathlib import PurePosixPath

from ucxx_build.base.masking import to_bytes
from ucxx_build.settings.tables import Network
from ucxx_build.source.tree import LINK, PLAIN, SourceFile, SourceTree

HEADER = "python/ucxx/ucxx/examples/python_future_task.h"
DEPENDENCIES = "dependencies.yaml"
SCRIPTS = r"ci/[^/]+\.sh"
RECIPES = r"conda/recipes/[^/]+/recipe\.yaml"
CHANNEL_LIST = rb"(?m)^channels:[^\n]*\n((?:[ \t]*[-#][^\n]*\n)*)"
_INCLUDES_UNISTD = re.compile(r"(?m)^[ \t]*#[ \t]*include[ \t]*<unistd\.h>")
# How UCXX's test scripts start what is not a test: by a function, a script or a module.
_EXAMPLE_OR_BENCHMARK = rb"""(?mx) (?<!\\\n) ^[ \t]* (?=
        run_\w*(benchmark|example)\w* ([ \t]+[^(\s] | [ \t]*$)
      | run_\w*retry [ \t] .* (benchmark|example)
      | (\./)?ci/\w*(benchmark|example)\w*\.sh
      | python [ \t] .* -m [ ] ucxx\.(benchmarks|examples)\.
    )"""


Replacement = bytes | Callable[[re.Match[bytes]], bytes]


class Copy:
    """The files of a job, and the names of the shims that changed them."""

    def __init__(self, files: SourceTree) -> None:
        self.files = dict(files)
        self.acted: list[str] = []

    def edit(self, shim: str, name: str, change: Callable[[bytes], bytes]) -> None:
        file = self.files.get(name)
        if file and file.mode != LINK and (content := change(file.read())) != file.read():
            self.files[name] = SourceFile.of(file.mode, content)
            self.acted.append(shim)

    def replace(self, shim: str, names: str, old: bytes, new: Replacement, count: int = 0) -> None:
        """re.sub in each file whose name matches `names`."""
        for name in self.named(names):
            self.edit(shim, name, lambda text: re.sub(old, new, text, count=count))

    def add_unistd(self) -> None:
        """The header calls ::usleep, which gcc 14's headers no longer bring along."""

        def add(old: bytes) -> bytes:
            # After the pragma, and in place of an empty line, so that line numbers hold.
            include = b"#include <unistd.h>\n"
            after = re.sub(rb"(?m)^(#pragma once\r?\n)(\r?\n)?", rb"\1" + include, old, count=1)
            choices = (old, after, include + old.removeprefix(codecs.BOM_UTF8))
            return next(c for c in choices if includes_unistd(c.decode(errors="replace")))

        self.edit("unistd.h", HEADER, add)

    def replace_indexes(self, network: Network, channels: list[str]) -> None:
        """dependencies.yaml names the nightly channel and index itself."""
        if network.conda_channels:
            listed = "".join(f"  - {json.dumps(name)}\n" for name in [*channels, "nodefaults"])
            block = to_bytes(f"channels:\n{listed}")
            self.replace("conda-channels", DEPENDENCIES, CHANNEL_LIST, lambda _: block)
        if network.pip_indexes:
            # pip gets the indexes from its variables. The line must stay, or its list may be empty.
            index = rb"--(extra-)?index-url[= ][^\s'\"]+"
            self.replace("pip-indexes", DEPENDENCIES, index, b"--prefer-binary")

    def named(self, pattern: str) -> list[str]:
        return [name for name in self.files if re.fullmatch(pattern, name)]

    def leave_out_examples_and_benchmarks(self) -> None:
        """Their commands become arguments of `:`, so that blocks and line numbers hold."""

        self.replace("tests-only", r"ci/(run|test)_[^/]+\.sh", _EXAMPLE_OR_BENCHMARK, rb"\g<0>: ")

    def move_conda(self, root: str) -> None:
        self.replace("conda-root", SCRIPTS, b"/opt/conda/", lambda _: to_bytes(f"{root}/"))

    def preload_cmake(self, shim: str, entries: Mapping[str, str], *, force: bool = True) -> None:
        """CMake reads PreLoad.cmake before a project's first line, however it was started."""
        lines = "".join(
            f'set("{name}" {_bracketed(value)} CACHE STRING ""{" FORCE" if force else ""})\n'
            for name, value in entries.items()
        )
        for preload in self.preload_files() if entries else []:
            self.append(shim, preload, lines)

    def preload_files(self) -> list[str]:
        """The name of one for each CMake project."""
        return [
            str(PurePosixPath(name).with_name("PreLoad.cmake"))
            for name in self.named(r"(.*/)?CMakeLists\.txt")
            if re.search(r"(?im)^\s*project\s*\(", self.files[name].text())
        ]

    def append(self, shim: str, name: str, lines: str) -> None:
        self.files.setdefault(name, SourceFile.of(PLAIN, b""))
        self.edit(shim, name, lambda text: text + to_bytes(f"\n{lines}"))

    def cmake_calls(self, function: str) -> bool:
        lists = (file for name, file in self.files.items() if name.endswith("CMakeLists.txt"))
        return any(function in file.text() for file in lists)


def includes_unistd(text: str) -> bool:
    return bool(_INCLUDES_UNISTD.search(re.sub(r"(?s)/\*.*?\*/", "", text)))


def _bracketed(value: str) -> str:
    """A CMake bracket argument, in which no character is special."""
    level = "="
    while f"]{level}" in value:
        level += "="
    return f"[{level}[{value}]{level}]"
