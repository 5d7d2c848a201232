"""Count what rules and decision lists do on the training rows, and hand the counts to batch credit."""

from typing import NamedTuple

import numpy as np

from gbmlbench.compiled import Floats, Ints, Rng, Words, bits, part
from gbmlbench.compiled.arrays import bucket, copy, equal, fill, highest
from gbmlbench.credit.batch import RuleCredit, RuleSetCredit, RuleSetTally, RuleTally
from gbmlbench.rules import adaptive_intervals, theory
from gbmlbench.rules.encoding import Encoding
from gbmlbench.rules.row_index import RowIndex

KEEP_ALL = 1 << 40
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

    def look_at(self, rows: Words) -> None:
        """Put these rows in play."""
        copy(rows, self.rows.active)
        self.rows.count_classes(rows, self.available)

    def trim(self, rule: Floats, rng: Rng) -> int:
        return len(rule)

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
        length = theory.length_alone(self.encoding, self.mask)
        return RuleTally(int(rule[-1]), self.matched, self.available, generality, specificity, length)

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
    default: Ints  #: One number: the class of rows that no rule matches. If negative, they are errors.
    fewest_kept: Ints  #: One number: `trim` leaves this many rules.
    fired: Words  #: The rules of the last list that decided a row.
    is_adaptive: Ints
    mask: Words
    undecided: Words
    everything: Words
    known_rules: Floats
    known_rows: Words
    known_length: Floats

    @staticmethod
    def of(
        encoding: Encoding, rows: RowIndex, credit: RuleSetCredit, default: int, max_rules: int
    ) -> "ListJudge":
        length, words = encoding.rule_length(), len(rows.active)
        entries = min(4096, max(64, _MEMO_BYTES // (8 * (length + words))))
        return ListJudge(
            encoding,
            rows,
            credit,
            default=np.array([default]),
            fewest_kept=np.array([KEEP_ALL]),
            fired=np.zeros(bits.words_for(max_rules), np.int64),
            is_adaptive=adaptive_intervals.find(encoding)[1],
            mask=np.zeros(encoding.mask_length(), np.int64),
            undecided=np.zeros_like(rows.active),
            everything=rows.active.copy(),
            known_rules=np.full((entries, length), np.nan),
            known_rows=np.zeros((entries, words), np.int64),
            known_length=np.zeros(entries),
        )

    def look_at(self, rows: Words) -> None:
        """Put these rows in play."""
        copy(rows, self.rows.active)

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
            self.known_length[entry] = theory.length_in_list(self.encoding, self.is_adaptive, rule, self.mask)
        return entry

    def tally(self, genome: Floats) -> RuleSetTally:
        undecided, length = self.undecided, self.encoding.rule_length()
        copy(self.rows.active, undecided)
        fill(self.fired, 0)
        rows = remaining = bits.count(undecided)
        correct, live_rules, total = 0, 0, 0.0
        for number in range(len(genome) // length):
            if remaining == 0:
                break
            rule = genome[number * length : (number + 1) * length]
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
                total += self.known_length[entry]
                bits.add(self.fired, number)
        if self.default[0] >= 0:
            correct += bits.count_common(undecided, self.rows.of_class[self.default[0]])
        return RuleSetTally(correct / rows, len(genome) // length, live_rules, total, self.encoding.classes)

    def fitness(self, genome: Floats) -> float:
        return self.credit.score_rule_set(self.tally(genome))

    def trim(self, genome: Floats, rng: Rng) -> int:
        """Delete the rules of the list just scored that decided no row, and return its new length.

        If too few would be left, random ones are spared.
        """
        length = self.encoding.rule_length()
        rules, live, kept = len(genome) // length, bits.count(self.fired), 0
        if rules <= max(live, self.fewest_kept[0]):
            return len(genome)
        unused, spared = rules - live, self.fewest_kept[0] - live
        for number in range(rules):
            is_kept = bits.has(self.fired, number)
            if not is_kept:
                is_kept = rng.below(unused) < spared
                unused, spared = unused - 1, spared - int(is_kept)
            if is_kept:
                copy(genome[number * length : (number + 1) * length], genome[kept * length :])
                kept += 1
        return kept * length
