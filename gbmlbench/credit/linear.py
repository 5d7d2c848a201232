"""Computed prediction: each rule fits a linear model, and earns fitness by its accuracy (XCSF)."""

from typing import NamedTuple, Protocol

from gbmlbench.compiled import Floats, compiled, part
from gbmlbench.compiled.arrays import copy, fill
from gbmlbench.credit.accuracy import Accuracy
from gbmlbench.credit.online import averaging_rate, share_fitness, update_niche_sizes
from gbmlbench.registry import credits
from gbmlbench.rules.population import Members, Population
from gbmlbench.settings import Positive, Rate


class LinearFitter(Protocol):
    """Moves one rule's weights. `memory_size` is called from Python; the rest is compiled."""

    def memory_size(self, weights: int) -> int:
        """How many numbers it keeps for each rule."""

    def reset(self, memory: Floats, weights: int) -> None:
        """Set up the memory of a new rule."""

    def fit(self, weights: Floats, memory: Floats, inputs: Floats, residual: float) -> None:
        """Learn from one example, whose target exceeds the rule's prediction by `residual`."""


@compiled
def dot(first: Floats, second: Floats) -> float:
    """Over the length of `first`."""
    total = 0.0
    for i in range(len(first)):
        total += first[i] * second[i]
    return total


@credits.register("nlms")
@part
class NormalisedLeastMeanSquares(NamedTuple):
    """Linear prediction by normalised least mean squares, Wilson's modified delta rule (XCSF)."""

    correction_rate: Rate = 0.2  #: η: the share of the residual that one step removes.

    def memory_size(self, weights: int) -> int:
        return 0

    def reset(self, memory: Floats, weights: int) -> None:
        pass

    def fit(self, weights: Floats, memory: Floats, inputs: Floats, residual: float) -> None:
        step = self.correction_rate * residual / dot(inputs, inputs)
        for i in range(len(inputs)):
            weights[i] += step * inputs[i]


@credits.register("rls")
@part
class RecursiveLeastSquares(NamedTuple):
    """Linear prediction by recursive least squares (XCSF)."""

    initial_variance: Positive = 1000.0  #: δ: how far a new rule's weights are free to move.

    def memory_size(self, weights: int) -> int:
        return weights * (weights + 1)  # The covariance matrix, and then the gain.

    def reset(self, memory: Floats, weights: int) -> None:
        fill(memory, 0.0)
        for i in range(weights):
            memory[i * weights + i] = self.initial_variance

    def fit(self, weights: Floats, memory: Floats, inputs: Floats, residual: float) -> None:
        size = len(inputs)
        gain = memory[size * size :]
        for i in range(size):
            gain[i] = dot(inputs, memory[i * size :])
        scale = 1.0 / (1.0 + dot(inputs, gain))
        for i in range(size):
            weights[i] += scale * gain[i] * residual
            row = memory[i * size :]
            for j in range(size):
                row[j] -= gain[i] * gain[j] * scale  # In this order, the matrix stays exactly symmetric.


@part
class Computed(NamedTuple):
    """XCS's credit, with a prediction that is computed from `inputs`. The loop sets those for each trial."""

    fitter: LinearFitter
    accuracy: Accuracy
    weights: Floats  #: By slot.
    memory: Floats  #: By slot.
    inputs: Floats  #: A constant 1, then the numeric attributes.

    def is_supervised(self) -> bool:
        return True

    def begin(self, population: Population, slot: int) -> None:
        self.accuracy.begin(population, slot)
        fill(self.weights[slot], 0.0)
        self.fitter.reset(self.memory[slot], len(self.inputs))

    def inherit(self, population: Population, child: int, mother: int, father: int) -> None:
        self.accuracy.inherit(population, child, mother, father)
        copy(self.weights[mother], self.weights[child])
        self.fitter.reset(self.memory[child], len(self.inputs))

    def update(self, population: Population, match_set: Members, niche: Members, payoff: float) -> None:
        slots, learning_rate = niche.slots(), self.accuracy.learning_rate
        for i in range(len(slots)):
            slot = slots[i]
            population.experience[slot] += 1.0
            residual = payoff - dot(self.inputs, self.weights[slot])
            rate = averaging_rate(learning_rate, population.experience[slot])
            population.error[slot] += rate * (abs(residual) - population.error[slot])
            self.fitter.fit(self.weights[slot], self.memory[slot], self.inputs, residual)
            niche.scratch[i] = self.accuracy.accuracy(population.error[slot])
        update_niche_sizes(population, slots, learning_rate)
        share_fitness(population, slots, niche.scratch, learning_rate)

    def is_accurate(self, population: Population, slot: int) -> bool:
        return self.accuracy.is_accurate(population, slot)
