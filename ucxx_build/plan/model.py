"""A Plan: the frozen value that `plan`, `build` and `pipeline` all read."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from ucxx_build.base.files import digest_value
from ucxx_build.packages.check import Expectation
from ucxx_build.packages.manifest import Manifest
from ucxx_build.packages.model import PackageFile
from ucxx_build.plan.options import JobOptions
from ucxx_build.plan.pins import Pins
from ucxx_build.plan.releases import Release
from ucxx_build.settings.phases import Phase, all_phases
from ucxx_build.settings.tables import AXES, KnownFailure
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

    def varied(self, phase: Phase) -> tuple[str, ...]:
        """The values that the phase depends on."""
        return tuple(getattr(self, axis) for axis in AXES if axis in phase.varies)

    def packages(self, phases: Iterable[Phase]) -> tuple[str, ...]:
        """The names of what these phases make for this slice."""
        names = (name for phase in phases for name in phase.packages)
        return tuple(name.format(arch=self.arch, cuda=self.cuda_major) for name in names)


@dataclass(frozen=True)
class Product:
    """The checked output of a job: of this run, from the cache, or brought along by the caller."""

    phase: str
    files: tuple[PackageFile, ...]
    manifest: Manifest | None = None
    packed_from: Path | None = None  # The installation that a setting named in place of --inputs.


Inputs = Mapping[str, Product]  # By the phase that made them.


@dataclass(frozen=True, kw_only=True)
class Job:
    phase: Phase
    slice: Slice
    checkout: Checkout  # Whose copy it runs in.
    options: JobOptions
    needs: tuple[str, ...]  # Ids of jobs in the same plan.
    supplied: tuple[Product, ...]
    asked_for: bool  # False: it is here because another job needs it.
    timeout: int
    known_failures: tuple[KnownFailure, ...]  # Those whose `job` matches.
    pins: Pins | None = None
    must_run: bool = False  # An experiment asks what it does now, not what it once did.

    @property
    def known_failure(self) -> str | None:
        return self.known_failures[0].reason if self.known_failures else None

    @property
    def lacks_its_gpu(self) -> bool:
        """Whether it runs a suite for GPUs on a CPU slice, less the cases that need one."""
        return self.phase.needs_gpu and not self.slice.gpu

    @property
    def is_partial(self) -> bool:
        return bool(self.options.filter) or self.lacks_its_gpu

    @property
    def lineage(self) -> str:
        """The same for this job at every commit of a RAPIDS release, on every machine."""
        return digest_value([self.phase.name, self.slice.varied(self.phase), self.checkout.rapids])

    @property
    def takes(self) -> tuple[str, ...]:
        """The phases whose output it is given, from a job or from the caller."""
        built = (need.partition(":")[0] for need in self.needs)
        return (*built, *(product.phase for product in self.supplied))

    @property
    def from_inputs(self) -> tuple[Product, ...]:
        return tuple(product for product in self.supplied if not product.packed_from)

    @property
    def id(self) -> str:
        return job_id(self.phase, self.slice)

    @property
    def file_name(self) -> str:
        return self.id.replace(":", "-")

    @property
    def record_name(self) -> str:
        """Names the records of this checkout's job, and not another clone's."""
        return digest_value([self.checkout.origin, self.id])


@dataclass(frozen=True, kw_only=True)
class Plan:
    checkout: Checkout
    ucx_checkout: Checkout | None  # Of --ucx-source, even if its build is supplied.
    phases: Mapping[str, Phase]  # As this checkout has them.
    release: Release
    jobs: tuple[Job, ...]  # Each after the jobs it needs.
    left_out: Mapping[str, str]  # A phase or job id, and why.
    notes: tuple[str, ...]


def job_id(phase: Phase, where: Slice) -> str:
    return f"{phase.name}:{where.name}"


def expected_of(checkout: Checkout, phase: Phase, where: Slice) -> Expectation:
    """All that the packages of a phase are held to, whether they were built or supplied."""
    # A user's own phase may well pin a released UCXX, so it has no relatives.
    built_in = all_phases().values() if phase.name in all_phases() else ()
    return Expectation(
        names=where.packages([phase]),
        versions=(checkout.version, f"{checkout.version}.post{checkout.stamp}"),
        arch=where.arch,
        cuda=where.cuda_major,
        py=where.py,
        cuda_release=".".join(where.cuda.split(".")[:2]) if "." in where.cuda else None,
        related=where.packages(other for other in built_in if other.output == phase.output),
    )
