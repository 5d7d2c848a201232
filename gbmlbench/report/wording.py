"""Numbers and lists as prose and tables write them."""

import math
import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gbmlbench.stats import Comparison, Omnibus, Plan

MISSING = "–"
_SMALLEST_P = 0.0001
# Control characters, line separators and the marks that reverse the direction of the text after them.
_INVISIBLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def visible(text: str) -> str:
    """The text on one line, with control characters spelt out so that no terminal or parser acts on them."""
    return _INVISIBLE.sub(lambda found: " " if found[0] in "\n\r\t" else ascii(found[0])[1:-1], text)


def listing(names: Iterable[Any], most: int | None = 12, joint: str = "and") -> str:
    """`a, b and c`, ending in `and 3 more` if there are too many."""
    items = [str(name) for name in names]
    if most is not None and len(items) > most + 1:
        items = [*items[:most], f"{len(items) - most} more"]
    return f" {joint} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def number(value: float, like: float | None = None, *, signed: bool = False) -> str:
    """Three or four significant digits of `like`, or of the value itself; one more if signed."""
    if math.isnan(value):
        return MISSING
    size, sign = abs(value if like is None else like), "+" if signed and value else ""
    if math.isinf(value):
        text = f"{value:{sign}}".replace("inf", "∞")
    elif size and not 1e-4 <= size < 1e9:
        text = f"{value:{sign}.2e}"
    else:
        magnitude = math.floor(math.log10(size)) if size else 3
        decimals = max(0, (3 if magnitude >= 0 else 2) - magnitude + signed)
        text = f"{value:{sign}{',' if abs(value) >= 1e4 else ''}.{decimals}f}"
    return re.sub("^-", "−", text)


def scale_of(values: ArrayLike) -> float | None:
    """The `like` that gives these values equal decimals, or None if their sizes are too far apart."""
    sizes = np.abs(np.asarray(values, dtype=float)).ravel()
    sizes = sizes[sizes > 0]
    if not len(sizes):
        return 1.0
    typical = float(np.median(sizes))
    return typical if sizes.max() <= 300 * sizes.min() or 0.1 <= typical <= sizes.max() <= 1 else None


def formatter(values: ArrayLike) -> Callable[[float], str]:
    """Formats a column of lesser interest, such as rules or seconds, to three significant digits."""
    scale, is_huge = scale_of(values), bool((np.asarray(values, dtype=float) >= 1e8).any())

    def show(value: float) -> str:
        if is_huge and value:
            return number(value, 1e9)
        like = value if scale is None else scale
        return number(value, 10 * like if like > 1 else like)

    return show


def p_value(p: float, alpha: float = 0.05) -> str:
    """Three significant digits, or as many as show which side of alpha it is on. Never 0."""
    if p < _SMALLEST_P <= alpha:
        return f"<{_SMALLEST_P}"
    digits = next(n for n in range(3, 18) if (float(f"{p:.{n}g}") <= alpha) == (p <= alpha))
    return f"{max(p, 1e-300):.{digits}g}"


def p_equals(p: float, alpha: float = 0.05) -> str:
    text = p_value(p, alpha)
    return f"p < {text[1:]}" if text.startswith("<") else f"p = {text}"


def statistic_of(test: Omnibus, alpha: float) -> str:
    symbol = "χ²" if len(test.df) == 1 else "F"
    value = "is infinite" if math.isinf(test.statistic) else f"= {test.statistic:.2f}"
    text = f"{test.test} {symbol}({', '.join(map(str, test.df))}) {value}"
    if math.isinf(test.statistic):
        return f"{text} as all tasks agree, and by χ² {p_equals(test.p, alpha)}"
    return f"{text}, {p_equals(test.p, alpha)}"


def pairwise_test(plan: Plan) -> str:
    """The post-hoc procedure in a few words."""
    if plan.has_critical_difference:
        return f"the {proper(plan.post_hoc)} test"
    tests = "Wilcoxon" if plan.post_hoc == "wilcoxon" else "mean-rank"
    return f"{tests} tests with the {proper(plan.adjust)} adjustment"


def test_of(comparison: Comparison) -> str:
    """What decided a comparison's pairs, with its level."""
    test = pairwise_test(comparison.plan) if comparison.omnibus else "the Wilcoxon test"
    return f"{test}, α = {comparison.plan.alpha:g}"


def proper(name: str) -> str:
    """`bergmann-hommel` as `Bergmann–Hommel`."""
    return name.title().replace("-", "–")


def sentence_case(text: str) -> str:
    """For our own words only: a user's names keep their case."""
    return text[:1].upper() + text[1:]
