"""Match one example against all rules, 64 rules at a time."""

from typing import NamedTuple

import numpy as np

from gbmlbench.compiled import Cells, Ints, Words, bits, part
from gbmlbench.compiled.arrays import copy, natural
from gbmlbench.rules.encoding import Encoding
from gbmlbench.rules.matching.match_sets import MatchSets


@part
class RuleIndex(NamedTuple):
    """The masks of a population, with the same transposed or, if smaller, the rows' match sets."""

    masks: Words
    admitting: Words  #: For each cell of each attribute, the slots whose rule admits it.
    first_cell: Ints
    cell_of_word: Ints  #: The row of `admitting` for the lowest bit of each word of a mask.
    match_sets: MatchSets

    @staticmethod
    def of(encoding: Encoding, slots: int, rows: Cells | None = None) -> "RuleIndex":
        """`rows` are the examples that it will be asked about, if those are known."""
        first_cell, first_word = encoding.grid.first_cell, encoding.first_word
        offsets = np.repeat(first_cell[:-1] - 64 * first_word[:-1], np.diff(first_word))
        is_by_row = rows is not None and len(rows) < first_cell[-1]
        return RuleIndex(
            np.zeros((slots, encoding.mask_length()), np.int64),
            np.zeros((0 if is_by_row else first_cell[-1], bits.words_for(slots)), np.int64),
            first_cell,
            offsets + 64 * np.arange(encoding.mask_length()),
            MatchSets.of(encoding, slots, rows if is_by_row else None),
        )

    def put(self, slot: int, mask: Words) -> None:
        """Give a slot a new mask, touching only the cells where it differs from the slot's last."""
        if self.match_sets.are_kept():
            copy(mask, self.masks[slot])
            self.match_sets.put(slot, mask)
            return
        slot_word, slot_bit = natural(slot) >> 6, bits.bit(slot)
        for i in range(len(mask)):
            changed, first = self.masks[slot, i] ^ mask[i], self.cell_of_word[i]
            self.masks[slot, i] = mask[i]
            while changed:
                cell = natural(first + bits.lowest_bit(changed))
                self.admitting[cell, slot_word] ^= slot_bit
                changed = bits.without_lowest(changed)

    def narrow(self, example: Cells, row: int, slots: Words) -> None:
        """Remove from `slots` those whose rule does not match the example, which may be this training row."""
        if not self.match_sets.are_kept():
            self.narrow_by_cells(example, slots)
        elif self.match_sets.knows(example, row):
            bits.intersect(slots, self.match_sets.of_row[row])
        else:
            self.narrow_one_by_one(example, slots)

    def narrow_one_by_one(self, example: Cells, slots: Words) -> None:
        first_word = self.match_sets.first_word
        for slot in range(min(len(self.masks), 64 * len(slots))):
            for attribute in range(len(example) if bits.has(slots, slot) else 0):
                if not bits.has(self.masks[slot], 64 * first_word[attribute] + example[attribute]):
                    bits.discard(slots, slot)
                    break

    def narrow_by_cells(self, example: Cells, slots: Words) -> None:
        for attribute in range(0, len(example), 4):
            first, second = self.row(example, attribute), self.row(example, attribute + 1)
            third, fourth = self.row(example, attribute + 2), self.row(example, attribute + 3)
            for i in range(len(slots)):
                slots[i] &= first[i] & second[i] & third[i] & fourth[i]

    def row(self, example: Cells, attribute: int) -> Words:
        """The slots that admit the example's value. Past the last attribute, that one's."""
        attribute = min(attribute, len(example) - 1)
        slots: Words = self.admitting[self.first_cell[attribute] + example[attribute]]
        return slots
