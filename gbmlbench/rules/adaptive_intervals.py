"""GAssist's adaptive discretisation intervals (ADI): each condition has its own grid, cut into intervals."""

from fractions import Fraction
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from gbmlbench.compiled import Floats, Ints, Rng, Words, bits, compiled, part
from gbmlbench.registry import representations
from gbmlbench.rules.encoding import Encoding
from gbmlbench.rules.grid import Column, quantile_cuts
from gbmlbench.rules.representation import ANY_CELL
from gbmlbench.settings import Probability

GRIDS = (4, 5, 6, 7, 8, 10, 15, 20, 25)  #: How many equal steps each grid has.

# The attribute's cells lie between the lines of all grids together.
_LINES = sorted({Fraction(step, steps) for steps in GRIDS for step in range(steps + 1)})
_CELLS = len(_LINES) - 1
_FIRST_CELL = np.array([[_LINES.index(Fraction(min(k, n), n)) for k in range(26)] for n in GRIDS])
_STEPS = np.array(GRIDS)
_WILDCARD = (1 << GRIDS[0]) - 1 << 28  # The first grid, with every step admitted.


@compiled
def pack(grid: int, starts: int, truth: int) -> float:
    """One gene, so that no crossover can tear a condition. Its 53 bits fit a float exactly.

    Bit k of `starts` says that an interval begins at step k, and bit k of `truth` that step k is admitted.
    """
    return float(grid | (starts >> 1) << 4 | truth << 28)


@compiled
def unpack(gene: float) -> tuple[int, int, int]:
    code = int(gene)
    return code & 15, (code >> 4 & 0xFFFFFF) << 1 | 1, code >> 28


@compiled
def simplified(gene: float) -> tuple[float, int]:
    """A gene that admits the same cells but has no inner cuts, and how many cuts the gene has."""
    code = int(gene)
    grid, cuts = code & 15, code & 0xFFFFFF0
    is_narrow = code >> 28 != _steps(0, int(_STEPS[grid]))
    return float(_WILDCARD + (code - cuts - _WILDCARD) * is_narrow), bits.popcount(cuts)


@compiled
def _steps(start: int, stop: int) -> int:
    return (1 << stop) - (1 << start)


@compiled
def _interval(grid: int, starts: int, number: int) -> tuple[int, int]:
    """The first step of an interval, and the first beyond it."""
    edges = starts | 1 << int(_STEPS[grid])
    for _ in range(number):
        edges &= edges - 1
    return bits.lowest_bit(edges), bits.lowest_bit(edges & (edges - 1))


