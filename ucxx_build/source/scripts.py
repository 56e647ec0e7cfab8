"""What a checkout's scripts call. This is read from them, never inferred from a version."""

import re
from dataclasses import dataclass

from ucxx_build.source.tree import SourceTree

# Tools that must come with the image: no shim stands in for them.
TOOLS = ("rattler-build", "conda", "python", "twine", "pydistcheck")
NO_GPU_MARK = "# ucxx-build: needs no GPU"

_COMMAND_START = r"(?:^|[;|&(]|\b(?:source|then|do|if|exec)\s|^\s*\.\s|\w=\S*\s)\s*"
_CALL = re.compile(_COMMAND_START + rf"(rapids-[a-z-]+|{'|'.join(TOOLS)})(?=[\s);]|$)", re.M)


@dataclass(frozen=True)
class Calls:
    scripts: tuple[str, ...]
    helpers: frozenset[str]  # The rapids-* commands.
    tools: frozenset[str]
    temp_files: frozenset[str]  # Fixed names under /tmp, on which two jobs would collide.


def calls_of(files: SourceTree, script: str) -> Calls:
    """What `script` calls, itself or through the other scripts of its folder."""
    folder = script.rpartition("/")[0]
    scripts, text = [script], ""
    for name in scripts:
        code = re.sub(r"(?m)(^|\s)#.*$", "", files[name].text())
        text += code + "\n"
        for called in re.findall(r"[\w-]+\.sh\b", code):
            if f"{folder}/{called}" in files and f"{folder}/{called}" not in scripts:
                scripts.append(f"{folder}/{called}")
    commands = set(_CALL.findall(re.sub(r"(rapids-telemetry-record) +\S+", r"\1;", text)))
    # A script that probes for a tool, or installs it, does not need the image to have it.
    commands -= {t for t in TOOLS if re.search(rf"(command -v|which|\binstall\b.*) {t}\b", text)}
    if "rapids-mamba-retry" in commands:
        commands.add("conda")
    return Calls(
        scripts=tuple(scripts),
        helpers=frozenset(commands - set(TOOLS)),
        tools=frozenset(commands & set(TOOLS)),
        temp_files=frozenset(re.findall(r"(?<![\w}/-])/tmp/[\w.-]++(?!/)", text)),
    )
