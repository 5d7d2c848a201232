"""XCSF: XCS whose rules compute their prediction, and so approximate a function piece by piece.

A trial is `MichiganLoop.trial` with one action, so the niche is the match set.

Departures from the paper: Wilson's update is "nlms", and the default here is "rls". Inputs are centred on
their training means. Covering widens, and training shortens, on a small data set.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple, Protocol, Self

import numpy as np

from gbmlbench.compiled import Floats, Ints, Rng, compiled, part
from gbmlbench.compiled.arrays import copy, fill
from gbmlbench.credit.online import averaging_rate, share_fitness, update_niche_sizes
from gbmlbench.errors import NotApplicable
from gbmlbench.ga import Meter
from gbmlbench.learner import MichiganLoop, Training
from gbmlbench.learner.contracts import Interface
from gbmlbench.learner.exploration import Random
from gbmlbench.learner.genetic import decode
from gbmlbench.learner.michigan.loop import train
from gbmlbench.learner.michigan.match_set import ActionSelection
from gbmlbench.learner.michigan.settings import ClassifierSystem
from gbmlbench.learner.regressor import RuleRegressor
from gbmlbench.registry import algorithms, credits
from gbmlbench.rules import Examples, Schema
from gbmlbench.rules.model.regression import LinearRules, numeric_positions
from gbmlbench.rules.population import Members, Population
from gbmlbench.settings import Count, NonNegative, Positive, Rate

from .xcs import Accuracy

_MOST_NUMBERS = 2**28  # In all rules' memories together: 2 GB.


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
        fill(gain, 0.0)
        for i in range(size):  # The matrix is symmetric, so adding up its rows, which vectorises, will do.
            row, value = memory[i * size :], inputs[i]
            for j in range(size):
                gain[j] += value * row[j]
        scale = 1.0 / (1.0 + dot(inputs, gain))
        for i in range(size):
            weights[i] += scale * gain[i] * residual
            row, value = memory[i * size :], gain[i]
            for j in range(size):
                row[j] -= value * gain[j] * scale  # In this order, the matrix stays exactly symmetric.


@part
class ComputedPrediction(NamedTuple):
    """XCS's credit, with a prediction computed from the row's numbers, and its target for a payoff."""

    fitter: LinearFitter
    accuracy: Accuracy
    weights: Floats  #: By slot.
    memory: Floats  #: By slot.
    inputs: Floats  #: By row: a constant 1, then the numeric attributes.
    targets: Floats

    def begin(self, population: Population, slot: int) -> None:
        self.accuracy.begin(population, slot)
        fill(self.weights[slot], 0.0)
        self.fitter.reset(self.memory[slot], self.inputs.shape[1])

    def inherit(self, population: Population, child: int, mother: int, father: int) -> None:
        self.accuracy.inherit(population, child, mother, father)
        copy(self.weights[mother], self.weights[child])
        self.fitter.reset(self.memory[child], self.inputs.shape[1])

    def update(self, population: Population, match_set: Members, niche: Members, payoff: float) -> None:
        slots, learning_rate = niche.slots(), self.accuracy.learning_rate
        inputs, target = self.inputs[population.row()], self.targets[population.row()]
        for i in range(len(slots)):
            slot = slots[i]
            population.experience[slot] += 1.0
            residual = target - dot(inputs, self.weights[slot])
            rate = averaging_rate(learning_rate, population.experience[slot])
            population.error[slot] += rate * (abs(residual) - population.error[slot])
            self.fitter.fit(self.weights[slot], self.memory[slot], inputs, residual)
            niche.scratch[i] = self.accuracy.accuracy(population.error[slot])
        update_niche_sizes(population, slots, learning_rate)
        share_fitness(population, slots, niche.scratch, learning_rate)

    def is_accurate(self, population: Population, slot: int) -> bool:
        return self.accuracy.is_accurate(population, slot)


@dataclass(frozen=True)
class Scale:
    """Columns less their mean, over a share of their range. A missing value becomes 0."""

    means: Floats
    units: Floats

    @staticmethod
    def of(columns: Floats, share: float) -> "Scale":
        known = [column[~np.isnan(column)] for column in columns]
        means = [values.mean() if len(values) else 0.0 for values in known]
        ranges = [np.ptp(values) if len(values) else 0.0 for values in known]
        return Scale(np.array(means), np.array([share * each or 1.0 for each in ranges]))

    def rows(self, columns: Floats) -> Floats:
        return np.nan_to_num((columns.T - self.means) / self.units)


@algorithms.register("xcsf")
class XCSF(ClassifierSystem, RuleRegressor):
    """Accuracy-based classifier system for regression, with piecewise-linear prediction.

    After `fit` it has `rules_`, `matches_` and `fit_seconds_`.
    """

    citation = "Wilson (2002). Classifiers that approximate functions. Natural Computing 1(2), 211-234."
    interfaces: ClassVar[dict[str, Interface]] = ClassifierSystem.interfaces | {"credit": LinearFitter}

    credit = "rls"
    crossover = "uniform"

    population_size = 2000  # N
    #: "auto" is 100,000, but at most 20 for each training row: beyond that, rules learn a small set by heart.
    iterations: Count | Literal["auto"] = "auto"  # type: ignore[assignment]
    rows_per_weight: NonNegative = 20.0  #: `cover_share` is raised until a new rule has this many to fit.
    correction_rate: Rate = 0.2  #: η, for "nlms".
    learning_rate: Rate = 0.1  #: β: how fast a rule's estimates move.
    error_threshold: Positive = 0.01  #: ε0, as a share of the range of the training targets.
    accuracy_falloff: Rate = 0.1  #: α: the accuracy of a rule just past that threshold.
    accuracy_power: NonNegative = 5.0  #: ν: how fast accuracy falls beyond it.
    deletion_threshold = 20  # θdel
    subsumption_threshold = 100  # θsub
    ga_subsumption = False

    def is_supervised(self) -> bool:
        return True  # Of its one action.

    def share_to_cover(self, data: Training) -> float:
        weights = len(numeric_positions(data.examples.schema)) + 1
        return min(1.0, max(self.cover_share, self.rows_per_weight * weights / len(data.examples.labels)))

    def crossover_loci(self, data: Training) -> Ints:
        """Crossover may part an interval's bounds, or it would do nothing on one attribute."""
        return np.arange(data.encoding.rule_length())

    def _credit(self, data: Training, rows: Floats, targets: Floats) -> ComputedPrediction:
        fitter, slots, weights = self.part("credit", data), int(self.population_size) + 2, rows.shape[1]
        if slots * fitter.memory_size(weights) > _MOST_NUMBERS:
            raise NotApplicable(f'{weights - 1} numeric attributes need too much memory; try credit = "nlms"')
        rates = self.learning_rate, self.error_threshold, self.accuracy_falloff, self.accuracy_power
        arrays = np.zeros((slots, weights)), np.zeros((slots, fitter.memory_size(weights))), rows, targets
        return ComputedPrediction(fitter, Accuracy(*map(float, rates)), *arrays)  # type: ignore[arg-type]

    def learn(
        self, examples: Examples, targets: Floats, meter: Meter, rng: Rng
    ) -> Iterator[Callable[[], LinearRules]]:
        data, numbers = (
            self.encode(Training(examples, meter, rng)),
            examples.columns[numeric_positions(examples.schema)],
        )
        trials = min(100_000, 20 * len(targets)) if self.iterations == "auto" else int(self.iterations)
        scale, target_scale = Scale.of(numbers, 0.5), Scale.of(targets[None], 1.0)
        rows = np.ascontiguousarray(np.c_[np.ones(len(targets)), scale.rows(numbers)])
        credit = self._credit(data, rows, target_scale.rows(targets[None]).ravel())
        loop = self.populated(self.loop(data, credit, ActionSelection.of(Random(), False, 1)), rng)
        while loop.population.clock.presented() < trials:
            train(loop, data.cells, examples.labels, np.arange(0), 1, trials, meter, rng)
            yield lambda: _rules(loop, credit.weights, examples.schema, scale, target_scale)

    def fit(  # type: ignore[override]
        self,
        X: Any,
        y: Any,
        budget: int | None = None,
        watch: Callable[[int, LinearRules], None] | None = None,
    ) -> Self:
        """As `RuleRegressor.fit`, but it takes no weights."""
        return super().fit(X, y, budget, watch)


def _rules(loop: MichiganLoop, weights: Floats, schema: Schema, scale: Scale, target: Scale) -> LinearRules:
    """The rules that have been tried, fittest first, in the data's own units."""
    population, unit, mean = loop.population, float(target.units[0]), float(target.means[0])
    slots = np.flatnonzero(population.experience)
    slots = slots[np.argsort(-population.fitness[slots], kind="stable")]
    figures = {
        "error": unit * population.error[slots],
        "weight": population.fitness[slots],
        "numerosity": population.numerosity[slots],
        "experience": population.experience[slots],
    }
    slopes = unit * weights[slots, 1:] / scale.units
    intercepts = mean + unit * weights[slots, 0] - (slopes * scale.means).sum(axis=1)
    regions = decode(loop.encoding, schema, population.rules[slots], 0, resolution="vote", figures=figures)
    return LinearRules(regions, np.c_[intercepts, slopes], scale.means, mean)
