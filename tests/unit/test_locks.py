"""The shipped locks, and how a stale one is noticed."""

import re
import shutil
from pathlib import Path

import pytest

from ucxx_build.base.errors import Failure, UsageError
from ucxx_build.base.resources import data
from ucxx_build.images import layer
from ucxx_build.toolchain import local, locks, relock, specs

ARCHES = ("x86_64", "aarch64")
PYTHONS = ("3.11", "3.12", "3.13", "3.14")
SHIPPED = sorted(data("dockers").glob("locks/*.yml"))


@pytest.fixture
def dockers(tmp_path: Path) -> Path:
    return Path(shutil.copytree(data("dockers"), tmp_path / "dockers"))


def test_the_shipped_locks_match_their_specs(capfd: pytest.CaptureFixture[str]) -> None:
    relock.check(data("dockers"), ARCHES)
    assert "Every lock matches its spec." in capfd.readouterr().out


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.name)
def test_a_lock_serves_any_mirror_and_is_whole(path: Path) -> None:
    packages = locks.read(path)
    assert "://" not in path.read_text()
    assert all(re.fullmatch(r"[0-9a-f]{64}", package.sha256) for package in packages)
    assert {p.address.split("/")[0] for p in packages} <= {"noarch", path.name.split(".")[-3]}
    needed = {name for p in packages for name, _ in p.depends if not name.startswith("__")}
    assert needed <= {package.name for package in packages}


@pytest.mark.parametrize("name", ["toolchain", "layer", *(f"python-{py}" for py in PYTHONS)])
def test_a_spec_that_gets_pins_asks_for_pip(name: str) -> None:
    """The solver does not add it to Python, as conda does."""
    for wanted in specs.attempts(specs.spec_file(name), "aarch64"):
        assert "pip" in {line.split()[0] for line in wanted}


@pytest.mark.parametrize(
    ("edited", "stale"),
    [
        ("specs/layer.yml", "layer.linux-64"),
        ("specs/virtual-packages.yml", "toolchain.linux-64"),
        ("specs/wheel-tools.in", "wheel-tools.txt"),
        ("locks/wheel-tools.txt", "wheel-tools.txt"),
        ("locks/python-3.12.linux-64.conda-lock.yml", "python-3.12.linux-64"),
        ("specs/python-3.15.yml", "python-3.15.linux-64"),
    ],
)
def test_check_names_a_stale_lock_and_rewrites_nothing(
    dockers: Path, edited: str, stale: str
) -> None:
    with (dockers / edited).open("a") as file:
        file.write("# edited\n")
    before = {path: path.read_bytes() for path in dockers.glob("*/*")}
    with pytest.raises(Failure, match=stale):
        relock.check(dockers, ARCHES)
    assert {path: path.read_bytes() for path in dockers.glob("*/*")} == before


def test_check_only_mentions_a_platform_that_was_never_locked(
    dockers: Path, capfd: pytest.CaptureFixture[str]
) -> None:
    (dockers / "locks" / locks.lock_name("python-3.12", "aarch64")).unlink()
    relock.check(dockers, ARCHES)
    assert "python-3.12.linux-aarch64.conda-lock.yml: not locked" in capfd.readouterr().out


def test_a_closure_holds_what_is_needed_and_no_more() -> None:
    packages = locks.read(locks.lock_file("toolchain", "x86_64"))
    names = {package.name for package in locks.closure(packages, ["gxx"])}
    assert {"gxx", "gcc", "sysroot_linux-64"} <= names
    assert not names & {"conda", "gdb", "python"}


def test_each_python_and_extra_has_an_identity_of_its_own(tmp_path: Path) -> None:
    choices = [(py, ()) for py in (None, *PYTHONS)]
    choices += [("3.11", ("cuda-12",)), ("3.11", ("cuda-13",)), (None, ("rattler-build",))]
    identities = {local.identity(py, "x86_64", tmp_path, extras) for py, extras in choices}
    assert len(identities) == len(choices)


def test_an_unlocked_version_is_refused_with_the_choices(tmp_path: Path) -> None:
    with pytest.raises(UsageError, match=r"no Python 3\.9\.\n.*3\.11, 3\.12, 3\.13, 3\.14"):
        local.identity("3.9", "x86_64", tmp_path)
    with pytest.raises(UsageError, match="no CUDA 11, only 12 and 13"):
        local.identity("3.11", "x86_64", tmp_path, ["cuda-11"])


@pytest.mark.parametrize("arch", ARCHES)
def test_images_can_be_derived_from_shipped_locks_alone(arch: str) -> None:
    assert "python" in layer.versions(arch)


def test_gdb_is_optional_on_aarch64_only() -> None:
    spec = specs.spec_file("toolchain")
    (x86,) = specs.attempts(spec, "x86_64")
    first, second = specs.attempts(spec, "aarch64")
    assert set(first) - set(second) == {"gdb"}
    assert set(x86) ^ set(first) == {"sysroot_linux-64 2.28.*", "sysroot_linux-aarch64 2.28.*"}
