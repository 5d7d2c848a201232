"""new_learner: separate and conquer, with a GA that looks for precise rules."""

from typing import NamedTuple

from gbmlbench.compiled import part
from gbmlbench.credit import RuleTally
from gbmlbench.learner import Iterative
from gbmlbench.registry import algorithms, credits
from gbmlbench.settings import Positive


@credits.register("new_learner-credit")
@part  # The methods are compiled: use numbers, arrays and loops, and create no arrays.
class MEstimate(NamedTuple):
    """Precision, shrunk towards the share of the rule's class, and a little for generality."""

    shrinkage: Positive = 2.0

    def score_rule(self, tally: RuleTally) -> float:
        prior = tally.positives() / tally.rows()
        matched = tally.correct() + tally.wrong()
        precision = (tally.correct() + self.shrinkage * prior) / (matched + self.shrinkage)
        return precision - 0.001 * tally.specificity


@algorithms.register("new_learner")
class NewLearner(Iterative):
    """Separate and conquer, with a GA that looks for precise rules."""

    credit = "new_learner-credit"  # Change an inherited default like this.
    remove_covered = True
    missing_matches = False
    shrinkage: Positive = 2.0  # Declare a setting like this. It reaches any part with a field of its name.
