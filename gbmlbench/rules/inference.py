"""Apply decoded rules to rows. Each kernel takes a block of rows, and vectorises across them."""

import math

import numpy as np
from numpy.typing import NDArray

from gbmlbench.compiled import Floats, Ints, compiled
from gbmlbench.compiled.arrays import copy, fill
from gbmlbench.rules.conditions import Conditions

Flags = NDArray[np.bool_]


@compiled
def _match(conditions: Conditions, rule: int, columns: Floats, missing_matches: bool, flags: Flags) -> bool:
    """Write to `flags[0]` which rows the rule matches, and return whether any does."""
    matched, passed = flags[0], flags[1]
    fill(matched, True)
    for test in range(conditions.first_test[rule], conditions.first_test[rule + 1]):
        values = columns[conditions.attribute[test]]
        for row in range(len(values)):
            passed[row] = missing_matches & (values[row] != values[row])
        for span in range(conditions.first_span[test], conditions.first_span[test + 1]):
            low, high = conditions.spans[span, 0], conditions.spans[span, 1]
            for row in range(len(values)):
                passed[row] |= (values[row] >= low) & (values[row] < high)
        remaining = False
        for row in range(len(values)):
            matched[row] &= passed[row]
            remaining |= matched[row]
        if not remaining:
            return False
    return True


@compiled
def match_all(
    conditions: Conditions, columns: Floats, missing_matches: bool, flags: Flags, matched: Flags
) -> None:
    """Set the rows that each rule matches in `matched`, rules by rows, which starts out false."""
    for rule in range(len(matched)):
        if _match(conditions, rule, columns, missing_matches, flags):
            copy(flags[0], matched[rule])


@compiled
def first_match(
    conditions: Conditions, columns: Floats, missing_matches: bool, flags: Flags, winner: Ints
) -> None:
    """Set `winner` to the first rule that matches each row, leaving it where none does."""
    for rule in range(len(conditions.first_test) - 2, -1, -1):
        if _match(conditions, rule, columns, missing_matches, flags):
            for row in range(len(winner)):
                winner[row] = rule if flags[0, row] else winner[row]


@compiled
def add_votes(
    conditions: Conditions,
    columns: Floats,
    missing_matches: bool,
    flags: Flags,
    labels: Ints,
    votes: Floats,
    totals: Floats,
) -> None:
    """Add each rule's row of `votes` to `totals[:, its class]`, for the rows that it matches."""
    for rule in range(len(labels)):
        if _match(conditions, rule, columns, missing_matches, flags):
            for kind in range(votes.shape[1]):
                vote, total = votes[rule, kind], totals[kind, labels[rule]]
                for row in range(len(total)):
                    total[row] += vote if flags[0, row] else 0.0


@compiled
def nearest(
    conditions: Conditions,
    columns: Floats,
    missing_matches: bool,
    spreads: Floats,
    work: Floats,
    winner: Ints,
) -> None:
    """Set `winner` to the first rule at the least distance from each row, as SIA measures it.

    `spreads` holds each numeric attribute's range, and 0 for a nominal one.
    """
    least, squares, gaps = work[0], work[1], work[2]
    fill(least, math.inf)
    for rule in range(len(conditions.first_test) - 1):
        fill(squares, 0.0)
        for test in range(conditions.first_test[rule], conditions.first_test[rule + 1]):
            values, spread = columns[conditions.attribute[test]], spreads[conditions.attribute[test]]
            fill(gaps, math.inf)
            for span in range(conditions.first_span[test], conditions.first_span[test + 1]):
                low, high = conditions.spans[span, 0], conditions.spans[span, 1]
                _narrow_gaps(values, low, high, spread, gaps)
            for row in range(len(values)):
                gap = gaps[row] if values[row] == values[row] else (0.0 if missing_matches else 1.0)
                squares[row] += gap * gap
        tests = max(1, conditions.first_test[rule + 1] - conditions.first_test[rule])
        for row in range(len(winner)):
            distance = math.sqrt(squares[row]) / tests
            winner[row] = rule if distance < least[row] else winner[row]
            least[row] = min(distance, least[row])


@compiled
def _narrow_gaps(values: Floats, low: float, high: float, spread: float, gaps: Floats) -> None:
    for row in range(len(values)):
        value = values[row]
        if spread == 0.0:
            gap = 0.0 if low <= value < high else 1.0
        else:
            # A value on the open end is outside, however little.
            outside = max(low - value, value - high) / spread
            gap = 0.0 if low <= value < high else max(outside, 1e-12)
        gaps[row] = min(gap, gaps[row])
