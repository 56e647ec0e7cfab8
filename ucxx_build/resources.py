"""Where the data folders are: inside the package when installed, else beside it."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent


def data(name: str) -> Path:
    """The path of `phases`, `shims`, `dockers`, `sample` or `requirements.txt`."""
    installed = PACKAGE / "data"
    return (installed if installed.is_dir() else PACKAGE.parent) / name
