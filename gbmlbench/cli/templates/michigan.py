"""new_learner: a supervised classifier system whose rules forget old examples."""

from typing import NamedTuple

from gbmlbench.compiled import bits, part
from gbmlbench.credit import Voting
from gbmlbench.credit.online import average_parents, averaging_rate, power, update_niche_sizes
from gbmlbench.learner import Michigan
from gbmlbench.registry import algorithms, credits
from gbmlbench.rules.population import Members, Population
from gbmlbench.settings import Positive, Rate


@credits.register("new_learner-credit")
@part  # The methods are compiled: use numbers, arrays and loops, and create no arrays.
class RecentAccuracy(NamedTuple):
    """Fitness from a moving average of correctness."""

    learning_rate: Rate = 0.02
    accuracy_power: Positive = 10.0

    def is_supervised(self) -> bool:
        return True

    def begin(self, population: Population, slot: int) -> None:
        population.prediction[slot] = population.fitness[slot] = 1.0

    def inherit(self, population: Population, child: int, mother: int, father: int) -> None:
        average_parents(population, child, mother, father, 0.1)

    def update(self, population: Population, match_set: Members, niche: Members, payoff: float) -> None:
        match_set.refresh()
        for slot in match_set.slots():
            correct = 1.0 if bits.has(niche.bitset, slot) else 0.0
            population.experience[slot] += 1.0
            rate = averaging_rate(self.learning_rate, population.experience[slot])
            accuracy = population.prediction[slot] + rate * (correct - population.prediction[slot])
            population.prediction[slot] = accuracy
            population.fitness[slot] = power(accuracy, self.accuracy_power) * population.numerosity[slot]
        update_niche_sizes(population, niche.slots(), self.learning_rate)

    def is_accurate(self, population: Population, slot: int) -> bool:
        return bool(population.prediction[slot] > 0.99)

    def voting(self, population: Population) -> Voting:
        return Voting("vote", {"accuracy": population.prediction, "weight": population.fitness})


@algorithms.register("new_learner")
class NewLearner(Michigan):
    """A supervised classifier system whose rules forget old examples."""

    credit = "new_learner-credit"  # Change an inherited default like this.
    selection = "tournament"
    population_size = 2000
    iterations = 50_000
    learning_rate: Rate = 0.02  # Declare a setting like this. It reaches any part with a field of its name.
