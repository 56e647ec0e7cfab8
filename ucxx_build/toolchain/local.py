"""The locked toolchain on this machine, for the local runner."""

import hashlib
import os
import stat
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ucxx_build.base import files, machine
from ucxx_build.base.console import say
from ucxx_build.settings.declared import MachineSettings
from ucxx_build.toolchain import environments, install, locks
from ucxx_build.toolchain.install import Installation


@dataclass(frozen=True, kw_only=True)
class Toolchain:
    roots: tuple[Path, ...]
    conda_root: Path
    path: tuple[Path, ...]
    cc: Path
    cxx: Path


def identity(py: str | None, arch: str) -> str:
    """A hash of everything that `ensure` would install. Installs nothing."""
    python = [_python_identity(py, arch)] if py else []
    return locks.digest(_tools_identity(arch), *python)


def ensure(settings: MachineSettings, py: str | None) -> Toolchain:
    """The toolchain, with Python `py` for wheels if given. Installs what is missing or changed."""
    arch = machine.arch()
    home = settings.work_root / "toolchains"
    tools = home / f"tools-{_tools_identity(arch)[:12]}"
    roots: tuple[Path, ...] = (tools,)
    if py:
        python = home / f"python{py}-{_python_identity(py, arch)[:12]}"
        _keep(python, arch, lambda tree: environments.wheel_python(settings, py, tree))
        roots = (python, tools)
    _keep(tools, arch, lambda tree: _install_tools(settings, tree))
    return Toolchain(
        roots=roots,
        conda_root=tools,
        path=tuple(root / "bin" for root in roots),
        cc=tools / "bin" / "gcc",
        cxx=tools / "bin" / "g++",
    )


def _tools_identity(arch: str) -> str:
    return locks.digest(
        environments.REVISION, locks.lock_file("toolchain", arch), locks.pins("conda")
    )


def _python_identity(py: str, arch: str) -> str:
    lock = locks.lock_file(f"python-{py}", arch)
    return locks.digest(environments.REVISION, lock, locks.pins("wheel"))


def _install_tools(settings: MachineSettings, tree: Installation) -> None:
    packages = locks.read(locks.lock_file("toolchain", tree.arch))
    install.conda_packages(settings, packages, tree, "Installing the locked toolchain")
    environments.add_missing_commands(tree)
    environments.make_gcc_plain(tree)
    environments.add_conda_tools(settings, tree)


def _keep(folder: Path, arch: str, make: Callable[[Installation], None]) -> None:
    """Make sure that `folder` holds what `make` installs.

    An environment works only at the path it was installed for, so it cannot be built aside and
    renamed. Its seal is written last instead: without one, the folder is a leftover.
    """
    seal = folder.with_name(f"{folder.name}.seal")
    if _intact(folder, seal):
        return
    with files.locked(folder.with_name(f"{folder.name}.lock")):
        if _intact(folder, seal):
            return
        if seal.exists():
            say(f"{folder} was changed after it was installed; installing it again.")
            seal.unlink()
        files.remove_tree(folder)
        make(Installation(folder=folder, prefix=folder, arch=arch))
        _remove_write_bits(folder)
        files.write_atomic(seal, _fingerprint(folder))


def _intact(folder: Path, seal: Path) -> bool:
    try:
        return seal.read_text() == _fingerprint(folder)
    except OSError:
        return False


def _fingerprint(folder: Path) -> str:
    """Sum up names, sizes, times and modes: root ignores write bits, so changes must be seen."""
    lines = [
        f"{path} {facts.st_mode} {facts.st_size} {facts.st_mtime_ns}"
        for path, facts in _files(str(folder))
    ]
    return hashlib.sha256(os.fsencode("\n".join(sorted(lines)))).hexdigest()


def _files(folder: str) -> Iterator[tuple[str, os.stat_result]]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                yield entry.path, entry.stat(follow_symlinks=False)
            elif entry.name != "__pycache__":  # A job that runs as root adds bytecode.
                yield from _files(entry.path)


def _remove_write_bits(folder: Path) -> None:
    for parent, _, names in os.walk(folder):
        for path in (parent, *(f"{parent}/{name}" for name in names)):
            mode = os.lstat(path).st_mode
            if not stat.S_ISLNK(mode):
                os.chmod(path, mode & ~0o222)
