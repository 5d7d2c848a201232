"""Match one condition against all rows, 512 rows at a time."""

from typing import NamedTuple

import numpy as np

from gbmlbench.compiled import Cells, Ints, Words, bits, compiled, lanes, part
from gbmlbench.compiled.arrays import copy, fill

_FEW_CLASSES = 16
_GRAIN = 64  # Words. Matching fewer rows than this would save less than it costs to forget the others.


@part
class RowIndex(NamedTuple):
    """Training rows as bitsets, padded to whole lanes.

    A cell's number is split into a high and a low digit, and each value of each digit has a bitset of the
    rows with a smaller one. Three of those give the rows below a cell, and 255 cells need 34 and not 255.
    """

    cells: Cells
    labels: Ints
    occupied: Ints  #: For each attribute, the cell after the last that holds a row.
    low_bits: Ints  #: The size of each attribute's low digit.
    first_set: Ints  #: Where each attribute's high and low digits start in `smaller`, and then the total.
    smaller: Words  #: The digits' bitsets, end to end.
    of_class: Words
    active: Words  #: The rows in play: all, until a learner removes some or picks a window.
    extent: Ints  #: The words from one up to another that hold the rows in play, and the words in use.
    edges: Ints  #: Scratch.
    member_of: Ints  #: By training row: its member in a bitset, or -1 if it is not indexed.
    label_of: Ints  #: By member.

    @staticmethod
    def of(cells: Cells, labels: Ints, classes: int) -> "RowIndex":
        words, occupied = lanes.padded(bits.words_for(len(labels))), cells.max(axis=0).astype(np.int64) + 1
        low_bits = np.array([int(cell).bit_length() // 2 for cell in occupied - 1])
        sizes = np.stack([(occupied - 1 >> low_bits) + 2, (1 << low_bits) + 1], axis=1)
        first_set = np.append(0, np.cumsum(sizes))
        bitsets = lanes.zeros(first_set[-1] * words), lanes.zeros(classes, words), lanes.zeros(words)
        scratch = np.zeros(3, np.int64), np.zeros(2 * occupied.max(), np.int64)
        index = RowIndex(
            cells,
            labels,
            occupied,
            low_bits,
            first_set,
            *bitsets,
            *scratch,
            *np.zeros((2, len(labels)), np.int64),
        )
        _arrange(index, np.arange(len(labels)))
        return index

    def arrange(self, order: Ints) -> None:
        """Index only these rows, and put them in play. Member i of a bitset is then row `order[i]`."""
        words, used = len(self.active), (len(order) + 511) // 512 * lanes.WIDTH
        fill(self.smaller, 0)
        fill(self.active, 0)
        fill(self.member_of, -1)
        for label in range(len(self.of_class)):
            fill(self.of_class[label], 0)
        bits.add_range(self.active, 0, len(order))
        self.extent[0], self.extent[1], self.extent[2] = 0, used, used
        for member in range(len(order)):
            self.member_of[order[member]], self.label_of[member] = member, self.labels[order[member]]
            bits.add(self.of_class[self.labels[order[member]]], member)
            for attribute in range(len(self.occupied)):
                high, low = self.sets_of(attribute, int(self.cells[order[member], attribute]))
                bits.add(self.smaller, 64 * words * (high + 1) + member)
                bits.add(self.smaller, 64 * words * (low + 1) + member)
        for digit in range(len(self.first_set) - 1):
            for start in range(words * self.first_set[digit], words * (self.first_set[digit + 1] - 1), words):
                for i in range(start, start + used, lanes.WIDTH):
                    both = lanes.load(self.smaller, i) | lanes.load(self.smaller, i + words)
                    lanes.store(self.smaller, i + words, both)

    def sets_of(self, attribute: int, cell: int) -> tuple[int, int]:
        """The bitsets of the rows with a smaller high digit than the cell, and with a smaller low one."""
        high = cell >> self.low_bits[attribute]
        low = cell - (high << self.low_bits[attribute])
        return int(self.first_set[2 * attribute] + high), int(self.first_set[2 * attribute + 1] + low)

    def look_at(self, rows: Words) -> bool:
        """Put these rows in play. Returns whether they lie in other words than those before."""
        copy(rows, self.active)
        start, stop = 0, int(self.extent[2])
        while stop > 0 and rows[stop - 1] == 0:
            stop -= 1
        while start < stop and rows[start] == 0:
            start += 1
        start, stop = start & -_GRAIN, min(self.extent[2], (stop + _GRAIN - 1) & -_GRAIN)
        has_moved = start != self.extent[0] or stop != self.extent[1]
        self.extent[0], self.extent[1] = start, stop
        return bool(has_moved)

    def match(self, attribute: int, admitted: Words, passing: Words) -> None:
        """Write the rows in admitted cells, for the words in play.

        Wherever a cell is admitted and the one before is not, or the reverse, all rows from it on flip.
        """
        smaller, words, edges, found = self.smaller, len(self.active), self.edges, 0
        cells, before = self.occupied[attribute], admitted[0] & 1
        for word in range((cells + 63) >> 6):
            changes = admitted[word] ^ (admitted[word] << 1 | before)
            changes &= ~(np.int64(-2) << min(63, cells - 1 - 64 * word))
            before = admitted[word] >> 63 & 1
            while changes:
                high, low = self.sets_of(attribute, 64 * word + bits.lowest_bit(changes))
                edges[found], edges[found + 1] = words * high, words * low
                changes, found = bits.without_lowest(changes), found + 2
        first = lanes.repeat(-(admitted[0] & 1))
        for i in range(self.extent[0], self.extent[1], lanes.WIDTH):
            rows = first
            for edge in range(0, found, 2):
                high, low = edges[edge] + i, edges[edge + 1] + i
                within = lanes.load(smaller, high + words) & lanes.load(smaller, low)
                rows = rows ^ ~(lanes.load(smaller, high) | within)
            lanes.store(passing, i, rows)

    def take_below(self, attribute: int, cell: int, left: Words, taken: Words, steps: range) -> None:
        """Move the rows in cells before this one from `left` to `taken`, in the lanes at these steps."""
        words, (high, low) = len(self.active), self.sets_of(attribute, min(cell, self.occupied[attribute]))
        smaller, high, low = self.smaller, words * high, words * low
        for i in steps:
            within = lanes.load(smaller, high + words + i) & lanes.load(smaller, low + i)
            below, rows = lanes.load(smaller, high + i) | within, lanes.load(left, i)
            lanes.store(taken, i, rows & below)
            lanes.store(left, i, rows & ~below)

    def in_cell(self, attribute: int, cell: int, i: int) -> int:
        """Word `i` of the rows in one cell, which must be below `occupied`."""
        smaller, words, (high, low) = self.smaller, len(self.active), self.sets_of(attribute, cell)
        high, low = words * high + i, words * low + i
        return int((smaller[high] ^ smaller[high + words]) & (smaller[low] ^ smaller[low + words]))

    def count_common(self, first: Words, second: Words) -> int:
        """The rows that two bitsets share, in the words in play."""
        return lanes.count_common(first, second, self.extent[0], self.extent[1])

    def count_classes(self, rows: Words, counts: Ints) -> None:
        """Class by class or, where there are many classes and few of these rows, row by row."""
        passes = len(counts) * (self.extent[1] - self.extent[0] + 2 * lanes.WIDTH) // lanes.WIDTH
        if len(counts) <= _FEW_CLASSES or 2 * self.count_common(rows, rows) > passes:
            for label in range(len(counts)):
                counts[label] = self.count_common(rows, self.of_class[label])
            return
        fill(counts, 0)
        for i in range(self.extent[0], self.extent[1]):
            word = rows[i]
            while word:
                counts[self.label_of[64 * i + bits.lowest_bit(word)]] += 1
                word = bits.without_lowest(word)


@compiled
def _arrange(index: RowIndex, order: Ints) -> None:
    index.arrange(order)
