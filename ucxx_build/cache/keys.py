"""What a job's result depends on, by name, so that "why does it run" is a difference."""

import dataclasses
import functools
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from ucxx_build import __version__
from ucxx_build.base.files import digest_file, digest_value
from ucxx_build.base.masking import SECRET_NAME
from ucxx_build.base.resources import data
from ucxx_build.packages.read import PackageFile
from ucxx_build.plan.model import Job, Plan
from ucxx_build.spec import ucx_prefix
from ucxx_build.spec.environment import Environment
from ucxx_build.spec.trees import digest_tree

Inputs = Mapping[str, tuple[PackageFile, ...]]  # By the phase that made them.


@dataclass(frozen=True)
class Key:
    """Digests under names that read well before "changed". None holds a path or a time."""

    parts: Mapping[str, str]
    inputs: Mapping[str, str]
    files: Mapping[str, str]
    source_digest: str

    @property
    def digest(self) -> str:
        return digest_value([self.parts, self.inputs, self.source_digest])


def digest_packages(files: Iterable[PackageFile]) -> str:
    return digest_value({file.relative: file.sha256 for file in files})


class Keys:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self._of_phase = functools.cache(self._phase_parts)

    def key(self, job: Job, environment: Environment, inputs: Inputs) -> Key:
        phase, files, source_digest = self._of_phase(job.phase.name)
        passed = {n: os.environ[n] for n in self.plan.settings.pass_env if n in os.environ}
        variables = {n: v for n, v in passed.items() if not SECRET_NAME.search(n)} | dict(job.env)
        parts = {
            **self._shared,
            **environment.identity,
            "the phase's definition": phase,
            "architecture": job.slice.arch,
            "CUDA": job.slice.cuda,
            "Python": job.slice.py,
            **{f"variable {name}": digest_value(value) for name, value in variables.items()},
        }
        consumed = {name: digest_packages(found) for name, found in inputs.items()}
        return Key(parts, consumed, files, source_digest)

    def _phase_parts(self, name: str) -> tuple[str, dict[str, str], str]:
        phase, checkout = self.plan.phases[name], self.plan.checkout
        files = {path: file.digest for path, file in checkout.seen_by(phase).items()}
        return digest_value(dataclasses.asdict(phase)), files, checkout.digest_for(phase)

    @functools.cached_property
    def _shared(self) -> dict[str, str]:
        settings, checkout = self.plan.settings, self.plan.checkout
        network = settings.network
        shims = (p for p in data("shims").rglob("*") if p.is_file() and p.suffix != ".pyc")

        def content(place: str | Path) -> str:
            local = str(place).startswith("/")
            return digest_tree(Path(place), settings.cache_dir) if local else str(place)

        mounts = [(m.target, m.writable or content(m.source)) for m in settings.mounts]
        values = {
            "ucxx-build": __version__,
            "shims": sorted((path.name, digest_file(path)) for path in shims),
            "head commit": checkout.commit,
            "version": [checkout.version, checkout.tag, bool(settings.package_version)],
            "patches": checkout.patches,
            "setting release": settings.release,
            "setting sccache": settings.sccache,
            "setting cmake": settings.cmake,
            "conda channels": [*map(content, network.conda_channels), network.conda_mirror],
            "pip indexes": [network.pip_indexes, [*map(content, network.pip_find_links)]],
            "mounted files": [(str(target), digest) for target, digest in mounts],
            "UCX prefix": settings.ucx_prefix and ucx_prefix.digest(settings.ucx_prefix),
        }
        return {name: digest_value(value) for name, value in values.items()}
