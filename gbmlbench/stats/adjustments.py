"""P-values adjusted for making several comparisons."""

import math
from collections.abc import Callable
from functools import cache
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gbmlbench.errors import InputError, unknown
from gbmlbench.stats.ranks import Floats, finite

#: Bergmann and Hommel's procedure visits every partition of the algorithms: 21,147 for nine.
MAX_BERGMANN_HOMMEL = 9


def adjust(p_values: ArrayLike, method: str = "holm") -> Floats:
    """Adjusted p-values in the order given, capped at 1.

    `shaffer` and `bergmann-hommel` need every pair, in the order of `itertools.combinations`.
    """
    if method not in ADJUSTMENTS:
        raise InputError(unknown("adjustment", method, ADJUSTMENTS))
    p = finite(p_values)
    if not len(p):
        return p
    order = np.argsort(p, kind="stable")
    ascending = _bergmann_hommel(p)[order] if method == "bergmann-hommel" else _BY_ORDER[method](p[order])
    adjusted = np.empty_like(p)
    adjusted[order] = np.minimum(np.maximum.accumulate(ascending), 1.0)
    return adjusted


def _bonferroni(p: Floats) -> Floats:
    return p * len(p)


def _holm(p: Floats) -> Floats:
    return p * np.arange(len(p), 0, -1, dtype=np.float64)


def _hochberg(p: Floats) -> Floats:
    return np.minimum.accumulate(_holm(p)[::-1])[::-1]


def _hommel(p: Floats) -> Floats:
    """The largest Simes p-value of the hypothesis together with any number of the least significant."""
    adjusted = p.copy()
    for size in range(2, len(p) + 1):
        simes = (size * p[-size:] / np.arange(1, size + 1)).min()
        adjusted = np.maximum(adjusted, np.minimum(size * p, simes))
    return adjusted


def _finner(p: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        adjusted: Floats = -np.expm1(np.log1p(-p) * len(p) / np.arange(1, len(p) + 1))
    return adjusted


def _li(p: Floats) -> Floats:
    adjusted: Floats = p / (p + (1 - p[-1])) if p[-1] < 1 else np.ones_like(p)
    return adjusted


def _shaffer(p: Floats) -> Floats:
    """Holm's multipliers, each lowered to a number of pairs that can be equal at once."""
    possible = [1]  # For each number of algorithms, a bit for each possible number of equal pairs.
    for k in range(1, _algorithms_in(len(p)) + 1):
        possible.append(0)
        for alike in range(1, k + 1):
            possible[k] |= possible[k - alike] << math.comb(alike, 2)
    most = [(possible[-1] & ((2 << left) - 1)).bit_length() - 1 for left in range(len(p), 0, -1)]
    return p * np.array(most, dtype=np.float64)


def _bergmann_hommel(p: Floats) -> Floats:
    k = _algorithms_in(len(p))
    if k > MAX_BERGMANN_HOMMEL:
        raise InputError(
            f"bergmann-hommel takes at most {MAX_BERGMANN_HOMMEL} algorithms, not {k}; use shaffer"
        )
    equal = _exhaustive_sets(k)
    bound = equal.sum(axis=1) * np.where(equal, p, 1.0).min(axis=1)
    adjusted: Floats = np.where(equal, bound[:, None], 0.0).max(axis=0)
    return adjusted


@cache
def _exhaustive_sets(k: int) -> NDArray[np.bool_]:
    """A row for each partition of k algorithms, saying which pairs it holds equal."""
    partitions: list[tuple[int, ...]] = [(0,)]
    for _ in range(k - 1):
        partitions = [(*blocks, block) for blocks in partitions for block in range(max(blocks) + 2)]
    first, second = np.array(list(combinations(range(k), 2))).T
    table = np.array(partitions)
    equal: NDArray[np.bool_] = table[:, first] == table[:, second]
    return equal


def _algorithms_in(n_pairs: int) -> int:
    k = (1 + math.isqrt(1 + 8 * n_pairs)) // 2
    if math.comb(k, 2) != n_pairs:
        raise InputError(f"this adjustment needs the p-values of all pairs, and {n_pairs} cannot be all")
    return k


_BY_ORDER: dict[str, Callable[[Floats], Floats]] = {
    "holm": _holm,
    "bonferroni": _bonferroni,
    "hochberg": _hochberg,
    "hommel": _hommel,
    "finner": _finner,
    "li": _li,
    "shaffer": _shaffer,
}
ADJUSTMENTS = (*_BY_ORDER, "bergmann-hommel")
