"""Wilcoxon's two-sided signed-rank test, exact also with ties."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from gbmlbench.stats.ranks import Floats, average_ranks, differences, finite

#: The exact distribution takes cubic time. With more differences than this, the normal one stands in.
MAX_EXACT = 500


@dataclass(frozen=True)
class SignedRanks:
    """The rank sums of the positive and of the negative differences, and their p-value."""

    positive: float
    negative: float
    p: float

    @property
    def rank_biserial(self) -> float:
        """An effect size from -1 to 1: the share of rank on the positive side less that on the negative."""
        total = self.positive + self.negative
        return (self.positive - self.negative) / total if total else 0.0


def wilcoxon(
    first: ArrayLike,
    second: ArrayLike,
    *,
    zeros: Literal["drop", "split"] = "drop",
    distribution: Literal["exact", "normal", "normal-continuity"] = "exact",
) -> SignedRanks:
    """Test `first - second`, paired by position. The variants are for checking other people's figures."""
    difference, tolerance = differences(finite(first), finite(second))
    if zeros == "drop":
        difference, tolerance = difference[difference != 0], tolerance[difference != 0]
    ranks = average_ranks(np.abs(difference), tolerance)
    shared = ranks[difference == 0].sum() / 2
    positive, negative = (float(ranks[side].sum() + shared) for side in (difference > 0, difference < 0))
    if positive == negative:
        p = 1.0
    elif distribution == "exact" and len(ranks) <= MAX_EXACT:
        p = _exact_p(ranks[difference != 0], min(positive, negative) - shared)
    else:
        distance = abs(positive - negative) / 2 - (0.5 if distribution == "normal-continuity" else 0.0)
        p = math.erfc(max(distance, 0.0) / math.sqrt((ranks**2).sum() / 2))
    return SignedRanks(positive, negative, p)


def _exact_p(ranks: Floats, smaller_sum: float) -> float:
    """Count the sign assignments whose sum is as small. Doubling makes average ranks whole numbers."""
    ways, reach = np.zeros(round(2 * smaller_sum) + 1), 1
    ways[0] = 1.0
    for step in np.sort(2 * ranks).astype(int).tolist():
        reach = min(reach + step, len(ways))
        if step < reach:
            ways[step:reach] += ways[: reach - step].copy()
    return min(1.0, math.ldexp(ways.sum(), 1 - len(ranks)))
