"""Picking a few slices of a large matrix that still cover many pairs of values."""

import itertools
from collections import Counter
from collections.abc import Iterable

from ucxx_build.base.files import digest_value

Cell = tuple[str, ...]  # Values that name their axis: ("x86_64", "cuda12", "py311").
Pair = tuple[str, str]


def pairs(cell: Cell) -> list[Pair]:
    return list(itertools.combinations(cell, 2))


def pick(cells: Iterable[Cell], count: int, seed: int) -> list[Cell]:
    """Start from the cells that rank first, and swap one out only to cover more.

    A cell's rank depends on nothing but itself and the seed, so a new value in the matrix
    leaves the order of the others, and with it most of the pick, as it was.
    """
    ranked = sorted(set(cells), key=lambda cell: digest_value([seed, cell]))
    pairs_of = {cell: pairs(cell) for cell in ranked}
    everything = len({pair for found in pairs_of.values() for pair in found})
    chosen = ranked[:count]
    covered = Counter(pair for cell in chosen for pair in pairs_of[cell])

    def gain(cell: Cell) -> int:
        return sum(not covered[pair] for pair in pairs_of[cell])

    improved = True
    while improved and len(+covered) < everything:
        improved = False
        for position, cell in reversed(list(enumerate(chosen))):
            covered.subtract(pairs_of[cell])
            if gain(cell) < len(pairs_of[cell]):
                best = max(ranked, key=gain)
                if gain(best) > gain(cell):
                    chosen[position], improved = best, True
            covered.update(pairs_of[chosen[position]])
    return sorted(set(chosen))


def uncovered(cells: Iterable[Cell], chosen: Iterable[Cell]) -> list[Pair]:
    every = {pair for cell in cells for pair in pairs(cell)}
    return sorted(every.difference(*map(pairs, chosen)))
