"""What a checkout's scripts call. This is read from them, never inferred from a version."""

import functools
import posixpath
import re
from dataclasses import dataclass, replace

from ucxx_build.source.tree import SourceTree

# Tools that must come with the image: no shim stands in for them.
TOOLS = ("rattler-build", "conda", "python", "twine", "pydistcheck", "abi3audit")
NO_GPU_MARK = "# ucxx-build: needs no GPU"

_COMMAND_START = r"(?:^|[;|&(`]|\b(?:source|then|do|if|exec)\s|^\s*\.\s|\w=\S*\s)\s*"
_CALL = re.compile(_COMMAND_START + rf"(rapids-[a-z-]+|{'|'.join(TOOLS)})(?=[\s);`]|$)", re.M)
_IN_CODE = re.compile(
    r"""(?P<comment>(?<![^\s;])\#[^\n]*)
      | (?P<text>\$'(?:\\.|[^'\\])*' | '[^']*')
      | (?<!<)<<-?[ \t]*['"\\]?(?P<end>[A-Za-z_]\w*)['"]?(?P<rest>[^\n]*)
        \n(?:.*?\n)??\t*(?P=end)$
      | \\. | \w+ | .""",
    re.X | re.S | re.M,
)
_IN_QUOTES = re.compile(r"""\$\( | " | (?P<text>(?:\\. | \$(?!\() | [^"\\$])+) | .""", re.X | re.S)
_PLAIN_WORD = re.compile(r"[\w./${}=-]*")


@dataclass(frozen=True)
class Calls:
    scripts: tuple[str, ...]
    helpers: frozenset[str]  # The rapids-* commands.
    tools: frozenset[str]
    temp_files: frozenset[str]  # Fixed names under /tmp, on which two jobs would collide.
    recipes: tuple[str, ...]  # The recipe.yaml of each conda recipe that is named.
    builds_wheel: bool


def calls_of(files: SourceTree, script: str) -> Calls:
    """What `script` calls, itself or through the other scripts of its folder."""
    scripts = [script] if script in files else []  # A phase may run a command instead.
    for name in scripts:
        for called in _scripts_named(files[name].text()):
            path = posixpath.join(posixpath.dirname(script), called)
            if path in files and path not in scripts:
                scripts.append(path)
    calls = _calls(tuple(scripts), tuple(files[name].text() for name in scripts))
    return replace(calls, recipes=tuple(name for name in calls.recipes if name in files))


@functools.cache
def _scripts_named(text: str) -> list[str]:
    return re.findall(r"[\w-]+\.sh\b", _without_prose(text))


@functools.cache
def _calls(scripts: tuple[str, ...], texts: tuple[str, ...]) -> Calls:
    """With every recipe that is named, whether or not the checkout has it."""
    code = "".join(_without_prose(text) + "\n" for text in texts)
    uncommented = "\n".join(re.sub(r"(?m)(^|\s)#.*$", "", text) for text in texts)
    commands = set(_CALL.findall(re.sub(r"(rapids-telemetry-record) +\S+", r"\1;", code)))
    # A script that probes for a tool, or installs it, does not need the image to have it.
    for tool in commands.intersection(TOOLS):
        if re.search(rf"(command -v|which|\binstall\b.*) {tool}\b", code):
            commands.remove(tool)
    if "rapids-mamba-retry" in commands:
        commands.add("conda")
    recipes = {f"{folder}/recipe.yaml" for folder in re.findall(r"conda/recipes/[\w-]+", code)}
    return Calls(
        scripts=scripts,
        helpers=frozenset(commands - set(TOOLS)),
        tools=frozenset(commands & set(TOOLS)),
        temp_files=frozenset(re.findall(r"(?<![\w}/-])/tmp/[\w.-]++(?!/)", uncommented)),
        recipes=tuple(sorted(recipes)),
        builds_wheel=bool(re.search(r"\bpip(-retry)? +wheel\b", code)),
    )


@functools.cache
def _without_prose(script: str) -> str:
    """A script without its comments, here-documents and quotes.

    Of what was quoted, a single word or path stays, and so does a command in `$(...)`.
    """
    kept: list[str] = []
    nesting: list[str] = []  # The quotes and parentheses that are open.
    position = 0
    while position < len(script):
        quoted = nesting[-1:] == ['"']
        match = (_IN_QUOTES if quoted else _IN_CODE).match(script, position)
        assert match
        position, token = match.end(), match[0]
        if match["text"]:
            text = token if quoted else token.removeprefix("$")[1:-1]
            kept.append(text if _PLAIN_WORD.fullmatch(text) else "_")
        elif token == '"':
            nesting = nesting[:-1] if quoted else [*nesting, token]
        elif match.lastgroup == "rest":
            kept.append(_without_prose(match["rest"]))
        elif match.lastgroup != "comment":
            if token in ("(", "$("):
                nesting.append("(")
            elif token == ")":
                nesting = nesting[:-1]
            kept.append(token)
    return "".join(kept)
