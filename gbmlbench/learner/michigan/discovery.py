"""How a Michigan population gains rules: the GA, and subsumption."""

from typing import NamedTuple

import numpy as np

from gbmlbench.compiled import Cells, Floats, Ints, Rng, Words, bits, part
from gbmlbench.compiled.arrays import copy
from gbmlbench.credit import OnlineCredit
from gbmlbench.ga import Crossover, Mutation, Selection
from gbmlbench.ga.selection import choose
from gbmlbench.rules import Encoding
from gbmlbench.rules.population import NO_SLOT, Members, Population


@part
class Subsumption(NamedTuple):
    """An experienced, accurate rule absorbs less general rules of the same action."""

    threshold: int
    of_children: bool
    in_niche: bool

    def could_subsume(self, population: Population, credit: OnlineCredit, slot: int) -> bool:
        return bool(population.experience[slot] > self.threshold) and credit.is_accurate(population, slot)

    def subsumer(
        self, population: Population, credit: OnlineCredit, parents: Ints, rule: Floats, mask: Words
    ) -> int:
        """The parent that absorbs a child, or NO_SLOT."""
        if self.of_children:
            for parent in parents:
                if (
                    population.action(parent) == rule[-1]
                    and self.could_subsume(population, credit, parent)
                    and population.is_more_general(parent, mask)
                ):
                    return int(parent)
        return NO_SLOT

    def absorb_niche(self, population: Population, credit: OnlineCredit, niche: Members) -> None:
        """Let the niche's most general subsumer absorb all that it can."""
        masks = population.matcher.masks
        general, most_cells = NO_SLOT, -1
        for slot in niche.slots():
            if self.could_subsume(population, credit, slot) and bits.count(masks[slot]) > most_cells:
                general, most_cells = slot, bits.count(masks[slot])
        if general == NO_SLOT:
            return
        for slot in niche.slots():
            if population.is_more_general(general, masks[slot]):
                copies = int(population.numerosity[slot])
                population.remove_copies(slot, copies)
                population.add_copies(general, copies)
                bits.discard(niche.bitset, slot)
        niche.refresh()


class Nursery(NamedTuple):
    """Scratch arrays for making rules."""

    copy_fitness: Floats
    copy_slot: Ints
    parents: Ints
    children: Floats
    mask: Words

    @staticmethod
    def of(encoding: Encoding, copies: int) -> "Nursery":
        return Nursery(
            np.zeros(copies),
            np.zeros(copies, np.int64),
            np.zeros(2, np.int64),
            np.zeros((2, encoding.rule_length())),
            np.zeros(encoding.mask_length(), np.int64),
        )


@part
class GA(NamedTuple):
    """Breeds two children in a niche that has waited long enough, or now and then in the whole population."""

    selection: Selection
    crossover: Crossover
    mutation: Mutation
    loci: Ints  #: Where crossover may cut.
    threshold: int
    crossover_rate: float
    niche_mutation: bool = False
    is_panmictic: bool = False
    rate: float = 0.0  #: The chance that a panmictic GA runs in a trial.
    pools_fitness: bool = False  #: Whether crossed children end with equal shares of what they inherited.

    def is_due(self, population: Population, niche: Members, rng: Rng) -> bool:
        if self.is_panmictic:
            return rng.chance(self.rate)
        waited = copies = 0.0
        for slot in niche.slots():
            waited += (population.time() - population.time_stamp[slot]) * population.numerosity[slot]
            copies += population.numerosity[slot]
        return copies > 0 and waited >= self.threshold * copies

    def choose_parents(self, population: Population, niche: Members, nursery: Nursery, rng: Rng) -> None:
        """Restamp the niche, and write two of its slots to `nursery.parents`."""
        copies = 0
        for slot in niche.slots():
            population.time_stamp[slot] = population.time()
            fitness = population.copy_fitness(slot)
            for _ in range(int(population.numerosity[slot])):
                nursery.copy_fitness[copies], nursery.copy_slot[copies] = fitness, slot
                copies += 1
        choose(self.selection, nursery.copy_fitness[:copies], nursery.parents, rng)
        for i in range(2):
            nursery.parents[i] = nursery.copy_slot[nursery.parents[i]]

    def vary(
        self, population: Population, encoding: Encoding, example: Cells, nursery: Nursery, rng: Rng
    ) -> bool:
        """Write the parents' children to the nursery, and return whether they were crossed."""
        children = nursery.children
        for i in range(2):
            copy(population.rules[nursery.parents[i]], children[i])
        crossed = rng.chance(self.crossover_rate)
        if crossed:
            self.crossover.cross(children[0], children[1], self.loci, rng)
        if self.niche_mutation:
            copy(example, encoding.focus)
        for i in range(2):
            self.mutation.mutate(children[i], encoding, rng)
        return crossed
