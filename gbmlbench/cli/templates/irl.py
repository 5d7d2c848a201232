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
    """Precision, shrunk towards the share of the rule's class."""

    shrinkage: Positive = 2.0

    def score_rule(self, tally: RuleTally) -> float:
        prior = tally.positives() / tally.rows()
        matched = tally.correct() + tally.wrong()
        return (tally.correct() + self.shrinkage * prior) / (matched + self.shrinkage)


@algorithms.register("new_learner")
class NewLearner(Iterative):
    """Separate and conquer, with a GA that looks for precise rules."""

    credit = "new_learner-credit"  # Change an inherited default like this.
    representation = "value-set"
    remove_covered = True
    missing_matches = False
    shrinkage: Positive = 2.0  # Declare a setting like this. It reaches any part with a field of its name.
