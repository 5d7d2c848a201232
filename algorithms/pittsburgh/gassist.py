"""GAssist: a Pittsburgh GA with adaptive intervals, a description-length fitness and windowing.

The learner is at the end of this file. A generation is `PittsburghLoop.generation`: on one stratum of the
rows and in each niche of default classes, select by tournament, cut and splice lists, mutate one gene, split
and merge intervals (`AdaptiveIntervals.reshape`), score by `RuleSetMdl`, delete unused rules, and keep one
elite.

Departures from KEEL's program: steps are equal by rank; missing values are filled in without
their class; the leading default class takes all places
at once; a list has at most `max_rules` rules; and on wide data a new rule ignores some attributes.
"""

from fractions import Fraction
from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np
from pydantic import Field

from gbmlbench.compiled import Floats, Ints, Rng, Words, bits, compiled, part
from gbmlbench.credit import RuleSetTally
from gbmlbench.credit.description_length import PATIENCE, WEIGHT, TheoryShare, first_weight, relax, watch
from gbmlbench.learner import Pittsburgh
from gbmlbench.registry import algorithms, credits, representations
from gbmlbench.rules.grid import Axis, Column, quantile_cuts
from gbmlbench.rules.representation import ANY_CELL, FOREIGN_GENE
from gbmlbench.settings import Probability, Rate, Whole

GRIDS = (4, 5, 6, 7, 8, 10, 15, 20, 25)  #: How many equal steps each grid has.

# The attribute's cells lie between the lines of all grids together.
_LINES = sorted({Fraction(step, steps) for steps in GRIDS for step in range(steps + 1)})
_INNER_LINES = np.array(_LINES[1:-1], np.float64)
_CELLS = len(_LINES) - 1
_FIRST_CELL = np.array([[_LINES.index(Fraction(min(k, n), n)) for k in range(26)] for n in GRIDS])
_STEPS = np.array(GRIDS)
_ALL_STEPS = np.resize((1 << _STEPS) - 1, 16)  # For any four bits that a gene may have as its grid.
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
    """Intervals on one of nine grids of equal steps, each admitted or not (GAssist).

    Each child's conditions are also split, merged and redrawn. Nominal values count as ranks.
    """

    density: Probability = 0.9  #: The chance that a new condition admits each other interval.
    most_intervals: Annotated[int, Field(ge=2, le=25)] = 5  #: In one condition.
    split_rate: Probability = 0.05  #: For each condition of a child.
    merge_rate: Probability = 0.05  #: Likewise.
    redraw_rate: Probability = 0.03  #: At the start. It falls to 0 over the run.

    @staticmethod
    def narrowest() -> dict[str, float]:
        return {"density": 0.0}

    def cuts(self, values: Axis) -> Floats:
        return values.cuts_at(_INNER_LINES) if len(values.steps) > 1 else quantile_cuts(values, 2)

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
        if grid >= len(_STEPS) or not 0 <= truth < 1 << int(_STEPS[grid]):
            raise ValueError(FOREIGN_GENE)
        edges = truth ^ truth << 1
        while edges:
            start = _first_cell(grid, bits.lowest_bit(edges), column.cells)
            edges &= edges - 1
            bits.add_range(admitted, start, _first_cell(grid, bits.lowest_bit(edges), column.cells))
            edges &= edges - 1

    def rewrite(self, genes: Floats, column: Column, admitted: Words) -> bool:
        """Only the bits change, and not the intervals."""
        grid, starts, truth = unpack(genes[0])
        for number in range(bits.popcount(starts)):
            start, stop = _interval(grid, starts, number)
            first, end = _first_cell(grid, start, column.cells), _first_cell(grid, stop, column.cells)
            is_admitted = bits.has(admitted, first)
            if bits.next_with(admitted, first, end, not is_admitted) < end:
                return False
            truth = truth | _steps(start, stop) if is_admitted else truth & ~_steps(start, stop)
        genes[0] = pack(grid, starts, truth)
        return True

    def pieces(self, genes: Floats, column: Column, ends: Ints) -> int:
        grid, starts, _ = unpack(genes[0])
        edges, found, before = starts - 1 | 1 << int(_STEPS[grid]), 0, 0
        while edges:
            end = _first_cell(grid, bits.lowest_bit(edges), column.cells)
            ends[found] = end
            edges, found, before = edges & (edges - 1), found + int(end > before), end
        return found

    def reshape(self, genes: Floats, column: Column, progress: float, rng: Rng) -> None:
        """Split, merge and redraw, independently. One number usually settles that none of them happens."""
        split, merge, redraw = self.split_rate, self.merge_rate, self.redraw_rate * (1.0 - progress)
        up_to_merge = split + (1.0 - split) * merge
        first = rng.random()  # The first that happens.
        if first >= up_to_merge + (1.0 - up_to_merge) * redraw:
            return
        gene = self.divided(genes[0], rng) if first < split else genes[0]
        if rng.chance(merge) if first < split else first < up_to_merge:
            gene = self.merged(gene, rng)
        genes[0] = self.drawn(rng) if first >= up_to_merge or rng.chance(redraw) else gene

    def description_length(self, genes: Floats, admitted: Words, column: Column) -> float:
        """Its intervals, and its runs of equal bits from the first admitted to the last."""
        _, starts, truth = unpack(genes[0])
        return float(bits.popcount(starts) + max(0, bits.popcount(truth ^ truth << 1) - 1))

    def simplified(self, gene: float) -> tuple[float, int]:
        """Without its inner cuts, which change far more often than its cells."""
        code = int(gene)
        grid, cuts = code & 15, code & 0xFFFFFF0
        is_narrow = code >> 28 != _ALL_STEPS[grid]
        return float(_WILDCARD + (code - cuts - _WILDCARD) * is_narrow), bits.popcount(cuts)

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


