"""Tell a crossover that listens how its children did, in a loop where judging a rule takes many trials."""

from typing import NamedTuple

import numpy as np

from gbmlbench.compiled import Floats, Ints, part
from gbmlbench.ga import Crossover
from gbmlbench.ga.feedback import NO_OPERATOR, listener
from gbmlbench.rules.population import NO_SLOT, Members, Population


@part
class Probation(NamedTuple):
    """A crossed child has improved if, once experienced, a copy is fitter than one of its better parent was.

    One that is absorbed at birth, or deleted before it is judged, has not.
    """

    crossover: Crossover
    experience: int
    operator: Ints  #: By slot: what made a rule that is still to be judged.
    bar: Floats  #: By slot: the fitness to beat.

    def admit(self, slot: int, crossed: bool, bar: float) -> None:
        """Note a new rule, or with NO_SLOT a child that was absorbed."""
        operator = listener(self.crossover).last_operator() if crossed else NO_OPERATOR
        if slot == NO_SLOT:
            self.report(operator, False)
        else:
            self.report(self.operator[slot], False)  # The slot's last holder.
            self.operator[slot], self.bar[slot] = operator, bar

    def review(self, population: Population, niche: Members) -> None:
        for slot in niche.slots():
            if self.operator[slot] != NO_OPERATOR and population.experience[slot] >= self.experience:
                self.report(self.operator[slot], population.copy_fitness(slot) > self.bar[slot])
                self.operator[slot] = NO_OPERATOR

    def report(self, operator: int, improved: bool) -> None:
        if operator != NO_OPERATOR:
            listener(self.crossover).hear(operator, improved)
            listener(self.crossover).end_generation()


@part
class NoProbation(NamedTuple):
    """Compiles to nothing, for a crossover that does not listen."""

    unused: int = 0

    def admit(self, slot: int, crossed: bool, bar: float) -> None:
        pass

    def review(self, population: Population, niche: Members) -> None:
        pass


def probation_for(crossover: Crossover, population: Population, experience: int) -> Probation | NoProbation:
    if listener(crossover) is listener(None):
        return NoProbation()
    slots = len(population.rules)
    return Probation(crossover, experience, np.full(slots, NO_OPERATOR), np.zeros(slots))
