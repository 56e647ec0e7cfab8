"""What a derived image adds under /opt/ucxx-build: gdb, a Python, and ucxx-build itself."""

import io
import shutil
import tempfile
from pathlib import Path

from ucxx_build import __version__, files
from ucxx_build.images import archives, environments, install, locks
from ucxx_build.images.archives import Workshop
from ucxx_build.resources import PACKAGE, data

PREFIX = "/opt/ucxx-build"

_DATA = ("dockers", "phases", "sample", "shims")
_MODULES = ("conda_package_streaming.package_streaming", "dunamai", "invoke", "rich.live", "yaml")
# Nothing is compiled against this Python, and nothing is installed into it later.
_UNUSED = ("include", "lib/libtcl*", "lib/libtk*", "lib/tcl*", "lib/tk*", "lib/*/ensurepip")
# -I keeps a job's PYTHONPATH and user packages, which are meant for another Python, away.
_LAUNCHER = f'#!/bin/sh\nexec {PREFIX}/bin/python -I -m ucxx_build "$@"\n'


def identity(arch: str) -> str:
    script = data("dockers") / "finish-image.sh"
    return locks.digest(environments.REVISION, locks.lock_file("layer", arch), script)


def versions(arch: str) -> dict[str, str]:
    packages = locks.read(locks.lock_file("layer", arch))
    return {p.name: p.version for p in packages if p.name in ("gdb", "python")}


def tools(shop: Workshop) -> Path:
    """gdb and Python, with the packages that ucxx-build imports."""

    def fill(folder: Path) -> None:
        tree = shop.tree(folder, PREFIX)
        packages = locks.read(locks.lock_file("layer", shop.arch))
        install.conda_packages(shop.settings, packages, tree, "Installing gdb and a Python")
        install.pip_packages(shop.settings, data("requirements.txt"), tree)
        install.compile_python(tree, *_MODULES)
        unused = [path for pattern in _UNUSED for path in folder.glob(pattern)]
        for path in (*unused, tree.site_packages / "pip", tree.site_packages / "setuptools"):
            files.remove_tree(path)
        (folder / "libexec").mkdir(exist_ok=True)
        shutil.copy(data("dockers") / "finish-image.sh", folder / "libexec")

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
