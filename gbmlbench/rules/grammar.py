"""Conditions derived from a grammar of single-attribute tests (LOGENPRO)."""

import re
from typing import NamedTuple

import numpy as np

from gbmlbench.compiled import Floats, Ints, Rng, Words, bits, part
from gbmlbench.compiled.arrays import fill
from gbmlbench.errors import SettingError, unknown
from gbmlbench.registry import representations
from gbmlbench.rules.grid import FINE, Column, quantile_cuts
from gbmlbench.rules.representation import ANY_CELL
from gbmlbench.rules.ternary import Bins

STANDARD = "nominal -> equal; numeric -> at-most | at-least | between"
TESTS = ("equal", "unequal", "at-most", "at-least", "between")
MOST_FORMS, MOST_TESTS, MOST_SYMBOLS = 1000, 8, 100

_EQUAL, _UNEQUAL, _AT_MOST, _AT_LEAST, _BETWEEN = range(len(TESTS))
_STARTS = ("nominal", "numeric")
_ANY = -1.0
_Forms = dict[tuple[int, ...], float]  # The tests that a derivation ends in, and its chance.


def derive(grammar: str) -> tuple[Ints, Floats]:
    """Every form of condition that the grammar derives, and its chance on a nominal and a numeric attribute.

    A form is its number of tests, and then those.
    """
    productions: dict[str, list[list[str]]] = {}
    for line in filter(None, map(str.strip, re.split(r"[;\n]", re.sub(r"#.*", "", grammar)))):
        symbol, arrow, alternatives = map(str.strip, line.partition("->"))
        if not arrow or not re.fullmatch(r"[\w-]+", symbol) or symbol in TESTS:
            raise SettingError("grammar", f"{line!r} should be a new symbol, ->, and alternatives between |")
        productions.setdefault(symbol, []).extend(
            re.split(r"\s+or\s+", a.strip()) for a in alternatives.split("|")
        )
    if absent := [start for start in _STARTS if start not in productions]:
        raise SettingError("grammar", f"it needs a line that starts with '{absent[0]} ->'")
    if len(productions) > MOST_SYMBOLS:
        raise SettingError("grammar", f"it may define at most {MOST_SYMBOLS} symbols")
    known: dict[str, _Forms] = {name: {(test,): 1.0} for test, name in enumerate(TESTS)}
    by_start = [_expand(start, productions, known, ()) for start in _STARTS]
    forms = sorted(by_start[0].keys() | by_start[1].keys())
    width = max(map(len, forms))
    table = np.array([[len(form), *form, *[0] * (width - len(form))] for form in forms], np.int64)
    return table, np.array([[chances.get(form, 0.0) for form in forms] for chances in by_start])


def _expand(
    symbol: str, productions: dict[str, list[list[str]]], known: dict[str, _Forms], above: tuple[str, ...]
) -> _Forms:
    if symbol in known:
        return known[symbol]
    if symbol in above:
        raise SettingError("grammar", f"{symbol!r} derives itself; write the alternatives out")
    if symbol not in productions:
        raise SettingError("grammar", unknown("symbol", symbol, [*TESTS, *productions]))
    forms: _Forms = {}
    for alternative in productions[symbol]:
        partial: list[tuple[tuple[int, ...], float]] = [((), 1.0 / len(productions[symbol]))]
        for member in alternative:
            tails = _expand(member, productions, known, (*above, symbol)).items()
            partial = [(head + tail, p * q) for head, p in partial for tail, q in tails]
            if len(partial) + len(forms) > MOST_FORMS or max(len(form) for form, _ in partial) > MOST_TESTS:
                limits = f"{MOST_FORMS:,} forms of at most {MOST_TESTS} tests"
                raise SettingError("grammar", f"{symbol!r} derives too much; the limit is {limits}")
        for form, chance in partial:
            forms[form] = forms.get(form, 0.0) + chance
    known[symbol] = forms
    return forms


_STANDARD_FORMS, _STANDARD_CHANCES = derive(STANDARD)


@representations.register("grammar")
@part
class Grammar(NamedTuple):
    """A gene for the form of the condition, or "any", then two values for each of its tests (LOGENPRO)."""

    cells: Bins = FINE
    forms: Ints = _STANDARD_FORMS
    chances: Floats = _STANDARD_CHANCES

    def cuts(self, values: Floats) -> Floats:
        return quantile_cuts(values, self.cells)

    def length(self, column: Column) -> int:
        return 2 * int(self.forms.shape[1]) - 1

    def wildcard(self, genes: Floats, column: Column) -> None:
        fill(genes, 0.0)
        genes[0] = _ANY

    def cover(self, genes: Floats, column: Column, cell: int, rng: Rng) -> None:
        """Derive a condition, and choose the values of its first test so that it admits the cell."""
        self.grow(genes, column, rng)
        test = self.forms[int(genes[0]), 1]
        below, above = rng.below(cell + 1), cell + rng.below(column.cells - cell)
        if test == _UNEQUAL:
            genes[1] = rng.other_than(cell, max(2, column.cells))
        else:
            genes[1] = cell if test == _EQUAL else above if test == _AT_MOST else below
            genes[2] = above

    def mutate(self, genes: Floats, position: int, column: Column, cell: int, rng: Rng) -> None:
        """Regrow the subtree at a gene: the whole condition, or one value that it uses."""
        if position > 0 and genes[0] != _ANY:
            term = (position - 1) // 2 % self.forms[int(genes[0]), 0]
            is_second = self.forms[int(genes[0]), 1 + term] == _BETWEEN and position % 2 == 0
            genes[1 + 2 * term + int(is_second)] = rng.below(column.cells)
        elif genes[0] != _ANY and rng.chance(0.5):
            self.wildcard(genes, column)
        else:
            self.grow(genes, column, rng)
        if cell != ANY_CELL and not self.admits(genes, cell):
            self.cover(genes, column, cell, rng)

    def generalise(self, genes: Floats, column: Column, rng: Rng) -> None:
        self.wildcard(genes, column)

    def express(self, genes: Floats, column: Column, admitted: Words) -> None:
        if genes[0] == _ANY:
            bits.add_range(admitted, 0, column.cells)
            return
        for term in range(self.forms[int(genes[0]), 0]):
            low, high, is_inside = self.span(genes, term, column.cells)
            if is_inside:
                bits.add_range(admitted, low, high)
            else:
                bits.add_range(admitted, 0, low)
                bits.add_range(admitted, high, column.cells)

    def admits(self, genes: Floats, cell: int) -> bool:
        if genes[0] == _ANY:
            return True
        for term in range(self.forms[int(genes[0]), 0]):
            low, high, is_inside = self.span(genes, term, cell + 1)
            if (low <= cell < high) == is_inside:
                return True
        return False

    def span(self, genes: Floats, term: int, cells: int) -> tuple[int, int, bool]:
        """The cells from one up to another, and whether the test admits those or the rest."""
        test, value, other = (
            self.forms[int(genes[0]), 1 + term],
            int(genes[1 + 2 * term]),
            int(genes[2 + 2 * term]),
        )
        if test == _BETWEEN:
            return min(value, other), min(cells, max(value, other) + 1), True
        low = 0 if test == _AT_MOST else min(cells, value)
        return low, cells if test == _AT_LEAST else min(cells, value + 1), bool(test != _UNEQUAL)

    def grow(self, genes: Floats, column: Column, rng: Rng) -> None:
        genes[0] = rng.spin(self.chances[int(column.ordered)])
        for i in range(1, len(genes)):
            genes[i] = rng.below(column.cells)
