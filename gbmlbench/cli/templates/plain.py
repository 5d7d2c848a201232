"""new_learner: rules on the one attribute that predicts the class best. Plain NumPy, nothing compiled."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from gbmlbench.compiled import Rng
from gbmlbench.ga import Meter
from gbmlbench.learner import Model, RuleClassifier
from gbmlbench.registry import algorithms
from gbmlbench.rules import Examples, RuleSet
from gbmlbench.rules.conditions import Conditions, Test
from gbmlbench.rules.grid import make_grid, quantile_cuts
from gbmlbench.rules.ternary import Bins


@algorithms.register("new_learner")
class NewLearner(RuleClassifier):
    """Rules on the one attribute that predicts the class best."""

    bins: Bins = 6  # Declare a setting like this; suites are checked against its type and range.

    def learn(self, examples: Examples, meter: Meter, rng: Rng) -> Iterator[Model]:
        grid = make_grid(examples, partial(quantile_cuts, bins=self.bins))
        cells = grid.locate(examples.columns)
        tests: list[list[Test]] = []
        labels, most_correct = np.zeros(0, np.int64), 0

        def model() -> RuleSet:
            conditions = Conditions.of(tests)
            return RuleSet(examples.schema, conditions, labels, examples.majority, missing_matches=False)

        for attribute in range(grid.attributes()):
            n_cells = grid.cells(attribute)
            if meter.spend(n_cells * len(cells)):  # Rules times rows: this is what a budget limits.
                counts = np.zeros((n_cells + 1, len(examples.schema.classes)), np.int64)
                np.add.at(counts, (cells[:, attribute], examples.labels), 1)
                correct = counts[:-1].max(axis=1).sum() + counts[-1, examples.majority]  # Last: missing.
                if correct > most_correct:
                    floors = grid.floors[grid.first_cell[attribute] :]
                    tests = [[(attribute, [(floors[i], floors[i + 1])])] for i in range(n_cells)]
                    labels, most_correct = counts[:-1].argmax(axis=1), correct
            yield model  # Each yield is a chance to record the learning curve, or to stop.
