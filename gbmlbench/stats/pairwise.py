"""Tests and effect sizes for pairs of algorithms, across tasks."""

import math
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gbmlbench.errors import InputError, unknown
from gbmlbench.stats.adjustments import adjust
from gbmlbench.stats.mean_ranks import mean_ranks_and_error, nemenyi_p, normal_p
from gbmlbench.stats.plan import Plan
from gbmlbench.stats.ranks import Floats, differences, oriented
from gbmlbench.stats.signed_rank import wilcoxon


def pairs_of(algorithms: list[str], control: str | None) -> list[tuple[int, int]]:
    """The positions of every pair, or of the control and each other algorithm."""
    if control is None:
        return list(combinations(range(len(algorithms)), 2))
    if control not in algorithms:
        raise InputError(unknown("control algorithm", control, algorithms))
    first = algorithms.index(control)
    return [(first, other) for other in range(len(algorithms)) if other != first]


def pairwise(
    scores: pd.DataFrame, plan: Plan, *, lower_is_better: bool = False, penalised: pd.DataFrame | None = None
) -> pd.DataFrame:
    """A row a pair: `a`, `b`, a's record against b, the effect sizes, `statistic`, `p` and `p_adjusted`.

    Every signed column is positive where `a` is better. `penalised` marks scores that hold a penalty for
    failure: they count in the tests, but not in a difference that is quoted in the metric's units.
    """
    gains, names = oriented(scores, lower_is_better), list(scores.columns)
    measured: NDArray[np.bool_] = np.ones(gains.shape, bool)
    if penalised is not None:
        measured = ~penalised.loc[scores.index, scores.columns].to_numpy(bool)
    pairs = pairs_of(names, plan.control)
    table = pd.DataFrame(
        {
            "a": names[a],
            "b": names[b],
            **_head_to_head(gains[:, a], gains[:, b], measured[:, a] & measured[:, b]),
        }
        for a, b in pairs
    )
    if plan.post_hoc == "wilcoxon":
        return table.assign(p_adjusted=adjust(table["p"], plan.adjust))
    ranks, error = mean_ranks_and_error(gains, "friedman" if plan.has_critical_difference else plan.omnibus)
    z = np.array([ranks[b] - ranks[a] for a, b in pairs]) / error
    if plan.post_hoc == "nemenyi":
        adjusted = nemenyi_p(z, len(names))
    else:
        adjusted = adjust(normal_p(z), "bonferroni" if plan.post_hoc == "bonferroni-dunn" else plan.adjust)
    return table.assign(statistic=z, p=normal_p(z), p_adjusted=adjusted)


def _head_to_head(first: Floats, second: Floats, measured: NDArray[np.bool_]) -> dict[str, float]:
    difference, _ = differences(first, second)
    test, real = wilcoxon(first, second), difference[measured]
    return {
        "wins": int((difference > 0).sum()),
        "ties": int((difference == 0).sum()),
        "losses": int((difference < 0).sum()),
        "mean_advantage": _mean(first[measured], second[measured]),
        "median_advantage": float(np.median(real)) if len(real) else math.nan,
        "measured_tasks": len(real),
        "rank_biserial": test.rank_biserial,
        "statistic": test.positive - test.negative,
        "p": test.p,
    }


def _mean(first: Floats, second: Floats) -> float:
    if not len(first):
        return math.nan
    totals = np.array([[math.fsum(first)], [math.fsum(second)]])
    return float(differences(*totals)[0][0]) / len(first)
