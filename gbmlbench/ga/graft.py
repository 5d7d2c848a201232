"""Subtree crossover, for a tree whose branches stand side by side."""

from typing import Literal, NamedTuple

from gbmlbench.compiled import Floats, Ints, Rng, part
from gbmlbench.compiled.arrays import swap
from gbmlbench.registry import crossovers


@crossovers.register("graft")
@part
class Graft(NamedTuple):
    """Swap one unit, such as one attribute's condition (LOGENPRO)."""

    units: Literal[1] = 1

    def cross(self, first: Floats, second: Floats, loci: Ints, rng: Rng) -> None:
        unit = rng.below(len(loci) - 1)
        swap(first, second, loci[unit], loci[unit + 1])
