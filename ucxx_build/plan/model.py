"""A Plan: the frozen value that `plan`, `build` and `pipeline` all read."""

from collections.abc import Mapping
from dataclasses import dataclass

from ucxx_build.packages.check import Expectation
from ucxx_build.packages.read import PackageFile
from ucxx_build.plan.releases import Release
from ucxx_build.settings.declared import Settings
from ucxx_build.settings.phases import Phase
from ucxx_build.source.checkout import Checkout


@dataclass(frozen=True)
class Slice:
    arch: str
    cuda: str
    py: str
    name: str
    gpu: bool = False

    @property
    def cuda_major(self) -> str:
        return self.cuda.split(".")[0]


@dataclass(frozen=True)
class Supplied:
    """Checked packages of an earlier phase that the caller brought along."""

    phase: str
    files: tuple[PackageFile, ...]


@dataclass(frozen=True, kw_only=True)
class Job:
    phase: Phase
    slice: Slice
    needs: tuple[str, ...]  # Ids of jobs in the same plan.
    supplied: tuple[Supplied, ...]
    asked_for: bool  # False: it is here because another job needs it.
    timeout: int
    env: Mapping[str, str]
    known_failure: str | None

    @property
    def id(self) -> str:
        return job_id(self.phase, self.slice)

    @property
    def file_name(self) -> str:
        return self.id.replace(":", "-")


@dataclass(frozen=True, kw_only=True)
class Plan:
    settings: Settings
    checkout: Checkout
    phases: Mapping[str, Phase]  # As this checkout has them.
    release: Release
    jobs: tuple[Job, ...]  # Each after the jobs it needs.
    left_out: Mapping[str, str]  # A phase or job id, and why.
    notes: tuple[str, ...]


def job_id(phase: Phase, where: Slice) -> str:
    return f"{phase.name}:{where.name}"


def expectation(checkout: Checkout, phase: Phase, where: Slice) -> Expectation:
    """What the packages of `phase` must be to serve `where`."""
    return Expectation(
        names=tuple(name.format(cuda=where.cuda_major) for name in phase.packages),
        versions=(checkout.version, f"{checkout.version}.post{checkout.stamp}"),
        arch=where.arch,
        cuda=where.cuda_major,
        py=where.py,
    )
