"""Where the data folders are: inside the package when installed, else beside it."""

import os
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).resolve().parents[1]


def data(name: str) -> Path:
    """The path of `phases`, `shims`, `dockers`, `sample` or `requirements.txt`."""
    installed = PACKAGE / "data"
    return (installed if installed.is_dir() else PACKAGE.parent) / name


def frozen(table: dict[str, Any]) -> dict[str, Any]:
    """A table of a data file with its lists as tuples, fit for a frozen dataclass."""
    return {key: tuple(value) if isinstance(value, list) else value for key, value in table.items()}


def files_under(folder: Path) -> dict[str, Path]:
    """By their names inside it, in order, less bytecode."""
    found = []
    for parent, folders, names in os.walk(folder):
        if "__pycache__" in folders:
            folders.remove("__pycache__")
        inside = os.path.relpath(parent, folder)
        found += [os.path.normpath(f"{inside}/{name}") for name in names]
    return {name: folder / name for name in sorted(found) if (folder / name).is_file()}
