"""The slices of each phase, and which slice of one phase feeds which of another."""

import dataclasses
import itertools
import math
from collections import defaultdict

from ucxx_build.base import machine
from ucxx_build.base.errors import UsageError
from ucxx_build.base.limits import JOBS
from ucxx_build.packages.check import python_minor
from ucxx_build.plan.model import Slice, job_id
from ucxx_build.plan.releases import Release, numbers
from ucxx_build.settings.declared import Settings
from ucxx_build.settings.phases import Phase, PhaseSettings
from ucxx_build.settings.tables import AXES

PR_ARCHES = ("x86_64", "aarch64")
PR_GPU_PYTHONS = ("3.12", "3.13")


class Matrix:
    def __init__(self, settings: Settings, release: Release) -> None:
        self.settings = settings
        self.release = release
        self._slices: dict[str, list[Slice]] = {}
        self._by_place: dict[str, dict[tuple[str, str], list[Slice]]] = {}

    def slices(self, phase: Phase) -> list[Slice]:
        """One slice for each combination of what the phase depends on."""
        if phase.name not in self._slices:
            self._slices[phase.name] = self.combinations(phase, phase.varies)
        return self._slices[phase.name]

    def combinations(self, phase: Phase, varies: tuple[str, ...] = AXES) -> list[Slice]:
        arches, cudas, pythons = (self._axis(phase, axis) for axis in AXES)
        if "arch" not in varies:
            arches = ("x86_64",) if "x86_64" in arches else arches[:1]
        if "cuda" not in varies:
            cudas = cudas[:1]
        if "py" not in varies:
            pythons = pythons[:1]
        if math.prod(map(len, (arches, cudas, pythons))) > JOBS:
            raise too_many_jobs()
        cudas = tuple(dict.fromkeys(map(self._whole_cuda, cudas)))
        majors = [cuda.split(".")[0] for cuda in cudas]
        labels = dict(zip(cudas, majors if len(set(majors)) == len(majors) else cudas, strict=True))

        def named(arch: str, cuda: str, py: str) -> Slice:
            name = f"{arch}_cuda{labels[cuda]}_py{py.replace('.', '')}"
            return Slice(arch, cuda, py, name, gpu=phase.is_test and self.settings.gpu)

        found = [named(*values) for values in itertools.product(arches, cudas, pythons)]
        if phase.is_test and self.settings.preset and "x86_64" in arches and not self._given("py"):
            newest = max(cudas, key=numbers)
            found += [
                dataclasses.replace(named("x86_64", newest, py), gpu=True)
                for py in PR_GPU_PYTHONS
                if py not in pythons
            ]
        return found

    def producer(self, need: Phase, consumer: Phase, where: Slice) -> Slice:
        """Jobs pair by architecture and CUDA. An abi3 package also serves later Pythons."""
        if need.name not in self._by_place:
            self._by_place[need.name] = defaultdict(list)
            for one in self.slices(need):
                arch = one.arch if "arch" in need.varies else ""
                for cuda in (one.cuda, one.cuda_major) if "cuda" in need.varies else ("",):
                    self._by_place[need.name][arch, cuda].append(one)
        places = self._by_place[need.name]
        arch = where.arch if "arch" in need.varies else ""
        fitting = places[arch, where.cuda] or places[arch, where.cuda_major] or places[arch, ""]
        if "py" in need.varies:
            fitting = [s for s in fitting if python_minor(s.py) <= python_minor(where.py)]
        if not fitting:
            raise UsageError(
                f"{job_id(consumer, where)} needs {need.name} for {where.arch} and CUDA"
                f" {where.cuda_major}, which the matrix does not build."
                f" Make [phases.{need.name}] and [phases.{consumer.name}] agree."
            )
        return max(fitting, key=lambda s: (python_minor(s.py), numbers(s.cuda)))

    def _given(self, axis: str) -> tuple[str, ...]:
        """From a flag, or from a variable unless the --preset flag outranks it."""
        origins = self.settings.origins
        if origins.get(axis) == "variable" and origins.get("preset") == "flag":
            return ()
        return tuple(getattr(self.settings, axis))

    def _axis(self, phase: Phase, axis: str) -> tuple[str, ...]:
        settings = self.settings
        values = self._given(axis) or getattr(
            settings.phases.get(phase.name, PhaseSettings()), axis
        )
        if not values and settings.origins.get("preset") != "flag":
            values = getattr(settings.matrix, axis)
        if values:
            return tuple(values)
        if axis == "arch":
            return PR_ARCHES if settings.preset else (machine.arch(),)
        if axis == "py":
            return (self.release.default_py,)
        if settings.preset:
            return self.release.pr_cuda(phase.image)
        return self.release.pr_wheel_cuda[:1]

    def _whole_cuda(self, cuda: str) -> str:
        """UCXX's scripts cut the last part off, so all three must be there."""
        if cuda.count(".") == 2:
            return cuda
        known = self.release.cuda
        matches = [version for version in known if version.startswith(f"{cuda}.")]
        if len(matches) != 1:
            raise UsageError(
                f"CUDA {cuda} matches {len(matches)} versions of RAPIDS {self.release.name}.\n"
                f"Give the whole version, such as {' or '.join(matches or known)}."
            )
        return matches[0]


def too_many_jobs() -> UsageError:
    return UsageError(f"The matrix has more than {JOBS} jobs.\nShorten its lists.")
