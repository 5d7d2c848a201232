"""Do the algorithms differ at all? Every test takes a table with a task a row and an algorithm a column."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from gbmlbench.errors import InputError
from gbmlbench.stats.ranks import Floats, average_ranks, best_first, finite, noise


@dataclass(frozen=True)
class Omnibus:
    """A test's outcome. It has one number of degrees of freedom for χ², and two for F."""

    test: str
    statistic: float
    df: tuple[int, ...]
    p: float


def friedman(scores: pd.DataFrame, *, tie_correction: bool = True) -> Omnibus:
    """Friedman's χ². SciPy and R correct it for ties; Demšar and KEEL do not."""
    ranks = best_first(_table(scores))
    n, k = ranks.shape
    centred = ranks - (k + 1) / 2
    total = (centred**2).sum() if tie_correction else n * k * (k * k - 1) / 12
    return _chi_squared("Friedman", (centred.sum(axis=0) ** 2).sum(), total, k)


def iman_davenport(scores: pd.DataFrame, *, tie_correction: bool = True) -> Omnibus:
    """The F form of Friedman's test, which is less conservative."""
    n, k = scores.shape
    chi_squared = friedman(scores, tie_correction=tie_correction).statistic
    return _f_test("Iman–Davenport", chi_squared, n * (k - 1), n, k)


def aligned_ranks(scores: pd.DataFrame) -> Omnibus:
    """Hodges and Lehmann's test: all scores are ranked together, after taking off each task's mean."""
    ranks = aligned(_table(scores))
    n, k = ranks.shape
    centred = ranks - (n * k + 1) / 2
    total = n * k * ((n * k) ** 2 - 1) / 12 - (centred.sum(axis=1) ** 2).sum() / k
    return _chi_squared("aligned ranks", (centred.sum(axis=0) ** 2).sum(), total, k)


def quade(scores: pd.DataFrame, *, tie_correction: bool = True) -> Omnibus:
    """Quade's test: a task weighs more the wider its scores range."""
    values = _table(scores)
    n, k = values.shape
    weighted = quade_weights(values)[:, None] * (best_first(values) - (k + 1) / 2)
    total = (weighted**2).sum() if tie_correction else n * (n + 1) * (2 * n + 1) * k * (k * k - 1) / 72
    return _f_test("Quade", (weighted.sum(axis=0) ** 2).sum() / n, total, n, k)


def aligned(gains: Floats) -> Floats:
    """Each score's rank among all, 1 for the highest, once its task's mean is taken off."""
    tolerance = np.repeat(noise(gains).max(axis=1), gains.shape[1])
    shortfall = gains.mean(axis=1, keepdims=True) - gains
    return average_ranks(shortfall.ravel(), tolerance).reshape(gains.shape)


def quade_weights(values: Floats) -> Floats:
    """The rank of each task's range, 1 for the narrowest."""
    return average_ranks(np.ptp(values, axis=1), noise(values).max(axis=1))


def _table(scores: pd.DataFrame) -> Floats:
    if min(scores.shape) < 2:
        raise InputError("a test across tasks needs at least 2 tasks and 2 algorithms")
    return finite(scores)


def _chi_squared(test: str, between: float, total: float, k: int) -> Omnibus:
    statistic = float((k - 1) * between / total) if between else 0.0
    return Omnibus(test, statistic, (k - 1,), float(stats.chi2.sf(statistic, k - 1)))


def _f_test(test: str, between: float, total: float, n: int, k: int) -> Omnibus:
    df = (k - 1, (k - 1) * (n - 1))
    if not between:
        return Omnibus(test, 0.0, df, 1.0)
    if math.isclose(between, total, rel_tol=1e-12):
        # Every task gives one order. F would claim p = 0 even from two tasks, so Friedman's χ² decides.
        return Omnibus(test, math.inf, df, float(stats.chi2.sf(n * (k - 1), k - 1)))
    statistic = float((n - 1) * between / (total - between))
    return Omnibus(test, statistic, df, float(stats.f.sf(statistic, *df)))
