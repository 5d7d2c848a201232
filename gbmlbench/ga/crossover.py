"""Recombine two genomes of one length."""

from typing import Literal, NamedTuple, Protocol

import numpy as np

from gbmlbench.compiled import Floats, Ints, Rng, compiled, part
from gbmlbench.compiled.arrays import equal, swap
from gbmlbench.registry import crossovers
from gbmlbench.settings import Probability


class Crossover(Protocol):
    def cross(self, first: Floats, second: Floats, loci: Ints, rng: Rng) -> None:
        """Turn copies of two parents into their children, in place.

        Unit i is the genes from `loci[i]` up to `loci[i + 1]`: one gene, or one attribute's. Keep it whole.
        """


@crossovers.register("one-point")
@part
class OnePoint(NamedTuple):
    """Swap everything after one cut."""

    cuts: Literal[1] = 1

    def cross(self, first: Floats, second: Floats, loci: Ints, rng: Rng) -> None:
        if len(loci) > 2:
            swap(first, second, loci[1 + rng.below(len(loci) - 2)], loci[-1])


@crossovers.register("two-point")
@part
class TwoPoint(NamedTuple):
    """Swap everything between two cuts."""

    cuts: Literal[2] = 2

    def cross(self, first: Floats, second: Floats, loci: Ints, rng: Rng) -> None:
        one = rng.below(len(loci))
        other = rng.other_than(one, len(loci))
        swap(first, second, loci[min(one, other)], loci[max(one, other)])


@crossovers.register("uniform")
@part
class Uniform(NamedTuple):
    """Swap each unit independently."""

    swap_rate: Probability = 0.5

    def cross(self, first: Floats, second: Floats, loci: Ints, rng: Rng) -> None:
        for unit in range(len(loci) - 1):
            if rng.chance(self.swap_rate):
                swap(first, second, loci[unit], loci[unit + 1])


@crossovers.register("preserving")
@part
class Preserving(NamedTuple):
    """Keep what the parents share, and cut once among the units in which they differ.

    Both children are new whenever the parents differ in two units.
    """

    unused: Ints = np.zeros(0, np.int64)

    def cross(self, first: Floats, second: Floats, loci: Ints, rng: Rng) -> None:
        differing = 0
        for unit in range(len(loci) - 1):
            differing += _differ(first, second, loci[unit], loci[unit + 1])
        if differing < 2:
            return
        kept, unit = 1 + rng.below(differing - 1), 0
        while kept:
            kept -= _differ(first, second, loci[unit], loci[unit + 1])
            unit += 1
        swap(first, second, loci[unit], loci[-1])


@compiled
def _differ(first: Floats, second: Floats, start: int, stop: int) -> int:
    return 0 if equal(first[start:stop], second[start:stop]) else 1
