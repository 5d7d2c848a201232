"""Post-hoc tests on mean ranks. Their verdict on two algorithms depends on which others are in the table."""

import math

import numpy as np
from scipy import stats

from gbmlbench.stats.omnibus import aligned, quade_weights
from gbmlbench.stats.ranks import Floats, best_first


def mean_ranks_and_error(gains: Floats, omnibus: str) -> tuple[Floats, float]:
    """The mean ranks that an omnibus test works on, and the standard error of a difference of two."""
    n, k = gains.shape
    if omnibus == "aligned-ranks":
        return aligned(gains).mean(axis=0), math.sqrt(k * (k * n + 1) / 6)
    weights = quade_weights(gains) if omnibus == "quade" else np.ones(n)
    error = math.sqrt(k * (k + 1) / 6 * (weights**2).sum()) / weights.sum()
    return weights @ best_first(gains) / weights.sum(), error


def normal_p(z: Floats) -> Floats:
    """Two-sided p-values."""
    return np.asarray(2 * stats.norm.sf(np.abs(z)))


def nemenyi_p(z: Floats, n_algorithms: int) -> Floats:
    """P-values from the studentized range, as Demšar defines the test. They need no further adjustment."""
    distinct, where = np.unique(np.abs(z), return_inverse=True)
    p = stats.studentized_range.sf(distinct * math.sqrt(2), n_algorithms, np.inf)[where]
    # The integral loses its accuracy in the far tail, where the single test and Bonferroni's bound hold it.
    return np.asarray(np.clip(p, normal_p(z), np.minimum(1.0, normal_p(z) * math.comb(n_algorithms, 2))))


def critical_value(test: str, n_algorithms: int, alpha: float = 0.05) -> float:
    """Demšar's q for `nemenyi` or `bonferroni-dunn`."""
    if test == "nemenyi":
        return float(stats.studentized_range.isf(alpha, n_algorithms, np.inf)) / math.sqrt(2)
    return float(stats.norm.isf(alpha / (2 * (n_algorithms - 1))))


def critical_difference(test: str, n_algorithms: int, n_tasks: int, alpha: float = 0.05) -> float:
    """The gap in mean rank that `nemenyi` or `bonferroni-dunn` calls significant."""
    error = math.sqrt(n_algorithms * (n_algorithms + 1) / (6 * n_tasks))
    return critical_value(test, n_algorithms, alpha) * error
