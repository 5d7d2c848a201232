"""Count what rules and decision lists do on the training rows, and hand the counts to batch credit."""

from typing import NamedTuple

import numpy as np

from gbmlbench.compiled import Floats, Ints, Words, bits, part
from gbmlbench.compiled.arrays import bucket, copy, equal, highest
from gbmlbench.credit.batch import RuleCredit, RuleSetCredit, RuleSetTally, RuleTally
from gbmlbench.rules.encoding import Encoding
from gbmlbench.rules.row_index import RowIndex

_MEMO_BYTES = 8 << 20


@part
class RuleJudge(NamedTuple):
    """The objective for single rules. After an evaluation, `mask` and `covered` are that rule's."""

    encoding: Encoding
    rows: RowIndex
    credit: RuleCredit
    relabel: bool  #: Give each rule the most frequent class of its rows before scoring it.
    mask: Words
    covered: Words
    matched: Ints
    available: Ints

    @staticmethod
    def of(encoding: Encoding, rows: RowIndex, credit: RuleCredit, relabel: bool = False) -> "RuleJudge":
        mask = np.zeros(encoding.mask_length(), np.int64)
        available = np.bincount(rows.labels, minlength=encoding.classes)
        matched = np.zeros_like(available)
        return RuleJudge(
            encoding, rows, credit, relabel, mask, np.zeros_like(rows.active), matched, available
        )

    def cost(self, rule: Floats) -> int:
        return int(self.available.sum())

    def tally(self, rule: Floats) -> RuleTally:
        conditions = self.encoding.express(rule, self.mask)
        self.rows.match(self.mask, self.covered)
        self.rows.count_classes(self.covered, self.matched)
        if self.relabel:
            rule[-1] = highest(self.matched)
        generality = 1.0 - conditions / self.encoding.grid.attributes()
        specificity = self.encoding.specificity(self.mask)
        return RuleTally(int(rule[-1]), self.matched, self.available, generality, specificity)

    def fitness(self, rule: Floats) -> float:
        return self.credit.score_rule(self.tally(rule))


@part
class ListJudge(NamedTuple):
    """The objective for decision lists.

    Children share most rules with their parents, so each rule's rows are remembered in a hash table.
    """

    encoding: Encoding
    rows: RowIndex
    credit: RuleSetCredit
    default: int
    mask: Words
    undecided: Words
    everything: Words
    known_rules: Floats
    known_rows: Words
    known_specificity: Floats

    @staticmethod
    def of(encoding: Encoding, rows: RowIndex, credit: RuleSetCredit, default: int) -> "ListJudge":
        length, words = encoding.rule_length(), len(rows.active)
        entries = min(4096, max(64, _MEMO_BYTES // (8 * (length + words))))
        return ListJudge(
            encoding,
            rows,
            credit,
            default,
            mask=np.zeros(encoding.mask_length(), np.int64),
            undecided=np.zeros_like(rows.active),
            everything=rows.active.copy(),
            known_rules=np.full((entries, length), np.nan),
            known_rows=np.zeros((entries, words), np.int64),
            known_specificity=np.zeros(entries),
        )

    def cost(self, genome: Floats) -> int:
        return len(genome) // self.encoding.rule_length() * bits.count(self.rows.active)

    def look_up(self, rule: Floats) -> int:
        """The entry that holds this rule's rows."""
        entry = bucket(rule, len(self.known_rules))
        if not equal(rule, self.known_rules[entry]):
            copy(rule, self.known_rules[entry])
            self.encoding.express(rule, self.mask)
            copy(self.everything, self.known_rows[entry])
            self.rows.narrow(self.mask, self.known_rows[entry])
            self.known_specificity[entry] = self.encoding.specificity(self.mask)
        return entry

    def tally(self, genome: Floats) -> RuleSetTally:
        undecided, length = self.undecided, self.encoding.rule_length()
        copy(self.rows.active, undecided)
        rows = remaining = bits.count(undecided)
        correct, live_rules, theory = 0, 0, 0.0
        for start in range(0, len(genome), length):
            if remaining == 0:
                break
            rule = genome[start : start + length]
            entry = self.look_up(rule)
            covered, right = self.known_rows[entry], self.rows.of_class[int(rule[-1])]
            decided = 0
            for i in range(len(undecided)):
                decided += bits.popcount(undecided[i] & covered[i])
                correct += bits.popcount(undecided[i] & covered[i] & right[i])
                undecided[i] &= ~covered[i]
            if decided > 0:
                remaining -= decided
                live_rules += 1
                theory += self.encoding.grid.attributes() * (1.0 + self.known_specificity[entry])
        correct += bits.count_common(undecided, self.rows.of_class[self.default])
        return RuleSetTally(correct / rows, len(genome) // length, live_rules, theory, self.encoding.classes)

    def fitness(self, genome: Floats) -> float:
        return self.credit.score_rule_set(self.tally(genome))
