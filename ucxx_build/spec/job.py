"""One description of all that a job is given. Work folder and cache key both come from it."""

import dataclasses
import functools
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ucxx_build.base.files import digest_value
from ucxx_build.base.masking import to_bytes, without_credentials
from ucxx_build.base.resources import data, files_under
from ucxx_build.plan.model import Inputs, Job, Plan
from ucxx_build.settings.declared import JobSettings
from ucxx_build.settings.phases import UCX, Phase
from ucxx_build.settings.tables import Mount
from ucxx_build.source.tree import EXECUTABLE, PLAIN, SourceFile, SourceTree
from ucxx_build.spec import compiling, ucx_headers
from ucxx_build.spec.edits import Copy
from ucxx_build.spec.environment import JobPaths
from ucxx_build.spec.mounts import Offered, read_mount
from ucxx_build.spec.ucx import GivenUcx, read_archive, read_prefix
from ucxx_build.spec.variables import conda_channels, job_variables, ucx_variables

ANYWHERE = JobPaths(root=PurePosixPath("/ucxx-build"))


@dataclass(frozen=True, eq=False)
class FileSet:
    """Files by their path in the job's folder. Jobs of one phase share it, and so its digest."""

    files: SourceTree

    @functools.cached_property
    def digests(self) -> dict[str, str]:
        return {name: file.digest for name, file in self.files.items()}

    @functools.cached_property
    def digest(self) -> str:
        return digest_value(self.digests)

    @functools.cached_property
    def ucx_headers(self) -> set[str]:
        """The headers of UCX that the copy mentions."""
        found: set[str] = set()
        for name, file in self.files.items():
            is_read = isinstance(file.content, bytes) or name.endswith(ucx_headers.C_FILES)
            if name.startswith("src/") and is_read:
                found |= ucx_headers.mentioned(name, file.read())
        return found


@dataclass(frozen=True, kw_only=True)
class JobSpec:
    """A new field is in the cache key without more ado, as long as JSON can hold it."""

    files: FileSet  # The copy after our edits, the shims, and what we put in home/ and state/.
    inputs: Inputs
    variables: Mapping[str, str]
    mounts: tuple[Offered, ...]
    ucx: GivenUcx | None
    head_commit: str
    version_tag: str | None
    command: tuple[str, ...]
    compiled_with: Mapping[str, str]  # The build type and the sanitizer, if flags chose them.

    def readable_headers(self) -> dict[str, str]:
        """The digest of each header of the given UCX that this job can read."""
        named = self.files.ucx_headers.union(*(offered.ucx_headers for offered in self.mounts))
        named |= ucx_headers.mentioned("", to_bytes(" ".join(self.variables.values())))
        for product in self.inputs.values():
            known = ucx_headers.headers_of(product)
            named |= {ucx_headers.EVERY} if known is None else known.keys()
        return ucx_headers.readable(self.ucx, named) if self.ucx else {}


