"""A job's private folder: its copy of the checkout, its inputs, its shims, HOME and temp."""

import contextlib
import json
import re
import shutil
import threading
from collections.abc import Iterator
from pathlib import Path

from ucxx_build.base import files
from ucxx_build.base.resources import data
from ucxx_build.cache.keys import Inputs
from ucxx_build.packages.channel import write_index
from ucxx_build.plan.model import Job, Plan
from ucxx_build.run.runners.interface import Launch, Slot
from ucxx_build.settings.network import ca_bundle
from ucxx_build.settings.tables import Mount
from ucxx_build.source.git_data import write_git_data
from ucxx_build.spec import ucx_prefix
from ucxx_build.spec.edits import Copy
from ucxx_build.spec.environment import JobPaths
from ucxx_build.spec.variables import conda_channels, job_variables


@contextlib.contextmanager
def lane_for(plan: Plan, job: Job, runner: str) -> Iterator[Path]:
    """A folder for this job alone while the block lasts, and the same one in the next run.

    Compiler caches hit only at an unchanged path. A job shares its lane, and so its downloads,
    with the job that it follows; where that lane is busy it takes another.
    """
    phase, where = job.phase, job.slice
    while phase.needs and not phase.is_test:
        phase = plan.phases[phase.needs[0]]
    name = f"{runner}-{phase.name}-{where.arch}-{where.cuda}-{where.py}"
    with files.first_free(plan.settings.work_root / "lanes" / name) as lane:
        yield lane


def kept_folder(plan: Plan, job: Job, runner: str) -> Path:
    checkout = files.digest_value(plan.checkout.origin)[:12]
    return plan.settings.work_root / "kept" / f"{runner}-{job.file_name}-{checkout}"


class Workspaces:
    """Fills the private folders of one run's jobs."""

    def __init__(self, plan: Plan, scratch: Path) -> None:
        self.plan = plan
        self._git = scratch / "git"
        self._git_lock = threading.Lock()

    def fill(self, job: Job, lane: Path, paths: JobPaths, inputs: Inputs) -> None:
        folder, settings = lane / "job", self.plan.settings
        files.remove_tree(folder)
        for name in ("src", "home", "tmp", "out", "inputs", "state/junit", "../cache"):
            (folder / name).mkdir(parents=True, exist_ok=True)
        copy = self._edited_copy(job, paths)
        for name, file in copy.files.items():
            file.write(folder / "src" / name)
        shutil.copytree(self._git_data() / ".git", folder / "src/.git")
        _write_lines(folder / "state/shims", copy.acted)
        _write_lines(folder / "home/.gitconfig", ["[safe]", "directory = *"])
        _write_lines(folder / "home/.condarc", _condarc(self.plan))
        self._stage_inputs(job, folder, inputs)
        self.refresh_shims(lane)
        if bundle := ca_bundle(settings.network):
            shutil.copyfile(bundle, folder / "state/ca.pem")
        if settings.ucx_prefix:
            ucx_prefix.copy(settings.ucx_prefix, folder / "ucx")
            _write_lines(folder / "state/ucx-version", [ucx_prefix.version(settings.ucx_prefix)])

    def refresh_shims(self, lane: Path) -> None:
        """Run bits do not survive every way of installing a package."""
        source, target = data("shims"), lane / "job/shims"
        files.remove_tree(target)
        for path in source.rglob("*"):
            if path.is_file() and path.suffix != ".pyc":
                copy = target / path.relative_to(source)
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(path.read_bytes())
                copy.chmod(0o755)

    def describe(
        self, job: Job, lane: Path, paths: JobPaths, slot: Slot, command: tuple[str, ...] = ()
    ) -> Launch:
        settings = self.plan.settings
        network = settings.network
        folders = [p for p in (*network.conda_channels, *network.pip_find_links) if p[0] == "/"]
        entry = ("bash", str(paths.root / "job/shims/run-job.sh"))
        return Launch(
            job=job,
            lane=lane,
            command=entry + (command or self._script(job)),
            env=job_variables(self.plan, job, paths, slot.cores),
            mounts=(*settings.mounts, *(Mount(source=Path(folder)) for folder in folders)),
            network=network.test_container if job.phase.is_test else network.container,
            memory=settings.memory,
            in_background=slot.in_background,
            timeout=job.timeout,
        )

    def _script(self, job: Job) -> tuple[str, ...]:
        """`bash script` ignores the options on the script's first line, so they are repeated."""
        text = self.plan.checkout.files[job.phase.script].text()
        options = re.match(r"#!.*\bbash +(-[eEux]+)\s", text)
        return ("bash", *(options.groups() if options else ()), job.phase.script)

    def _edited_copy(self, job: Job, paths: JobPaths) -> Copy:
        settings = self.plan.settings
        copy = Copy(self.plan.checkout.seen_by(job.phase))
        copy.add_unistd()
        copy.replace_indexes(settings, conda_channels(self.plan))
        if paths.conda_root and job.phase.image == "conda":
            copy.move_conda(paths.conda_root)
        if settings.sccache == "local" and copy.cmake_calls("rapids_cython_init"):
            cython = {"CYTHON": str(paths.root / "job/shims/lib/cython")}
            copy.preload_cmake("cython-cache", cython, force=False)
        if copy.cmake_calls("rapids_cpm_init"):
            downloads = {"CPM_SOURCE_CACHE": str(paths.root / "cache/cpm")}
            copy.preload_cmake("cpm-cache", downloads, force=False)
        copy.preload_cmake("cmake-entries", settings.cmake)
        if settings.ucx_prefix:
            copy.preload_cmake("cmake-entries", {"ucx_DIR": str(paths.root / "job/shims/cmake")})
        return copy

    def _git_data(self) -> Path:
        with self._git_lock:
            if not self._git.exists():
                partial = files.partial_name(self._git.parent)
                write_git_data(self.plan.checkout, partial)
                partial.rename(self._git)
        return self._git

    def _stage_inputs(self, job: Job, folder: Path, inputs: Inputs) -> None:
        """Read-only copies of exactly the checked files, and the names they can be asked for by."""
        routes = []
        for name, found in inputs.items():
            phase, target = self.plan.phases[name], folder / "inputs" / name
            for file in found:
                files.copy_verified(file.path, target / file.relative, file.sha256)
            if phase.image == "conda":
                write_index(target, job.slice.arch)
            fields = {"arch": job.slice.arch, "cuda": job.slice.cuda_major}
            routes += [f"{download.format(**fields)} {name}" for download in phase.downloads]
        for path in (folder / "inputs").rglob("*"):
            path.chmod(0o555 if path.is_dir() else 0o444)
        _write_lines(folder / "state/downloads", routes)


def _condarc(plan: Plan) -> list[str]:
    network = plan.settings.network
    lines = ["always_yes: true", "notify_outdated_conda: false", "number_channel_notices: 0"]
    if network.conda_mirror:
        lines.append(f"channel_alias: {json.dumps(network.conda_mirror)}")
    return lines


def _write_lines(path: Path, lines: list[str]) -> None:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
