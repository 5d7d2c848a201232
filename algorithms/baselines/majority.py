"""The score to beat: always the most frequent training class."""

from collections.abc import Iterator

import numpy as np

from gbmlbench.compiled import Rng
from gbmlbench.ga import Meter
from gbmlbench.learner import Model, RuleClassifier
from gbmlbench.registry import algorithms
from gbmlbench.rules import Examples, RuleSet
from gbmlbench.rules.conditions import Conditions


@algorithms.register("majority")
class Majority(RuleClassifier):
    """Predicts the most frequent training class."""

    family = "baseline"

    def learn(self, examples: Examples, meter: Meter, rng: Rng) -> Iterator[Model]:
        yield lambda: RuleSet(examples.schema, Conditions.of([]), np.zeros(0, np.int64), examples.majority)