@compiled
def _first_cell(grid: int, step: int, cells: int) -> int:
    return int(_FIRST_CELL[grid, step] if cells == _CELLS else step * cells // _STEPS[grid])


@compiled
def _step_of(grid: int, cell: int, cells: int) -> int:
    step = 0
    while _first_cell(grid, step + 1, cells) <= cell:
        step += 1
    return step


@representations.register("adi")
@part
class AdaptiveIntervals(NamedTuple):
    """Intervals on one of nine equal-width grids, each admitted or not (GAssist).

    Pittsburgh learners also split, merge and redraw them. Nominal values count as ranks.
    """

    density: Probability = 0.9  #: The chance that a new condition admits each other interval.
    most_intervals: Annotated[int, Field(ge=2, le=25)] = 5
    split_rate: Probability = 0.05  #: For each condition of a child.
    merge_rate: Probability = 0.05
    redraw_rate: Probability = 0.03  #: At the start. It falls to 0 over the run.

    def cuts(self, values: Floats) -> Floats:
        low, high = values[0], values[-1]
        if not ((values > low) & (values < high)).any():
            return quantile_cuts(values, 2)
        shares = np.array(_LINES[1:-1], np.float64)
        exact = np.clip(
            np.maximum.accumulate(low * (1 - shares) + high * shares), np.nextafter(low, high), high
        )
        tidy = np.array([float(f"{cut:.12g}") for cut in exact])
        return tidy if (np.diff([low, *tidy, high]) > 0).all() else exact

    def length(self, column: Column) -> int:
        return 1

    def wildcard(self, genes: Floats, column: Column) -> None:
        genes[0] = _WILDCARD

    def cover(self, genes: Floats, column: Column, cell: int, rng: Rng) -> None:
        grid, starts, truth = unpack(self.drawn(rng))
        step = _step_of(grid, cell, column.cells)
        start, stop = _interval(grid, starts, bits.popcount(starts & _steps(0, step + 1)) - 1)
        genes[0] = pack(grid, starts, truth | _steps(start, stop))

    def mutate(self, genes: Floats, position: int, column: Column, cell: int, rng: Rng) -> None:
        grid, starts, truth = unpack(genes[0])
        start, stop = _interval(grid, starts, rng.below(bits.popcount(starts)))
        if cell == ANY_CELL or not start <= _step_of(grid, cell, column.cells) < stop:
            genes[0] = pack(grid, starts, truth ^ _steps(start, stop))

    def generalise(self, genes: Floats, column: Column, rng: Rng) -> None:
        grid, starts, truth = unpack(genes[0])
        start, stop = _interval(grid, starts, rng.below(bits.popcount(starts)))
        genes[0] = pack(grid, starts, truth | _steps(start, stop))

    def express(self, genes: Floats, column: Column, admitted: Words) -> None:
        grid, _, truth = unpack(genes[0])
        edges = truth ^ truth << 1
        while edges:
            start = _first_cell(grid, bits.lowest_bit(edges), column.cells)
            edges &= edges - 1
            bits.add_range(admitted, start, _first_cell(grid, bits.lowest_bit(edges), column.cells))
            edges &= edges - 1

    def drawn(self, rng: Rng) -> float:
        """A new gene: any grid, two intervals or more, and any bits."""
        grid = rng.below(len(_STEPS))
        steps, starts, truth = int(_STEPS[grid]), 1, 0
        intervals = 2 + rng.below(min(self.most_intervals, steps) - 1)
        while bits.popcount(starts) < intervals:
            starts |= 1 << rng.below(steps)
        for number in range(intervals):
            start, stop = _interval(grid, starts, number)
            truth |= _steps(start, stop) if rng.chance(self.density) else 0
        return pack(grid, starts, truth)

    def divided(self, gene: float, rng: Rng) -> float:
        """Cut one interval in two. Both halves keep its bit."""
        grid, starts, truth = unpack(gene)
        start, stop = _interval(grid, starts, rng.below(bits.popcount(starts)))
        if stop - start == 1 or bits.popcount(starts) >= self.most_intervals:
            return gene
        return pack(grid, starts | 1 << (start + 1 + rng.below(stop - start - 1)), truth)

    def merged(self, gene: float, rng: Rng) -> float:
        """Join one interval to a neighbour. The longer gives the bit."""
        grid, starts, truth = unpack(gene)
        intervals = bits.popcount(starts)
        if intervals == 1:
            return gene
        left = min(intervals - 2, max(0, rng.below(intervals) - rng.below(2)))
        start, middle = _interval(grid, starts, left)
        _, stop = _interval(grid, starts, left + 1)
        lead = (middle - start) - (stop - middle)
        giver = start if lead > 0 or (lead == 0 and rng.chance(0.5)) else middle
        both = _steps(start, stop)
        return pack(grid, starts & ~(1 << middle), truth | both if truth >> giver & 1 else truth & ~both)


@part
class Reshaping(NamedTuple):
    """The operator that splits, merges and redraws the adaptive intervals in a list of rules."""

    intervals: AdaptiveIntervals
    positions: Ints  #: Of their genes within a rule.
    rule_length: int

    @staticmethod
    def of(encoding: Encoding) -> "Reshaping":
        intervals, is_adaptive = find(encoding)
        return Reshaping(intervals, encoding.first_gene[:-1][is_adaptive != 0], encoding.rule_length())

    def apply(self, genome: Floats, progress: float, rng: Rng) -> None:
        intervals = self.intervals
        for start in range(0, len(genome), self.rule_length):
            for position in self.positions:
                gene = genome[start + position]
                if rng.chance(intervals.split_rate):
                    gene = intervals.divided(gene, rng)
                if rng.chance(intervals.merge_rate):
                    gene = intervals.merged(gene, rng)
                if rng.chance(intervals.redraw_rate * (1.0 - progress)):
                    gene = intervals.drawn(rng)
                genome[start + position] = gene


def find(encoding: Encoding) -> tuple[AdaptiveIntervals, Ints]:
    """The adaptive intervals of an encoding, alone or inside `Mixed`, and a flag for each attribute."""
    whole = encoding.representation
    used = [getattr(whole, "numeric" if ordered else "nominal", whole) for ordered in encoding.grid.ordered]
    is_adaptive = np.array([isinstance(each, AdaptiveIntervals) for each in used], np.int64)
    return next(
        (each for each in used if isinstance(each, AdaptiveIntervals)), AdaptiveIntervals()
    ), is_adaptive
