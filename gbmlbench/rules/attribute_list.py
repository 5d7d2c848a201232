"""BioHEL's conditions: a rule lists only the attributes that it uses."""

from typing import NamedTuple

from gbmlbench.compiled import Floats, Rng, Words, bits, part
from gbmlbench.registry import representations
from gbmlbench.rules.grid import FINE, Column, quantile_cuts
from gbmlbench.rules.interval import Interval, Mixed
from gbmlbench.rules.representation import ANY_CELL, Representation
from gbmlbench.rules.ternary import Bins
from gbmlbench.settings import NonNegative, Probability


@representations.register("centred-interval")
@part
class CentredInterval(NamedTuple):
    """Two bounds, as in `interval`, but covering draws a width and centres it on the example (BioHEL)."""

    least_width: Probability = 0.25  #: Of a new interval, as a share of the attribute's range.
    most_width: Probability = 0.75
    mutation_spread: NonNegative = 0.5  #: Mutation moves a bound up to this far.
    cells: Bins = FINE

    def bounds(self) -> Interval:
        return Interval(0.0, self.mutation_spread, self.cells)

    def cuts(self, values: Floats) -> Floats:
        return quantile_cuts(values, self.cells)

    def length(self, column: Column) -> int:
        return 2

    def wildcard(self, genes: Floats, column: Column) -> None:
        self.bounds().wildcard(genes, column)

    def cover(self, genes: Floats, column: Column, cell: int, rng: Rng) -> None:
        width, centre = rng.uniform(self.least_width, self.most_width), column.centres[cell]
        genes[0] = max(0.0, min(centre - width / 2.0, 1.0 - width))
        genes[1] = min(1.0, max(centre + width / 2.0, width))

    def mutate(self, genes: Floats, position: int, column: Column, cell: int, rng: Rng) -> None:
        self.bounds().mutate(genes, position, column, cell, rng)

    def generalise(self, genes: Floats, column: Column, rng: Rng) -> None:
        self.bounds().generalise(genes, column, rng)

    def express(self, genes: Floats, column: Column, admitted: Words) -> None:
        self.bounds().express(genes, column, admitted)


@representations.register("attribute-list")
@part
class AttributeList(NamedTuple):
    """A gene that says whether the attribute is listed, and then its condition (BioHEL).

    Mutation changes a listed condition, and lists an attribute that was not.
    """

    listed: Representation = Mixed()

    def cuts(self, values: Floats) -> Floats:
        return self.listed.cuts(values)

    def length(self, column: Column) -> int:
        return 1 + self.listed.length(column)

    def wildcard(self, genes: Floats, column: Column) -> None:
        genes[0] = 0.0
        self.listed.wildcard(genes[1:], column)

    def cover(self, genes: Floats, column: Column, cell: int, rng: Rng) -> None:
        genes[0] = 1.0
        self.listed.cover(genes[1:], column, cell, rng)

    def mutate(self, genes: Floats, position: int, column: Column, cell: int, rng: Rng) -> None:
        if genes[0]:
            self.listed.mutate(
                genes[1:], position - 1 if position else rng.below(len(genes) - 1), column, cell, rng
            )
        else:
            self.cover(genes, column, rng.below(column.cells) if cell == ANY_CELL else cell, rng)

    def generalise(self, genes: Floats, column: Column, rng: Rng) -> None:
        self.listed.generalise(genes[1:], column, rng)

    def express(self, genes: Floats, column: Column, admitted: Words) -> None:
        if genes[0]:
            self.listed.express(genes[1:], column, admitted)
        else:
            bits.add_range(admitted, 0, column.cells)
