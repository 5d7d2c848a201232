"""A population of genomes with room for its children."""

from typing import NamedTuple

import numpy as np

from gbmlbench.compiled import Floats, Ints, lanes, part


@part
class Pool(NamedTuple):
    """Positions below `size()` are the population, and children follow. Moving one copies no genes."""

    genes: Floats  #: By slot.
    lengths: Ints  #: By slot.
    slots: Ints  #: By position.
    fitness: Floats  #: By position; higher is better.
    parents: Ints  #: Scratch for selection.
    operators: Ints  #: By child of the last brood: how it was crossed, for a crossover that listens.
    members: Ints  #: One number: the size of the population.

    @staticmethod
    def of(capacity: int, length: int) -> "Pool":
        """An empty pool for up to `capacity` genomes of up to `length` genes, and as many children."""
        room = 2 * capacity + 2
        return Pool(
            np.zeros((room, length)),
            np.full(room, length),
            np.arange(room),
            np.full(room, -np.inf),
            np.zeros(room, np.int64),
            np.zeros(room, np.int64),
            np.zeros(1, np.int64),
        )

    def capacity(self) -> int:
        return len(self.slots) // 2 - 1

    def size(self) -> int:
        return int(self.members[0])

    def resize(self, size: int) -> None:
        self.members[0] = size

    def genome(self, position: int) -> Floats:
        slot = self.slots[position]
        return self.genes[slot, : self.lengths[slot]]

    def set_length(self, position: int, length: int) -> None:
        self.lengths[self.slots[position]] = length

    def clone(self, source: int, target: int) -> None:
        self.set_length(target, len(self.genome(source)))
        lanes.move(self.genome(source), self.genome(target))

    def exchange(self, first: int, second: int) -> None:
        self.slots[first], self.slots[second] = self.slots[second], self.slots[first]
        self.fitness[first], self.fitness[second] = self.fitness[second], self.fitness[first]
