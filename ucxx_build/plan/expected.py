"""All that the packages of a phase are held to, whether they were built or supplied."""

from ucxx_build.packages.check import Expectation
from ucxx_build.plan.model import Slice
from ucxx_build.settings.phases import Phase, all_phases
from ucxx_build.source.checkout import Checkout


def expected_of(checkout: Checkout, phase: Phase, where: Slice) -> Expectation:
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
