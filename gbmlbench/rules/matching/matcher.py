"""Match whole rules against all rows. Children inherit most conditions, so each is worked out only once."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from gbmlbench.compiled import Floats, Ints, Words, bits, compiled, lanes, part, stretches
from gbmlbench.compiled.arrays import copy, fill
from gbmlbench.rules.encoding import Encoding
from gbmlbench.rules.grid import Column
from gbmlbench.rules.matching.row_index import RowIndex
from gbmlbench.rules.representation import Representation

_MOST_PLACES, _MEMO_BYTES = 256, 64 << 20  # More places would miss the processor's cache more often.


class Measure(Protocol):
    def of(
        self, representation: Representation, genes: Floats, admitted: Words, column: Column
    ) -> tuple[float, float]:
        """A condition's specificity and its length."""


def places_for(words: int, most: int) -> int:
    """How many places of this many words a memo has: a power of two."""
    return min(most, 1 << max(1, (_MEMO_BYTES // (8 * words)).bit_length() - 1))


@part
class Matcher(NamedTuple):
    """Each attribute has a hash table of conditions, in which a newcomer evicts whatever is in its place.

    The hottest indices are cast to unsigned, which spares Numba's check for a negative one.
    """

    measure: Measure
    blank: Floats  #: The rule of wildcards.
    blank_lengths: Floats  #: Of its conditions, and then their sum.
    last_genes: Words  #: The genes that end an attribute or a word.
    places: int  #: In each table.
    genes: Floats  #: The conditions in each table, end to end.
    is_tested: NDArray[np.uint8]  #: By entry: a place in one of the tables.
    specificity: Floats
    extra_length: Floats  #: Beyond the wildcard's.
    passing: Words  #: The rows that pass each entry's test, end to end.
    used: Ints  #: The attributes of the last rule.
    entries: Ints  #: Theirs.
    unknown: Ints  #: Positions in those two.
    tests: Ints  #: Where its tests are in `passing`.
    admitted: Words

    @staticmethod
    def of(encoding: Encoding, rows: RowIndex, measure: Measure) -> "Matcher":
        attributes, genes = encoding.grid.attributes(), len(encoding.owner)
        places = places_for(genes + attributes * len(rows.active), _MOST_PLACES)
        entries = attributes * places
        blank, lengths = np.zeros(genes), np.zeros(attributes + 1)
        _write_blank(encoding, measure, blank, np.zeros(encoding.mask_length(), np.int64), lengths)
        last_genes = bits.pack(np.diff(encoding.owner, append=-1) != 0) | np.int64(-1 << 63)
        return Matcher(
            measure,
            blank,
            lengths,
            last_genes,
            places,
            genes=np.full(places * genes, np.nan),
            is_tested=np.zeros(entries, np.uint8),
            specificity=np.zeros(entries),
            extra_length=np.zeros(entries),
            passing=lanes.zeros(entries * len(rows.active)),
            used=np.zeros(attributes + 1, np.int64),
            entries=np.zeros(attributes, np.int64),
            unknown=np.zeros(attributes, np.int64),
            tests=np.zeros(attributes, np.int64),
            admitted=np.zeros(encoding.mask_length(), np.int64),
        )

    def forget(self) -> None:
        """Call it when the rows are arranged anew, or those in play lie in other words."""
        fill(self.genes, np.nan)

    def look_up(self, encoding: Encoding, rows: RowIndex, rule: Floats) -> tuple[int, float, float]:
        """How many attributes the rule tests, and the sums of its conditions' specificities and lengths."""
        used = self.list_used(encoding.owner, rule)
        for i in range(self.find(encoding.first_gene, rule, used)):
            self.work_out(encoding, rows, rule, self.unknown[i])
        tests, specificity, length = 0, 0.0, self.blank_lengths[-1]
        for i in range(used):
            entry = np.uint64(self.entries[i])
            self.tests[np.uint64(tests)] = self.entries[i] * len(rows.active)
            tests += int(self.is_tested[entry] != 0)
            specificity += self.specificity[entry]
            length += self.extra_length[entry]
        return tests, specificity, length

    def list_used(self, owner: Ints, rule: Floats) -> int:
        """List the attributes that do not hold the wildcard, and return how many there are."""
        used, previous = 0, -1
        for word in range(len(self.last_genes)):
            differs, start = 0, 64 * word
            for i in range(start, min(start + 64, len(owner)), lanes.WIDTH):
                left = len(owner) - i
                changed = lanes.load_some(rule, i, left) ^ lanes.load_some(self.blank, i, left)
                differs |= lanes.nonzero(changed) << (i - start)
            ends = bits.any_in_fields(differs, self.last_genes[word])
            while ends:
                attribute = owner[np.uint64(start + bits.lowest_bit(ends))]
                self.used[np.uint64(used)] = attribute
                used += int(attribute != previous)  # Its genes may lie in several words.
                ends, previous = bits.without_lowest(ends), attribute
        return used

    def find(self, first_gene: Ints, rule: Floats, used: int) -> int:
        """Note each used condition's entry, and list those whose entries hold something else.

        Nothing branches on the answer, so the processor overlaps the look-ups.
        """
        unknown = 0
        for i in range(used):
            attribute = self.used[i]
            start = first_gene[np.uint64(attribute)]
            genes = first_gene[np.uint64(attribute + 1)] - start
            if genes == 1:
                place = stretches.digest_one(rule[np.uint64(start)]) & (self.places - 1)
                is_known = rule[np.uint64(start)] == self.genes[np.uint64(start * self.places + place)]
            else:
                place = stretches.digest(rule, start, genes) & (self.places - 1)
                is_known = stretches.same(rule, start, self.genes, start * self.places + place * genes, genes)
            self.entries[i], self.unknown[np.uint64(unknown)] = attribute * self.places + place, i
            unknown += 1 - int(is_known)
        return unknown

    def work_out(self, encoding: Encoding, rows: RowIndex, rule: Floats, position: int) -> None:
        attribute, entry = self.used[position], self.entries[position]
        start = encoding.first_gene[attribute]
        genes, column = rule[start : encoding.first_gene[attribute + 1]], encoding.grid.column(attribute)
        copy(genes, self.genes[start * self.places + (entry & (self.places - 1)) * len(genes) :])
        admitted = self.admitted[encoding.first_word[attribute] : encoding.first_word[attribute + 1]]
        fill(admitted, 0)
        is_tested = encoding.express_condition(genes, column, admitted)
        if is_tested:
            rows.match(attribute, admitted, self.passing[entry * len(rows.active) :])
        self.is_tested[entry] = is_tested
        self.specificity[entry], length = self.measure.of(encoding.representation, genes, admitted, column)
        self.extra_length[entry] = length - self.blank_lengths[attribute]

    def narrow(self, rows: RowIndex, tests: int, among: Words, covered: Words) -> None:
        """Write those of some rows that pass the tests of the rule last looked up, for the words in play."""
        for i in range(rows.extent[0], rows.extent[1], lanes.WIDTH):
            left = lanes.load(among, i)
            for test in range(tests):
                left = left & lanes.load(self.passing, self.tests[test] + i)
            lanes.store(covered, i, left)


@compiled
def _write_blank(encoding: Encoding, measure: Measure, blank: Floats, mask: Words, lengths: Floats) -> None:
    for attribute in range(encoding.grid.attributes()):
        encoding.drop(blank, attribute)
        genes, column = encoding.genes(blank, attribute), encoding.grid.column(attribute)
        admitted = mask[encoding.first_word[attribute] : encoding.first_word[attribute + 1]]
        encoding.express_condition(genes, column, admitted)
        lengths[attribute] = measure.of(encoding.representation, genes, admitted, column)[1]
        lengths[-1] += lengths[attribute]
