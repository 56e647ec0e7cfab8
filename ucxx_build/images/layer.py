"""What a derived image adds under /opt/ucxx-build: gdb, a Python, and ucxx-build itself."""

import io
import shutil
import tempfile
from pathlib import Path

from ucxx_build import __version__
from ucxx_build.images import archives, environments, install, locks
from ucxx_build.images.archives import Workshop
from ucxx_build.images.pins import pip_packages
from ucxx_build.resources import PACKAGE, data

PREFIX = "/opt/ucxx-build"

_DATA = ("dockers", "phases", "sample", "shims")
_MODULES = ("conda_package_streaming.package_streaming", "dunamai", "invoke", "rich.live", "yaml")
# Nothing is compiled against this Python, and nothing is installed into it later.
_UNUSED = (
    "include",
    "lib/*/ensurepip",
    "lib/*/site-packages/pip",
    "lib/*/site-packages/setuptools",
)
# -I keeps a job's PYTHONPATH and user packages, which are meant for another Python, away.
_LAUNCHER = f'#!/bin/sh\nexec {PREFIX}/bin/python -I -m ucxx_build "$@"\n'


def identity(arch: str) -> str:
    return locks.digest(environments.REVISION, locks.lock_file("layer", arch))


def versions(arch: str) -> dict[str, str]:
    packages = locks.read(locks.lock_file("layer", arch))
    return {p.name: p.version for p in packages if p.name in ("gdb", "python")}


def tools(shop: Workshop) -> Path:
    """gdb and Python, with the packages that ucxx-build imports."""

    def fill(folder: Path) -> None:
        tree = shop.tree(folder, PREFIX)
        packages = locks.read(locks.lock_file("layer", shop.arch))
        install.conda_packages(shop.settings, packages, tree, "Installing gdb and a Python")
        pip_packages(shop.settings, data("requirements.txt"), tree)
        install.compile_python(tree, *_MODULES)
        install.prune(tree, _UNUSED)

    return shop.layer("tools", locks.digest(identity(shop.arch), data("requirements.txt")), fill)


def code_version() -> str:
    """Names the running ucxx-build exactly, and alike in a checkout and when installed."""
    parts = (part for pair in _own_files().items() for part in pair)
    return f"{__version__}+{locks.digest(*parts)[:12]}"


def code(arch: str) -> bytes:
    """The running ucxx-build, laid out as its wheel would install it."""
    py = ".".join(versions(arch)["python"].split(".")[:2])
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        for name, source in _own_files().items():
            target = root / f"lib/python{py}/site-packages/ucxx_build" / name
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, target)
        (root / "bin").mkdir()
        install.write_script(root / "bin/ucxx-build", _LAUNCHER)
        archive = io.BytesIO()
        archives.pack(root, archive)
    return archive.getvalue()


def _own_files() -> dict[str, Path]:
    found = {"data/requirements.txt": data("requirements.txt")}
    for place, folder in {"": PACKAGE, **{f"data/{name}/": data(name) for name in _DATA}}.items():
        for path in folder.rglob("*"):
            relative = path.relative_to(folder)
            if path.is_file() and "__pycache__" not in relative.parts:
                found[f"{place}{relative}"] = path
    return dict(sorted(found.items()))
