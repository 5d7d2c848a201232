"""How a new rule enters a Michigan population: in a slot of its own, or absorbed by another rule."""

from typing import NamedTuple

from gbmlbench.compiled import Cells, Floats, Ints, Rng, Words, bits, part
from gbmlbench.credit import OnlineCredit
from gbmlbench.credit.online import after_crossover
from gbmlbench.ga.feedback import UNCROSSED
from gbmlbench.learner.michigan.discovery import Discovery
from gbmlbench.learner.michigan.feedback import DelayedFeedback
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
        if not self.in_niche:
            return
        masks = population.matcher.masks
        general, most_cells = NO_SLOT, -1
        for slot in niche.slots():
            cells = bits.count(masks[slot]) if self.could_subsume(population, credit, slot) else -1
            if cells > most_cells:
                general, most_cells = slot, cells
        if general == NO_SLOT:
            return
        for slot in niche.slots():
            if population.is_more_general(general, masks[slot]):
                copies = int(population.numerosity[slot])
                population.remove_copies(slot, copies)
                population.add_copies(general, copies)
        niche.refresh()


@part
class Insertion(NamedTuple):
    """Adds rules to the population, and has the credit set their estimates."""

    subsumption: Subsumption
    merges_copies: bool  #: Whether a child joins an identical rule, instead of keeping its own estimates.
    feedback: DelayedFeedback
    rule: Floats  #: Scratch, as is the next.
    mask: Words

    def cover(
        self,
        population: Population,
        encoding: Encoding,
        credit: OnlineCredit,
        example: Cells,
        action: int,
        rng: Rng,
    ) -> int:
        """Add a new rule that matches `example`, and return its slot."""
        encoding.cover(self.rule, example, action, rng)
        encoding.express(self.rule, self.mask)
        if not encoding.matches(self.mask, example):
            raise ValueError(
                "the representation's cover(), or the covering's, wrote a rule that rejects its own row"
            )
        slot = population.add(self.rule, self.mask)
        credit.begin(population, slot)
        self.feedback.admit(slot, UNCROSSED, 0.0)
        return slot

    def add_children(
        self, population: Population, encoding: Encoding, credit: OnlineCredit, discovery: Discovery
    ) -> None:
        """Add the two children that `discovery` has just bred."""
        parents, children, first, second = discovery.parents, discovery.children, NO_SLOT, NO_SLOT
        for i in range(2):
            encoding.express(children.genome(i), self.mask)
            first, second = second, self.add(population, credit, children.genome(i), parents)
            if second != NO_SLOT:
                credit.inherit(
                    population, second, parents[i], parents[1 - i if discovery.was_crossed() else i]
                )
            self.feedback.admit(second, children.operators[i], children.parent_fitness[i])
        if discovery.was_crossed() and first != NO_SLOT and second != NO_SLOT:
            after_crossover(credit, population, first, second)

    def add(self, population: Population, credit: OnlineCredit, child: Floats, parents: Ints) -> int:
        """Return the child's slot, or NO_SLOT if another rule absorbed it."""
        host = self.subsumption.subsumer(population, credit, parents, child, self.mask)
        if host == NO_SLOT and self.merges_copies:
            host = population.find(child)
        if host == NO_SLOT:
            return population.add(child, self.mask)
        population.add_copies(host, 1)
        return NO_SLOT
