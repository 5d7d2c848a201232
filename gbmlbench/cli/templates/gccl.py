"""new_learner: rules compete for rows in order of their Laplace precision."""

from typing import NamedTuple

from gbmlbench.compiled import part
from gbmlbench.credit import RuleTally
from gbmlbench.learner import Competitive
from gbmlbench.registry import algorithms, credits
from gbmlbench.settings import Positive


@credits.register("new_learner-credit")
@part  # The methods are compiled: use numbers, arrays and loops, and create no arrays.
class Laplace(NamedTuple):
    """Precision, after adding imaginary rows of each class."""

    imaginary_rows: Positive = 1.0

    def score_rule(self, tally: RuleTally) -> float:
        matched = tally.correct() + tally.wrong() + self.imaginary_rows * len(tally.matched)
        return (tally.correct() + self.imaginary_rows) / matched


@algorithms.register("new_learner")
class NewLearner(Competitive):
    """Rules compete for rows in order of their Laplace precision."""

    credit = "new_learner-credit"  # Change an inherited default like this.
    crossover = "uniform"
    mutation_rate = 0.05
    imaginary_rows: Positive = 1.0  # Declare a setting like this. It reaches any part with that field.