class Describer:
    """Describes the jobs of one run. What lies outside the checkout is read once."""

    def __init__(self, plan: Plan, settings: JobSettings) -> None:
        self.plan = plan
        self.settings = settings
        network = settings.network
        folders = [p for p in (*network.conda_channels, *network.pip_find_links) if p[0] == "/"]
        mounts = (*settings.mounts, *(Mount(source=Path(folder)) for folder in folders))
        self.mounts = tuple(read_mount(mount, settings.cache_dir) for mount in mounts)
        self._prefix = read_prefix(plan.ucx_prefix) if plan.ucx_prefix else None
        self._portable = _portable(settings, folders)
        self._files: dict[object, FileSet] = {}

    def describe(
        self, job: Job, inputs: Inputs, paths: JobPaths = ANYWHERE, cores: int = 1
    ) -> JobSpec:
        """Without `paths`, as it is on any machine: that is the description for the cache key."""
        settings = self._portable if paths is ANYWHERE else self.settings
        checkout, where = self.plan.checkout_of(job.phase), job.slice
        ucx = self._prefix if job.phase.takes_ucx else None
        if UCX in inputs:
            ucx = read_archive(inputs[UCX].files[0].path, inputs[UCX].files[0].sha256)
            inputs = {name: product for name, product in inputs.items() if name != UCX}
        has_ucx = self._has_ucx(job)
        if job.phase.packages and has_ucx == bool(ucx):  # Else its UCX is still to be built.
            for name, product in inputs.items():
                if self.plan.phases[name].takes_ucx and self.plan.phases[name].packages:
                    ucx_headers.require_same_ucx(job, product, ucx)
        alike = (job.phase.name, where.arch, where.cuda_major, paths is ANYWHERE, paths.root)
        if alike not in self._files:
            self._files[alike] = self._job_files(job, settings, paths)
        return JobSpec(
            files=self._files[alike],
            inputs=inputs,
            variables=job_variables(self.plan, job, settings, paths, cores)
            | ucx_variables(self.plan, job, paths, given=has_ucx),
            mounts=self.mounts,
            ucx=ucx,
            head_commit=checkout.commit,
            version_tag=checkout.tag,
            command=settings.ucx.command if job.phase.name == UCX else self._script(job.phase),
            compiled_with=self._compiled_with(job.phase),
        )

    def _compiled_with(self, phase: Phase) -> dict[str, str]:
        return compiling.compiled_with(self.settings) if compiling.compiles(phase) else {}

    def _has_ucx(self, job: Job) -> bool:
        inputs = [*(need.partition(":")[0] for need in job.needs), *(s.phase for s in job.supplied)]
        return UCX in inputs or (job.phase.takes_ucx and self._prefix is not None)

    def _script(self, phase: Phase) -> tuple[str, ...]:
        """`bash script` ignores the options on the script's first line, so they are repeated."""
        options = re.match(
            r"#!.*\bbash +(-[eEux]+)\s", self.plan.checkout.files[phase.script].text()
        )
        return ("bash", *(options.groups() if options else ()), phase.script)

    def _job_files(self, job: Job, settings: JobSettings, paths: JobPaths) -> FileSet:
        copy = self._edited_copy(job, settings, paths)
        fields = {"arch": job.slice.arch, "cuda": job.slice.cuda_major}
        mirror = settings.network.conda_mirror
        written = {
            "home/.gitconfig": ["[safe]", "directory = *"],
            "home/.condarc": [
                *("always_yes: true", "notify_outdated_conda: false", "number_channel_notices: 0"),
                *([f"channel_alias: {json.dumps(mirror)}"] if mirror else []),
            ],
            "state/shims": copy.acted,
            "state/downloads": [
                f"{name.format(**fields)} {need}"
                for need in job.phase.needs
                for name in (need, *self.plan.phases[need].downloads)
            ],
        }
        files = {f"src/{name}": file for name, file in copy.files.items()}
        return FileSet(files | shims() | {name: _lines(lines) for name, lines in written.items()})

    def _edited_copy(self, job: Job, settings: JobSettings, paths: JobPaths) -> Copy:
        phase = job.phase
        copy = Copy(self.plan.checkout_of(phase).seen_by(phase))
        if phase.name == UCX:
            return copy
        copy.add_unistd()
        copy.replace_indexes(settings.network, conda_channels(self.plan.checkout, settings))
        if settings.filter and phase.is_test:
            copy.leave_out_examples_and_benchmarks()
        if paths.conda_root and phase.image == "conda":
            copy.move_conda(paths.conda_root)
        if settings.sccache == "local" and copy.cmake_calls("rapids_cython_init"):
            cython = {"CYTHON": str(paths.root / "job/shims/lib/cython")}
            copy.preload_cmake("cython-cache", cython, force=False)
        if copy.cmake_calls("rapids_cpm_init"):
            downloads = {"CPM_SOURCE_CACHE": str(paths.root / "cache/cpm")}
            copy.preload_cmake("cpm-cache", downloads, force=False)
        if how := self._compiled_with(phase):
            compiling.edit_copy(copy, phase, how)
        copy.preload_cmake("cmake-entries", settings.cmake)
        if self._has_ucx(job) and not self.plan.checkout.knows_no_libucx:
            copy.preload_cmake("cmake-entries", {"ucx_DIR": str(paths.root / "job/shims/cmake")})
        return copy


@functools.cache
def shims() -> dict[str, SourceFile]:
    """Run bits do not survive every way of installing a package, so all get one."""
    found = files_under(data("shims")).items()
    return {f"shims/{name}": SourceFile.of(EXECUTABLE, path.read_bytes()) for name, path in found}


def _portable(settings: JobSettings, folders: list[str]) -> JobSettings:
    """A local folder goes by its place among the mounts, and an address without its credentials."""

    def portable(places: Iterable[str]) -> tuple[str, ...]:
        return tuple(
            f"/{folders.index(p)}" if p in folders else without_credentials(p) for p in places
        )

    network = settings.network
    network = dataclasses.replace(
        network,
        conda_channels=portable(network.conda_channels),
        conda_mirror=network.conda_mirror and without_credentials(network.conda_mirror),
        pip_indexes=portable(network.pip_indexes),
        pip_find_links=portable(network.pip_find_links),
    )
    return dataclasses.replace(settings, network=network)


def _lines(lines: Iterable[str]) -> SourceFile:
    return SourceFile.of(PLAIN, to_bytes("".join(f"{line}\n" for line in lines)))