_PERFECT, _PRICE_OF_A_RULE = 3, 4


@credits.register("mdl", role="rule set")
@part
class RuleSetMdl(NamedTuple):
    """A shorter description scores higher: a list's errors, plus a weight times its length (GAssist)."""

    theory_share: TheoryShare = 0.075  #: r: the theory's share of the best length, when it starts to count.
    weight_from: Whole = 25  #: The generation at which it does.
    weight_relaxation: Rate = 0.9  #: Multiplies the weight after ten generations without progress.
    fewest_rules: Whole = 4  #: Imperfect sets with fewer live rules are penalised, against collapse.
    shorter_from: Whole = 24  #: From this generation, a tie goes to the set with fewer rules.
    state: Floats = np.zeros(5)

    def score_rule_set(self, tally: RuleSetTally) -> float:
        return float(1.0 / (self.length(tally) + self.state[_PRICE_OF_A_RULE] * tally.rules))

    def length(self, tally: RuleSetTally) -> float:
        lacking = max(0, self.fewest_rules - tally.live_rules) if tally.accuracy < 1.0 else 0
        keep = max(0.05, 1.0 - 0.025 * lacking)
        return float((self.state[WEIGHT] * tally.theory_length + self.exceptions(tally)) / (keep * keep))

    def exceptions(self, tally: RuleSetTally) -> float:
        return 105.0 - 100.0 * tally.accuracy

    def adapt(self, generation: int, best: RuleSetTally) -> bool:
        state = self.state
        is_changed = generation == self.shorter_from
        if is_changed:
            state[_PRICE_OF_A_RULE] = 1e-10  # Too little to outweigh a row.
        if state[_PERFECT] < PATIENCE and generation > self.weight_from:
            state[_PERFECT] = state[_PERFECT] + 1.0 if best.accuracy == 1.0 else 0.0
        if generation == self.weight_from:
            theory = max(1.0, best.theory_length) * best.classes / max(1, best.live_rules)
            state[WEIGHT] = first_weight(self.theory_share, self.exceptions(best), theory)
        elif (
            generation < self.weight_from
            or state[_PERFECT]
            or not relax(state, self.length(best), self.weight_relaxation)
        ):
            return is_changed
        watch(state, self.length(best))
        return True


@algorithms.register("gassist")
class GAssist(Pittsburgh):
    """Evolves short decision lists, with their discretisation and their default class."""

    citation = (
        "Bacardit (2004). Pittsburgh genetics-based machine learning in the data mining era: "
        "representations, generalization, and run-time. PhD thesis, Ramon Llull University."
    )
    part_defaults: ClassVar[dict[str, Any]] = {"nominal": "value-set", "numeric": "adi"}

    representation = "mixed"
    credit = "mdl"
    selection = "tournament-without-replacement"
    crossover = "one-point"
    mutation = "one-gene"
    replacement = "generational"

    population_size = 400
    generations = 500
    strata = 2
    default_class = "auto"
    stop_when_perfect = False

    fewest_initial_rules = 20
    most_initial_rules = 20
    max_rules = 100
    seed_by_class = True
    density: Probability = 0.9  #: The share of set bits in a new condition.
    cover_share = 0.1  # The paper's rules ignore no attribute, and match nothing when there are hundreds.

    crossover_rate = 0.6
    whole_attributes = True
    mutant_share: Probability = 0.6  #: The chance that a child has one mutation.
    class_mutation_share = 0.1
    split_rate: Probability = 0.05  #: For each numeric condition of a child.
    merge_rate: Probability = 0.05  #: Likewise.
    redraw_rate: Probability = 0.03  #: Likewise, at the start. It falls to 0 over the run.

    theory_share: TheoryShare = 0.075  #: r: the theory's share of the best length, when it starts to count.
    weight_from: Whole = 25  #: The generation at which it does.
    fewest_rules: Whole = 3  #: Lists with fewer live rules are penalised. KEEL's 4 counts the default rule.
    deletion_from = 5
    deletion_floor = 12
