"""Count what one rule does on the training rows, and hand the counts to batch credit."""

from typing import NamedTuple

import numpy as np

from gbmlbench.compiled import Floats, Ints, Rng, Words, lanes, part
from gbmlbench.compiled.arrays import fill, highest
from gbmlbench.credit.batch import RuleCredit, RuleTally
from gbmlbench.rules import theory
from gbmlbench.rules.encoding import Encoding
from gbmlbench.rules.matcher import Matcher
from gbmlbench.rules.row_index import RowIndex


@part
class RuleJudge(NamedTuple):
    """The objective for single rules. After an evaluation, `covered` and `matched` are that rule's."""

    encoding: Encoding
    rows: RowIndex
    credit: RuleCredit
    relabel: bool  #: Give each rule the most frequent class of its rows before scoring it.
    matcher: Matcher
    covered: Words
    matched: Ints
    available: Ints

    @staticmethod
    def of(encoding: Encoding, rows: RowIndex, credit: RuleCredit, relabel: bool = False) -> "RuleJudge":
        matcher, covered = Matcher.of(encoding, rows, theory.Alone()), lanes.zeros(len(rows.active))
        available = np.bincount(rows.labels, minlength=encoding.classes)
        return RuleJudge(encoding, rows, credit, relabel, matcher, covered, 0 * available, available)

    def look_at(self, rows: Words) -> None:
        """Put these rows in play."""
        if self.rows.look_at(rows):
            self.forget()
        self.rows.count_classes(rows, self.available)

    def forget(self) -> None:
        self.matcher.forget()
        fill(self.covered, 0)

    def trim(self, rule: Floats, rng: Rng) -> int:
        return len(rule)

    def cost(self, rule: Floats) -> int:
        return int(self.available.sum())

    def tally(self, rule: Floats) -> RuleTally:
        tests, specificity, length = self.matcher.look_up(self.encoding, self.rows, rule)
        self.matcher.narrow(self.rows, tests, self.rows.active, self.covered)
        self.rows.count_classes(self.covered, self.matched)
        if self.relabel:
            rule[-1] = highest(self.matched)
        attributes = self.encoding.grid.attributes()
        shares = 1.0 - tests / attributes, specificity / attributes, length / attributes
        return RuleTally(int(rule[-1]), self.matched, self.available, shares[0], shares[1], shares[2])

    def fitness(self, rule: Floats) -> float:
        return self.credit.score_rule(self.tally(rule))
