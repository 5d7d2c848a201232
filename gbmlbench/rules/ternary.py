"""Conditions written with the don't-care symbol #."""

from typing import Annotated, NamedTuple

from pydantic import Field

from gbmlbench.compiled import Floats, Rng, Words, bits, part
from gbmlbench.compiled.arrays import fill
from gbmlbench.registry import representations
from gbmlbench.rules.grid import FINE, Column, quantile_cuts
from gbmlbench.rules.representation import ANY_CELL
from gbmlbench.settings import Probability

Bins = Annotated[int, Field(ge=2, le=FINE)]
DONT_CARE = -1.0


@representations.register("ternary")
@part
class Ternary(NamedTuple):
    """One gene an attribute, a value or #: {0, 1, #} on bits."""

    bins: Bins = 4

    def cuts(self, values: Floats) -> Floats:
        return quantile_cuts(values, self.bins)

    def length(self, column: Column) -> int:
        return 1

    def wildcard(self, genes: Floats, column: Column) -> None:
        genes[0] = DONT_CARE

    def cover(self, genes: Floats, column: Column, cell: int, rng: Rng) -> None:
        genes[0] = cell

    def mutate(self, genes: Floats, position: int, column: Column, cell: int, rng: Rng) -> None:
        if cell == ANY_CELL:
            genes[0] = rng.other_than(int(genes[0]) + 1, column.cells + 1) - 1
        else:
            genes[0] = cell if genes[0] == DONT_CARE else DONT_CARE

    def generalise(self, genes: Floats, column: Column, rng: Rng) -> None:
        genes[0] = DONT_CARE

    def express(self, genes: Floats, column: Column, admitted: Words) -> None:
        if genes[0] == DONT_CARE:
            bits.add_range(admitted, 0, column.cells)
        else:
            bits.add(admitted, int(genes[0]))


@representations.register("binary-coded")
@part
class BinaryCoded(NamedTuple):
    """A {0, 1, #} pattern over each value's binary code, then a gene that negates it (COGIN)."""

    bins: Bins = 4
    wild_symbols: Probability = 0.5
    negation: Probability = 0.1

    def cuts(self, values: Floats) -> Floats:
        return quantile_cuts(values, self.bins)

    def length(self, column: Column) -> int:
        return max(1, (column.cells - 1).bit_length()) + 1

    def wildcard(self, genes: Floats, column: Column) -> None:
        fill(genes, DONT_CARE)
        genes[-1] = 0.0

    def cover(self, genes: Floats, column: Column, cell: int, rng: Rng) -> None:
        symbols = len(genes) - 1
        for i in range(symbols):
            genes[i] = DONT_CARE if rng.chance(self.wild_symbols) else (cell >> (symbols - 1 - i)) & 1
        genes[-1] = 1.0 if rng.chance(self.negation) else 0.0
        if genes[-1]:
            i = rng.below(symbols)
            genes[i] = 1 - ((cell >> (symbols - 1 - i)) & 1)

    def mutate(self, genes: Floats, position: int, column: Column, cell: int, rng: Rng) -> None:
        before = genes[position]
        if position == len(genes) - 1:
            genes[position] = 1.0 - before
        else:
            genes[position] = rng.other_than(int(before) + 1, 3) - 1
        if cell != ANY_CELL and not self.admits(genes, cell):
            genes[position] = before

    def generalise(self, genes: Floats, column: Column, rng: Rng) -> None:
        if genes[-1]:
            self.wildcard(genes, column)
        else:
            genes[rng.below(len(genes) - 1)] = DONT_CARE

    def express(self, genes: Floats, column: Column, admitted: Words) -> None:
        fixed, wanted = self.pattern(genes)
        negated = genes[-1] != 0.0
        for cell in range(column.cells):
            admitted[cell >> 6] |= bits.bit(cell) if (cell & fixed == wanted) != negated else 0

    def admits(self, genes: Floats, cell: int) -> bool:
        fixed, wanted = self.pattern(genes)
        return bool((cell & fixed == wanted) != (genes[-1] != 0.0))

    def pattern(self, genes: Floats) -> tuple[int, int]:
        """Which bits of a code the symbols fix, and what to."""
        fixed = wanted = 0
        for i in range(len(genes) - 1):
            fixed = 2 * fixed + int(genes[i] != DONT_CARE)
            wanted = 2 * wanted + int(genes[i] == 1.0)
        return fixed, wanted
