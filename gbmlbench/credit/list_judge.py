"""Count what a decision list does on the training rows, and hand the counts to batch credit."""

from typing import NamedTuple

import numpy as np

from gbmlbench.compiled import Floats, Ints, Rng, Words, bits, lanes, part, stretches
from gbmlbench.compiled.arrays import fill
from gbmlbench.credit.batch import RuleSetCredit, RuleSetTally
from gbmlbench.rules import adaptive_intervals, theory
from gbmlbench.rules.encoding import Encoding
from gbmlbench.rules.matcher import Matcher, places_for
from gbmlbench.rules.row_index import RowIndex

KEEP_ALL = 1 << 40
_MOST_RULES = 4096  # That a ListJudge remembers.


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
    cuts: Ints  #: Those that `simplify` took from each of its rules.
    entries: Ints  #: Where its rules are remembered.
    adaptive: Ints  #: The genes of a rule that are adaptive intervals.
    simple: Floats
    matcher: Matcher
    in_play: Ints  #: One number: how many rows are.
    undecided: Words
    everything: Words
    known_rules: Floats  #: Without their classes.
    known_rows: Words
    known_length: Floats

    @staticmethod
    def of(
        encoding: Encoding, rows: RowIndex, credit: RuleSetCredit, default: int, max_rules: int
    ) -> "ListJudge":
        genes, words = len(encoding.owner), len(rows.active)
        entries, is_adaptive = places_for(genes + words, _MOST_RULES), adaptive_intervals.find(encoding)[1]
        return ListJudge(
            encoding,
            rows,
            credit,
            default=np.array([default]),
            fewest_kept=np.array([KEEP_ALL]),
            fired=np.zeros(bits.words_for(max_rules), np.int64),
            cuts=np.zeros(max_rules, np.int64),
            entries=np.zeros(max_rules, np.int64),
            adaptive=encoding.first_gene[:-1][is_adaptive != 0],
            simple=np.zeros(max_rules * (genes + 1)),
            matcher=Matcher.of(encoding, rows, theory.InList(is_adaptive)),
            in_play=np.array([len(rows.labels)]),
            undecided=lanes.zeros(words),
            everything=rows.active.copy(),
            known_rules=np.full((entries, genes), np.nan),
            known_rows=lanes.zeros(entries, words),
            known_length=np.zeros(entries),
        )

    def look_at(self, rows: Words) -> None:
        """Put these rows in play."""
        if self.rows.look_at(rows):
            self.matcher.forget()
            fill(self.known_rules[:, 0], np.nan)
        self.in_play[0] = bits.count(rows)

    def cost(self, genome: Floats) -> int:
        return len(genome) // self.encoding.rule_length() * int(self.in_play[0])

    def simplify(self, genome: Floats) -> Floats:
        """The list without its adaptive intervals' cuts, which change far more often than its rows."""
        if len(self.adaptive) == 0:
            return genome
        simple, length = self.simple[: len(genome)], self.encoding.rule_length()
        lanes.move(genome, simple)
        for number in range(len(genome) // length):
            total = 0
            for i in range(len(self.adaptive)):
                position = np.uint64(number * length + self.adaptive[i])
                simple[position], cuts = adaptive_intervals.simplified(genome[position])
                total += cuts
            self.cuts[number] = total
        return simple

    def find_entries(self, genome: Floats) -> None:
        """Send for all of a list's entries at once, so as not to wait for memory rule by rule."""
        length = self.encoding.rule_length()
        for number in range(len(genome) // length):
            entry = stretches.digest(genome, number * length, length - 1) & (len(self.known_rules) - 1)
            self.entries[number] = entry
            lanes.prefetch(self.known_rules[entry])
            lanes.prefetch(self.known_rows[entry][self.rows.extent[0] :][: 2 * lanes.WIDTH])

    def rows_of(self, rule: Floats, entry: int) -> Words:
        """The rows that a simplified rule matches, in the words in play."""
        genes = len(rule) - 1
        if not stretches.same(rule, 0, self.known_rules[entry], 0, genes):
            lanes.move(rule[:genes], self.known_rules[entry])
            tests, _, self.known_length[entry] = self.matcher.look_up(self.encoding, self.rows, rule)
            self.matcher.narrow(self.rows, tests, self.everything, self.known_rows[entry])
        rows: Words = self.known_rows[entry]
        return rows

    def tally(self, genome: Floats) -> RuleSetTally:
        undecided, length, rows = self.undecided, self.encoding.rule_length(), self.rows
        start, stop, rules = rows.extent[0], rows.extent[1], len(genome) // length
        for i in range(start, stop, lanes.WIDTH):
            lanes.store(undecided, i, lanes.load(rows.active, i))
        fill(self.fired, 0)
        genome = self.simplify(genome)
        self.find_entries(genome)
        hits, live_rules, total = lanes.repeat(0), 0, 0.0
        for number in range(rules):
            rule = genome[number * length : (number + 1) * length]
            entry = self.entries[number]
            covered, right = self.rows_of(rule, entry), rows.of_class[int(rule[-1])]
            decided = remaining = lanes.repeat(0)
            for i in range(start, stop, lanes.WIDTH):
                waiting = lanes.load(undecided, i)
                taken = waiting & lanes.load(covered, i)
                hits = hits + lanes.popcounts(taken & lanes.load(right, i))
                decided, remaining = decided | taken, remaining | waiting ^ taken
                lanes.store(undecided, i, waiting ^ taken)
            is_live = min(1, lanes.nonzero(decided))  # As a number, since a branch would be mispredicted.
            live_rules += is_live
            total += is_live * (self.known_length[entry] + self.cuts[number])
            self.fired[number >> 6] |= bits.bit(number) * is_live
            if not lanes.nonzero(remaining):
                break
        correct = lanes.total(hits)
        if self.default[0] >= 0:
            correct += rows.count_common(undecided, rows.of_class[self.default[0]])
        return RuleSetTally(correct / int(self.in_play[0]), rules, live_rules, total, self.encoding.classes)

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
                lanes.move(genome[number * length : (number + 1) * length], genome[kept * length :])
                kept += 1
        return kept * length
