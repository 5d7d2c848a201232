"""new_learner: a GA over decision lists that pays a price for each rule."""

from typing import NamedTuple

from gbmlbench.compiled import part
from gbmlbench.credit import RuleSetTally
from gbmlbench.learner import Pittsburgh
from gbmlbench.registry import algorithms, credits
from gbmlbench.settings import NonNegative


@credits.register("new_learner-credit")
@part  # The methods are compiled: use numbers, arrays and loops, and create no arrays.
class Parsimony(NamedTuple):
    """Accuracy, less a price for each rule."""

    rule_price: NonNegative = 0.001

    def score_rule_set(self, tally: RuleSetTally) -> float:
        return tally.accuracy - self.rule_price * tally.rules

    def adapt(self, generation: int, best: RuleSetTally) -> bool:
        return False  # Return True when earlier scores no longer hold.


@algorithms.register("new_learner")
class NewLearner(Pittsburgh):
    """A GA over decision lists that pays a price for each rule."""

    credit = "new_learner-credit"  # Change an inherited default like this.
    representation = "mixed"
    mutation = "one-gene"
    population_size = 200
    most_initial_rules = 30
    stop_when_perfect = False
    rule_price: NonNegative = 0.001  # Declare a setting like this. It reaches any part with that field.
