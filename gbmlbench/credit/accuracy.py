"""Online credit by accuracy: of a rule's payoff prediction (XCS, YCS), or of its class (UCS)."""

from typing import Annotated, NamedTuple

from pydantic import Field

from gbmlbench.compiled import Floats, bits, part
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
from gbmlbench.registry import credits
from gbmlbench.rules.population import Members, Population
from gbmlbench.settings import NonNegative, Positive, Rate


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
            slot = slots[i]
            population.experience[slot] += 1.0
            rate = averaging_rate(self.learning_rate, population.experience[slot])
            # The error goes first. Measured against the updated prediction, a young rule looks accurate.
            surprise = payoff - population.prediction[slot]
            population.error[slot] += rate * (abs(surprise) - population.error[slot])
            if total > 0.0 and rate == self.learning_rate:
                rate *= population.fitness[slot] / total
            population.prediction[slot] += rate * surprise
            niche.scratch[i] = self.accuracy(population.error[slot])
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


@credits.register("inverse-error")
@part
class InverseError(NamedTuple):
    """Fitness is 1 / (error ** ν + 1), whatever the other rules of the niche (YCS)."""

    learning_rate: Rate = 0.2  #: β
    accuracy_power: Annotated[float, Field(ge=0, le=50)] = 1.0  #: ν
    initial_estimate: NonNegative = 10.0  #: Of a new rule's payoff, error and niche size.

    def is_supervised(self) -> bool:
        return False

    def begin(self, population: Population, slot: int) -> None:
        population.prediction[slot] = population.error[slot] = self.initial_estimate
        population.niche_size[slot] = max(1.0, self.initial_estimate)
        self.set_fitness(population, slot)

    def inherit(self, population: Population, child: int, mother: int, father: int) -> None:
        average_parents(population, child, mother, father, 1.0)
        self.set_fitness(population, child)

    def set_fitness(self, population: Population, slot: int) -> None:
        inaccuracy = power(population.error[slot], self.accuracy_power)
        population.fitness[slot] = population.numerosity[slot] / (inaccuracy + 1.0)

    def update(self, population: Population, match_set: Members, niche: Members, payoff: float) -> None:
        self.pay(population, niche, payoff)

    def charge(self, population: Population, match_set: Members, niche: Members) -> None:
        pass

    def pay(self, population: Population, niche: Members, payoff: float) -> None:
        copies = population.copies_among(niche.slots())
        for slot in niche.slots():
            surprise = payoff - population.prediction[slot]
            population.experience[slot] += 1.0
            population.error[slot] += self.learning_rate * (abs(surprise) - population.error[slot])
            population.prediction[slot] += self.learning_rate * surprise
            population.niche_size[slot] += self.learning_rate * (copies - population.niche_size[slot])
            self.set_fitness(population, slot)

    def appraise(self, population: Population, match_set: Members, values: Floats, spare: Floats) -> None:
        mean_predictions(population, match_set.slots(), values, spare)

    def is_accurate(self, population: Population, slot: int) -> bool:
        return bool(population.error[slot] < 1.0)

    def voting(self, population: Population) -> Voting:
        return voting_by_prediction(population)


@credits.register("supervised-accuracy")
@part
class SupervisedAccuracy(NamedTuple):
    """Fitness grows with the share of its examples that a rule classifies correctly (UCS)."""

    learning_rate: Rate = 0.2  #: β
    accuracy_threshold: Rate = 0.99  #: acc0: a rule at least this often right is accurate.
    accuracy_falloff: Rate = 0.1  #: α
    accuracy_power: NonNegative = 10.0  #: ν
    child_fitness: Rate = 0.1
    fitness_sharing: bool = True  #: Share fitness in the correct set, as XCS does; else it is accuracy ** ν.

    def is_supervised(self) -> bool:
        return True

    def begin(self, population: Population, slot: int) -> None:
        population.prediction[slot], population.error[slot], population.fitness[slot] = 1.0, 0.0, 1.0

    def inherit(self, population: Population, child: int, mother: int, father: int) -> None:
        average_parents(population, child, mother, father, self.child_fitness)

    def update(self, population: Population, match_set: Members, niche: Members, payoff: float) -> None:
        match_set.refresh()
        for slot in match_set.slots():
            is_correct = 1.0 if bits.has(niche.bitset, slot) else 0.0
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
                niche.scratch[i] = self.scaled(population.prediction[slots[i]])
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
