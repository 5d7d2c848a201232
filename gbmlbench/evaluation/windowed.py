"""Evaluate single rules on windows, for a GA in which many children repeat an earlier rule."""

from typing import NamedTuple

import numpy as np

from gbmlbench.compiled import Floats, Ints, Words, bits, lanes, part, stretches
from gbmlbench.compiled.arrays import fill
from gbmlbench.credit.batch import RowSet, RuleTally
from gbmlbench.evaluation.rule import RuleEvaluator
from gbmlbench.evaluation.strata import Strata
from gbmlbench.rules.matching.matcher import places_for
from gbmlbench.rules.matching.row_index import RowIndex

_MOST_RULES = 512
_NO_WINDOW = -1


@part
class WindowedEvaluator(NamedTuple):
    """Has its own index, in which each window is a stretch of rows, and a hash table of tallies."""

    evaluator: RuleEvaluator
    remembers: bool  #: A tally from the table has no rows, so credit that reads those needs it off.
    window: Ints  #: One number, made of the first row in play and how many there are.
    windows: Ints  #: By entry, as are the rest.
    genes: Floats
    matched: Ints
    shares: Floats  #: Generality, specificity and theory length.

    @staticmethod
    def of(whole: RuleEvaluator, remembers: bool) -> "WindowedEvaluator":
        encoding, genes = whole.encoding, len(whole.encoding.owner)
        rows = RowIndex.of(whole.rows.cells, whole.rows.labels, encoding.classes)
        entries = places_for(genes + encoding.classes, _MOST_RULES)
        return WindowedEvaluator(
            RuleEvaluator.of(encoding, rows, whole.credit),
            remembers,
            np.zeros(1, np.int64),
            np.full(entries, _NO_WINDOW),
            np.zeros((entries, genes)),
            np.zeros((entries, encoding.classes), np.int64),
            np.zeros((entries, 3)),
        )

    def adopt(self, strata: Strata) -> None:
        """Gather the rows that have just been dealt."""
        strata.gather(self.evaluator.rows)
        self.evaluator.forget()
        fill(self.windows, _NO_WINDOW)

    def look_at(self, rows: Words) -> None:
        """Put one of the adopted windows in play."""
        self.evaluator.look_at(rows)
        self.window[0] = bits.next_with(rows, 0, 64 * len(rows), True) << 32 | self.evaluator.available.sum()

    def cost(self, rule: Floats) -> int:
        return int(self.window[0] & 0xFFFFFFFF)

    def tally(self, rule: Floats) -> RuleTally:
        genes, window = len(rule) - 1, self.window[0]
        entry = (stretches.digest(rule, 0, genes) + (window >> 32)) & (len(self.windows) - 1)
        matched, shares = self.matched[entry], self.shares[entry]
        if self.windows[entry] != window or not stretches.same(rule, 0, self.genes[entry], 0, genes):
            new = self.evaluator.tally(rule)
            self.windows[entry] = window if self.remembers else _NO_WINDOW
            lanes.move(rule[:genes], self.genes[entry])
            lanes.move(new.matched, matched)
            shares[0], shares[1], shares[2] = new.generality, new.specificity, new.theory_length
        tally, kept = (
            self.evaluator.tally_of(
                self.evaluator.encoding.label(rule), matched, shares[0], shares[1], shares[2]
            ),
            int(not self.remembers),
        )
        members, in_play, member_of, of_class = tally.covered
        covered = RowSet(
            members, in_play, member_of[: kept * len(member_of)], of_class[: kept * len(of_class)]
        )
        return RuleTally(
            tally.label, matched, tally.available, shares[0], shares[1], shares[2], covered, tally.class_sizes
        )

    def fitness(self, rule: Floats) -> float:
        return self.evaluator.credit.score_rule(self.tally(rule))
