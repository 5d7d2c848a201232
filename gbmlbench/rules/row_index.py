"""Match one rule against all rows, 64 rows at a time."""

from typing import NamedTuple

import numpy as np

from gbmlbench.compiled import Cells, Ints, Words, bits, compiled, part
from gbmlbench.compiled.arrays import copy
from gbmlbench.rules.encoding import Encoding


@part
class RowIndex(NamedTuple):
    """Training rows as bitsets."""

    cells: Cells
    labels: Ints
    first_cell: Ints
    first_word: Ints
    below: Words  #: For each cell of each attribute, the rows in that cell or a lower one.
    of_class: Words
    active: Words  #: The rows in play: all, until a learner removes some or picks a window.

    @staticmethod
    def of(encoding: Encoding, cells: Cells, labels: Ints) -> "RowIndex":
        first_cell = encoding.grid.first_cell
        words = bits.words_for(len(labels))
        below = np.zeros((first_cell[-1], words), np.int64)
        _accumulate(cells, first_cell, below)
        of_class = np.stack([bits.pack(labels == label) for label in range(encoding.classes)])
        active = bits.pack(np.ones(len(labels), np.bool_))
        return RowIndex(cells, labels, first_cell, encoding.first_word, below, of_class, active)

    def match(self, mask: Words, covered: Words) -> None:
        """Write the active rows that a rule matches."""
        copy(self.active, covered)
        self.narrow(mask, covered)

    def narrow(self, mask: Words, covered: Words) -> None:
        """Remove from `covered` the rows that a rule does not match."""
        for attribute in range(len(self.first_cell) - 1):
            first = self.first_cell[attribute]
            cells = self.first_cell[attribute + 1] - first
            admitted = mask[self.first_word[attribute] : self.first_word[attribute + 1]]
            start = bits.next_with(admitted, 0, cells, False)
            while start < cells:
                stop = bits.next_with(admitted, start, cells, True)
                upper = self.below[first + stop - 1]
                if start == 0:
                    bits.subtract(covered, upper)
                else:
                    lower = self.below[first + start - 1]
                    for i in range(len(covered)):
                        covered[i] &= lower[i] | ~upper[i]
                start = bits.next_with(admitted, stop, cells, False)

    def count_classes(self, rows: Words, counts: Ints) -> None:
        for label in range(len(counts)):
            counts[label] = bits.count_common(rows, self.of_class[label])


@compiled
def _accumulate(cells: Cells, first_cell: Ints, below: Words) -> None:
    for row in range(len(cells)):
        for attribute in range(cells.shape[1]):
            bits.add(below[first_cell[attribute] + cells[row, attribute]], row)
    for attribute in range(cells.shape[1]):
        for cell in range(first_cell[attribute] + 1, first_cell[attribute + 1]):
            for i in range(below.shape[1]):
                below[cell, i] |= below[cell - 1, i]
