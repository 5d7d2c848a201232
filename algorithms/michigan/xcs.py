"""XCS: rules earn fitness by predicting their payoff accurately.

A trial is `MichiganLoop.trial`. The system tries a class on a row, and earns 1000 or 0. What XCS adds to the
family is its credit, below; its GA in the niche and its deletion by niche size are shared parts.

Departures from Butz and Wilson: the defaults are KEEL's; the error is updated before the prediction; a
nominal attribute with more than two values gets a value set; covering is narrower on few attributes; and
"auto" settings scale with many attributes or classes.
"""

from typing import Any, ClassVar, Literal, NamedTuple

from gbmlbench.compiled import Floats, part
from gbmlbench.compiled.arrays import natural
from gbmlbench.credit.online import (
    Voting,
    average_parents,
    averaging_rate,
    mean_predictions,
    power,
    share_fitness,
    update_niche_sizes,
    voting_by_prediction,
)
from gbmlbench.learner import Michigan, Training
from gbmlbench.registry import algorithms, credits
from gbmlbench.rules.population import Members, Population
from gbmlbench.settings import Count, NonNegative, Positive, Rate, Whole


@credits.register("accuracy")
@part
class Accuracy(NamedTuple):
    """Fitness is how well a rule predicts its payoff, relative to its niche (XCS)."""

    learning_rate: Rate = 0.2  #: β
    error_threshold: Positive = 10.0  #: ε0: a rule with less error is accurate.
    accuracy_falloff: Rate = 0.1  #: α: the accuracy of a rule just past the threshold.
    accuracy_power: NonNegative = 5.0  #: ν
    child_fitness: Rate = 0.1  #: The share of its parents' fitness that a child starts with.
    gradient: bool = False  #: An experienced rule's prediction moves by its share of the niche's fitness.

    def is_supervised(self) -> bool:
        return False

    def begin(self, population: Population, slot: int) -> None:
        population.prediction[slot] = population.error[slot] = population.fitness[slot] = 0.01

    def inherit(self, population: Population, child: int, mother: int, father: int) -> None:
        average_parents(population, child, mother, father, self.child_fitness)

    def update(self, population: Population, match_set: Members, niche: Members, payoff: float) -> None:
        self.pay(population, niche, payoff)

    def charge(self, population: Population, match_set: Members, niche: Members) -> None:
        pass

    def pay(self, population: Population, niche: Members, payoff: float) -> None:
        slots, total = niche.slots(), 0.0
        if self.gradient:
            for slot in slots:
                total += population.fitness[slot]
        for i in range(len(slots)):
            slot = natural(slots[i])
            population.experience[slot] += 1.0
            rate = averaging_rate(self.learning_rate, population.experience[slot])
            # The error goes first. Measured against the updated prediction, a young rule looks accurate.
            surprise = payoff - population.prediction[slot]
            population.error[slot] += rate * (abs(surprise) - population.error[slot])
            if total > 0.0 and rate == self.learning_rate:
                rate *= population.fitness[slot] / total
            population.prediction[slot] += rate * surprise
            niche.scratch[i] = population.error[slot]
        for i in range(len(slots)):  # Apart, so that it is vectorised.
            niche.scratch[i] = self.accuracy(niche.scratch[i])
        update_niche_sizes(population, slots, self.learning_rate)
        share_fitness(population, slots, niche.scratch, self.learning_rate)

    def accuracy(self, error: float) -> float:
        if error < self.error_threshold:
            return 1.0
        return self.accuracy_falloff * power(self.error_threshold / error, self.accuracy_power)

    def is_accurate(self, population: Population, slot: int) -> bool:
        return bool(population.error[slot] < self.error_threshold)

    def voting(self, population: Population) -> Voting:
        return voting_by_prediction(population)

    def appraise(self, population: Population, match_set: Members, values: Floats, spare: Floats) -> None:
        mean_predictions(population, match_set.slots(), values, spare)


@algorithms.register("xcs")
class XCS(Michigan):
    """Accuracy-based classifier system that learns from reward, with KEEL's defaults."""

    citation = (
        "Butz and Wilson (2001). An algorithmic description of XCS. "
        "Advances in Learning Classifier Systems, LNCS 1996, 253-272."
    )
    part_defaults: ClassVar[dict[str, Any]] = {"nominal": "value-set", "ternary_bits": True}
    usual_mutation_rate = 0.04  # μ
    least_dont_care = 0.33  # P#
    most_cover_spread = 1.0  # r0

    representation = "mixed"
    credit = "accuracy"
    exploration = "random"
    ga = "niche"
    selection = "roulette"
    crossover = "two-point"
    mutation = "per-gene"
    replacement = "niche-deletion"

    population_size = 6400  # N
    #: Explore trials, or explore episodes. "auto" is 100,000, or 5,000 for each class if that is more.
    iterations: Count | Literal["auto"] = "auto"  # type: ignore[assignment]
    #: β: how fast a rule's estimates move. "auto" is 0.2, or 2 / classes if that is less.
    learning_rate: Rate | Literal["auto"] = "auto"
    error_threshold: Positive = 1.0  #: ε0: a rule with less error is accurate, against a reward of 1000.
    accuracy_falloff: Rate = 0.1  #: α: the accuracy of a rule just past that threshold.
    accuracy_power: NonNegative = 10.0  #: ν: how fast accuracy falls beyond it.
    gradient: bool = False  #: Butz, Goldberg and Lanzi's (2005) gradient descent, for long paths to reward.
    discount = 0.71  # γ
    min_actions = "all"  # θmna
    #: θGA: the mean time that a niche waits for the GA. "auto" is 50, or classes² / 2 if that is more.
    ga_threshold: Whole | Literal["auto"] = "auto"  # type: ignore[assignment]
    crossover_rate = 0.8  # χ
    mutation_rate = "auto"
    mutation_spread = 0.1  # m0
    deletion_threshold = 50  # θdel
    subsumption_threshold = 50  # θsub
    ga_subsumption = True
    action_set_subsumption = False

    def automatic(self, data: Training) -> dict[str, Any]:
        """With many classes a reward is rare, and a rule must be watched for longer before it is judged."""
        classes = self._rewarded_classes(data)
        return super().automatic(data) | {
            "iterations": max(100_000, 5000 * classes),
            "learning_rate": min(0.2, 2 / classes),
            "ga_threshold": max(50, classes**2 // 2),
        }

    def share_to_cover(self, data: Training) -> float:
        """With many classes, rules must be more general for the population to hold a cover for each."""
        classes = self._rewarded_classes(data)
        return max(self.cover_share, min(0.5, 8 * classes / data.capacity) if classes > 10 else 0.0)

    def _rewarded_classes(self, data: Training) -> int:
        return 2 if data.world is not None or self.is_supervised() else len(data.class_counts)
