"""The interface between a learner and the genes of a condition."""

from typing import Protocol

from gbmlbench.compiled import Floats, Rng, Words
from gbmlbench.rules.grid import Column

ANY_CELL = -1  #: Passed to `mutate` when the result need not match any example.


class Representation(Protocol):
    """How genes stand for a condition on one attribute.

    `express` gives the genes their meaning. Matching in both directions, subsumption, generality and
    decoding follow from it, in `Encoding`. `cuts` and `length` are called from Python; the rest is compiled.
    """

    def cuts(self, values: Floats) -> Floats:
        """Where to divide a numeric attribute into cells, given its sorted training values."""

    def length(self, column: Column) -> int:
        """How many genes the attribute takes."""

    def wildcard(self, genes: Floats, column: Column) -> None:
        """Write the condition that admits everything."""

    def cover(self, genes: Floats, column: Column, cell: int, rng: Rng) -> None:
        """Write a new condition that admits `cell`."""

    def mutate(self, genes: Floats, position: int, column: Column, cell: int, rng: Rng) -> None:
        """Change one gene. The result should still admit `cell`, unless that is ANY_CELL."""

    def generalise(self, genes: Floats, column: Column, rng: Rng) -> None:
        """Take one step towards the wildcard, still admitting all that was admitted."""

    def express(self, genes: Floats, column: Column, admitted: Words) -> None:
        """Add the cells that the genes admit to an empty bitset."""
