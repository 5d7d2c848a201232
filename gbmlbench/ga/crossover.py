"""Recombine two genomes of one length."""

from typing import Literal, NamedTuple, Protocol

from gbmlbench.compiled import Floats, Ints, Rng, part
from gbmlbench.compiled.arrays import swap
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
