"""Michigan function approximation: rules divide the input space, and each fits a plane to its part."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from sklearn.base import RegressorMixin, clone
from sklearn.utils.validation import check_array, check_consistent_length, check_is_fitted, column_or_1d

from gbmlbench.compiled import Cells, Floats, Rng, compiled, cpu_seconds
from gbmlbench.compiled.arrays import copy
from gbmlbench.credit.accuracy import Accuracy
from gbmlbench.credit.linear import Computed, LinearFitter
from gbmlbench.errors import NotApplicable
from gbmlbench.ga import Meter
from gbmlbench.learner import inputs
from gbmlbench.learner.classifier import Learner
from gbmlbench.learner.configurable import rng_from
from gbmlbench.learner.genetic import Represented, decode
from gbmlbench.learner.michigan.assembly import Assembly
from gbmlbench.learner.michigan.system import System
from gbmlbench.rules import Examples, Schema
from gbmlbench.rules.linear import LinearRules, numeric_positions
from gbmlbench.settings import Count, NonNegative, Positive, Rate

_MOST_NUMBERS = 2**28  # In all rules' memories together: 2 GB.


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


class MichiganRegressor(RegressorMixin, Assembly, Represented, Learner):  # type: ignore[misc]
    """After `fit` it has `rules_`, `matches_` and `fit_seconds_`."""

    interfaces: ClassVar[dict[str, type]] = (
        Represented.interfaces | Assembly.interfaces | {"credit": LinearFitter}
    )
    least_dont_care = 0.33

    credit = "rls"
    #: "auto" is 100,000, but at most 20 for each training row: beyond that, rules learn a small set by heart.
    iterations: Count | Literal["auto"] = "auto"  # type: ignore[assignment]
    rows_per_weight: NonNegative = (
        20.0  #: `cover_share` is raised until a new rule has this many rows to fit.
    )
    learning_rate: Rate = 0.1  #: β
    error_threshold: Positive = 0.01  #: ε0, as a share of the range of the training targets.
    accuracy_falloff: Rate = 0.1  #: α
    accuracy_power: NonNegative = 5.0  #: ν

    def fit(
        self,
        X: Any,
        y: Any,
        budget: int | None = None,
        watch: Callable[[int, LinearRules], None] | None = None,
    ) -> Self:
        """Learn from at most `budget` matches. `watch(matches, rules)` sees the model at checkpoints."""
        self.check_settings()
        frame = inputs.as_frame(self, X, reset=True)
        targets = self._targets(y, frame)
        self.fit_seconds_ = -cpu_seconds()
        name = getattr(y, "name", None)
        schema = Schema.learn(frame, "y" if name is None else str(name), ("value",))
        examples, meter = (
            Examples(schema, schema.encode(frame), np.zeros(len(frame), np.int64)),
            Meter.of(budget),
        )
        self.rules_ = self._run(
            self._learn(examples, targets, meter, rng_from(self.random_state)), meter, watch
        )()
        self.matches_ = meter.spent()
        self.fit_seconds_ += cpu_seconds()
        return self

    def _targets(self, y: Any, frame: pd.DataFrame) -> Floats:
        if y is None:
            raise ValueError("this regressor requires y to be passed, but the target y is None")
        if isinstance(getattr(y, "dtype", None), pd.CategoricalDtype):
            raise NotApplicable(f"{type(self).__name__} is a regressor, and this task has classes")
        targets: Floats = check_array(
            column_or_1d(y, warn=True), ensure_2d=False, dtype=np.float64, input_name="y"
        )
        check_consistent_length(frame, targets)
        return targets

    def _credit(self, weights: int) -> Computed:
        fitter, slots = self.part("credit"), int(self.population_size) + 2
        if slots * fitter.memory_size(weights) > _MOST_NUMBERS:
            raise NotApplicable(f'{weights - 1} numeric attributes need too much memory; try credit = "nlms"')
        accuracy = Accuracy(
            float(self.learning_rate),
            float(self.error_threshold),
            float(self.accuracy_falloff),
            float(self.accuracy_power),
        )
        memory = np.zeros((slots, fitter.memory_size(weights)))
        return Computed(fitter, accuracy, np.zeros((slots, weights)), memory, np.zeros(weights))

    def _learn(
        self, examples: Examples, targets: Floats, meter: Meter, rng: Rng
    ) -> Iterator[Callable[[], LinearRules]]:
        numbers = examples.columns[numeric_positions(examples.schema)]
        share = min(1.0, max(self.cover_share, self.rows_per_weight * (len(numbers) + 1) / len(targets)))
        encoding, cells = clone(self).set_params(cover_share=share).encode(examples, rng)
        trials = min(100_000, 20 * len(targets)) if self.iterations == "auto" else int(self.iterations)
        scale, target_scale = Scale.of(numbers, 0.5), Scale.of(targets[None], 1.0)
        rows = np.ascontiguousarray(np.c_[np.ones(len(targets)), scale.rows(numbers)])
        scaled_targets, credit = target_scale.rows(targets[None]).ravel(), self._credit(rows.shape[1])
        system = self.system(encoding, credit=credit)
        # Crossover may part an interval's bounds, or it would do nothing on one attribute.
        system = self.populated(
            system._replace(ga=system.ga._replace(loci=np.arange(encoding.rule_length()))), rng
        )
        while system.population.time() < trials:
            _train(system, credit.inputs, cells, rows, scaled_targets, trials, meter, rng)
            yield lambda: _rules(system, credit.weights, examples.schema, scale, target_scale)

    def warm_up(self, X: Any, y: Any) -> None:
        """Compile, or load from the cache, what `fit` and `predict` will need."""
        clone(self).fit(X[:40], y[:40], budget=100).predict(X[:40])

    def predict(self, X: Any) -> Floats:
        check_is_fitted(self, "rules_")
        return self.predict_with(self.rules_, X)

    def predict_with(self, rules: LinearRules, X: Any) -> Floats:
        """Predict with the rules of a checkpoint."""
        return rules.predict(inputs.as_frame(self, X, reset=False))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _rules(system: System, weights: Floats, schema: Schema, scale: Scale, target: Scale) -> LinearRules:
    """The rules that have been tried, fittest first, in the data's own units."""
    population, unit, mean = system.population, float(target.units[0]), float(target.means[0])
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
    regions = decode(system.encoding, schema, population.rules[slots], 0, resolution="vote", figures=figures)
    return LinearRules(regions, np.c_[intercepts, slopes], scale.means, mean)


@compiled
def _train(
    system: System,
    current: Floats,
    cells: Cells,
    rows: Floats,
    targets: Floats,
    until: int,
    meter: Meter,
    rng: Rng,
) -> None:
    """Run trials on random rows for one slice. There is one action, so the niche is the match set."""
    population = system.population
    while population.time() < until and meter.spend(population.distinct()):
        row = rng.below(len(targets))
        copy(rows[row], current)
        system.act(cells[row], 0, True, rng)
        system.credit.update(population, system.match_set, system.niche, targets[row])
        system.evolve(system.niche, cells[row], True, rng)
        if meter.should_pause():
            return
