"""Judge single rules on windows, for a GA in which many children repeat an earlier rule."""

from typing import NamedTuple

import numpy as np

from gbmlbench.compiled import Floats, Ints, Rng, Words, bits, lanes, part, stretches
from gbmlbench.compiled.arrays import fill
from gbmlbench.credit.batch import RuleTally
from gbmlbench.credit.rule_judge import RuleJudge
from gbmlbench.credit.windows import Windows
from gbmlbench.rules.matcher import places_for
from gbmlbench.rules.row_index import RowIndex

_MOST_RULES = 2048
_NO_WINDOW = -1


@part
class WindowJudge(NamedTuple):
    """Has its own index, in which each window is a stretch of rows, and a hash table of tallies."""

    judge: RuleJudge
    window: Ints  #: One number, made of the first row in play and how many there are.
    windows: Ints  #: By entry, as are the rest.
    genes: Floats
    matched: Ints
    shares: Floats  #: Generality, specificity and theory length.

    @staticmethod
    def of(whole: RuleJudge) -> "WindowJudge":
        encoding, genes = whole.encoding, len(whole.encoding.owner)
        rows = RowIndex.of(whole.rows.cells, whole.rows.labels, encoding.classes)
        entries = places_for(genes + encoding.classes, _MOST_RULES)
        return WindowJudge(
            RuleJudge.of(encoding, rows, whole.credit),
            np.zeros(1, np.int64),
            np.full(entries, _NO_WINDOW),
            np.zeros((entries, genes)),
            np.zeros((entries, encoding.classes), np.int64),
            np.zeros((entries, 3)),
        )

    def adopt(self, windows: Windows) -> None:
        """Gather the rows that have just been dealt."""
        windows.gather(self.judge.rows)
        self.judge.forget()
        fill(self.windows, _NO_WINDOW)

    def look_at(self, rows: Words) -> None:
        """Put one of the adopted windows in play."""
        self.judge.look_at(rows)
        self.window[0] = bits.next_with(rows, 0, 64 * len(rows), True) << 32 | self.judge.available.sum()

    def trim(self, rule: Floats, rng: Rng) -> int:
        return len(rule)

    def cost(self, rule: Floats) -> int:
        return int(self.window[0] & 0xFFFFFFFF)

    def tally(self, rule: Floats) -> RuleTally:
        genes, window = len(rule) - 1, self.window[0]
        entry = (stretches.digest(rule, 0, genes) + (window >> 32)) & (len(self.windows) - 1)
        matched, shares = self.matched[entry], self.shares[entry]
        if self.windows[entry] != window or not stretches.same(rule, 0, self.genes[entry], 0, genes):
            new = self.judge.tally(rule)
            self.windows[entry] = window
            lanes.move(rule[:genes], self.genes[entry])
            lanes.move(new.matched, matched)
            shares[0], shares[1], shares[2] = new.generality, new.specificity, new.theory_length
        return RuleTally(int(rule[-1]), matched, self.judge.available, shares[0], shares[1], shares[2])

    def fitness(self, rule: Floats) -> float:
        return self.judge.credit.score_rule(self.tally(rule))
