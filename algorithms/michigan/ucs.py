"""UCS: XCS's supervised relative, which evolves only rules for the right class.

A trial is `MichiganLoop.trial`. The system is told the class, so its niche is the *correct set*.

Departures from the paper: the sharing of fitness and the defaults are KEEL's, but selection is by tournament;
a nominal attribute with more than two values gets a value set; and "auto" settings scale with many attributes
or a rare class.
"""

from typing import Any, ClassVar, Literal, NamedTuple

from gbmlbench.compiled import part
from gbmlbench.compiled.arrays import natural
from gbmlbench.credit.online import Voting, average_parents, power, share_fitness, update_niche_sizes
from gbmlbench.learner import Michigan, Training
from gbmlbench.registry import algorithms, credits
from gbmlbench.rules.population import Members, Population
from gbmlbench.settings import NonNegative, Rate


@credits.register("supervised-accuracy")
@part
class SupervisedAccuracy(NamedTuple):
    """Fitness grows with the share of its examples that a rule classifies correctly (UCS)."""

    learning_rate: Rate = 0.2  #: β
    accuracy_threshold: Rate = 0.99  #: acc0: a rule at least this often right is accurate.
    accuracy_falloff: Rate = 0.1  #: α
    accuracy_power: NonNegative = 10.0  #: ν
    child_fitness: Rate = 0.1  #: The share of its parents' fitness that a child starts with.
    fitness_sharing: bool = True  #: Share fitness in the correct set, as XCS does; else it is accuracy ** ν.

    def is_supervised(self) -> bool:
        return True

    def begin(self, population: Population, slot: int) -> None:
        population.prediction[slot], population.error[slot], population.fitness[slot] = 1.0, 0.0, 1.0

    def inherit(self, population: Population, child: int, mother: int, father: int) -> None:
        average_parents(population, child, mother, father, self.child_fitness)

    def update(self, population: Population, match_set: Members, niche: Members, payoff: float) -> None:
        for i in range(match_set.refresh()):
            slot = natural(match_set.listed[i])
            is_correct = float(niche.bitset[slot >> 6] >> (slot & 63) & 1)
            population.experience[slot] += 1.0
            accuracy = population.prediction[slot]
            accuracy += (is_correct - accuracy) / population.experience[slot]
            population.prediction[slot] = accuracy
            if self.fitness_sharing:
                population.fitness[slot] *= 1.0 - (1.0 - is_correct) * self.learning_rate
            else:
                population.fitness[slot] = power(accuracy, self.accuracy_power) * population.numerosity[slot]
        slots = niche.slots()
        update_niche_sizes(population, slots, self.learning_rate)
        if self.fitness_sharing:
            for i in range(len(slots)):
                niche.scratch[i] = population.prediction[natural(slots[i])]
            for i in range(len(slots)):  # Apart, so that it is vectorised.
                niche.scratch[i] = self.scaled(niche.scratch[i])
            share_fitness(population, slots, niche.scratch, self.learning_rate)

    def scaled(self, accuracy: float) -> float:
        if accuracy >= self.accuracy_threshold:
            return 1.0
        return self.accuracy_falloff * power(accuracy / self.accuracy_threshold, self.accuracy_power)

    def is_accurate(self, population: Population, slot: int) -> bool:
        return bool(population.prediction[slot] >= self.accuracy_threshold)

    def voting(self, population: Population) -> Voting:
        weight = population.fitness * population.prediction if self.fitness_sharing else population.fitness
        return Voting("vote", {"accuracy": population.prediction, "weight": weight})


@algorithms.register("ucs")
class UCS(Michigan):
    """Supervised classifier system, with KEEL's fitness sharing and defaults."""

    citation = (
        "Bernadó-Mansilla and Garrell-Guiu (2003). Accuracy-based learning classifier systems: models, "
        "analysis and applications to classification tasks. Evolutionary Computation 11(3), 209-238."
    )
    part_defaults: ClassVar[dict[str, Any]] = {"nominal": "value-set", "ternary_bits": True}
    usual_mutation_rate = 0.04  # μ
    least_dont_care = 0.33  # P#
    most_cover_spread = 0.6  # r0

    representation = "mixed"
    credit = "supervised-accuracy"
    ga = "niche"
    selection = "tournament"
    crossover = "two-point"
    mutation = "per-gene"
    replacement = "niche-deletion"

    population_size = 6400  # N
    iterations = 100_000
    learning_rate: Rate = 0.2  #: β: how fast a rule's estimates move.
    #: acc0: a rule at least this often right is accurate. "auto" is 0.99, or more if a class is rarer than
    #: 2%.
    accuracy_threshold: Rate | Literal["auto"] = "auto"
    accuracy_falloff: Rate = 0.1  #: α: the scaled accuracy of a rule just below that threshold.
    accuracy_power: NonNegative = 10.0  #: ν: how fast it falls from there.
    fitness_sharing: bool = True  #: False gives the paper's fitness, accuracy ** ν.
    cover_share = 0.15
    ga_threshold = 50  # θGA
    crossover_rate = 0.8  # χ
    mutation_rate = "auto"
    deletion_threshold = 50  # θdel
    subsumption_threshold = 500  # θsub

    def automatic(self, data: Training) -> dict[str, Any]:
        """A rule that swallows the rarest class must not pass for accurate."""
        rarest = data.class_counts[data.class_counts > 0].min() / data.class_counts.sum()
        return super().automatic(data) | {"accuracy_threshold": max(0.99, 1 - float(rarest) / 2)}

    def unread_settings(self) -> dict[str, str]:
        credit = self.chosen("credit")
        is_unshared = isinstance(credit, SupervisedAccuracy) and not credit.fitness_sharing
        return super().unread_settings() | (
            {"accuracy_falloff": "fitness is not shared"} if is_unshared else {}
        )
