"""GABIL: a GA over whole, variable-length lists of value-set rules."""

from gbmlbench.learner.pittsburgh.incremental import BatchIncremental
from gbmlbench.registry import algorithms
from gbmlbench.rules import Encoding
from gbmlbench.rules.operators import Bias, Both, Operator
from gbmlbench.rules.ternary import Bins
from gbmlbench.settings import Probability


@algorithms.register("gabil")
class GABIL(BatchIncremental):
    """Evolves decision lists for squared training accuracy."""

    citation = "De Jong, Spears and Gordon (1993). Using genetic algorithms for concept learning."

    representation = "value-set"
    credit = "squared-accuracy"
    selection = "tournament"  # The paper's roulette has almost no pressure once accuracies are close.
    population_size = 300
    crossover = "two-point"
    replacement = "generational"
    bins: Bins = 4  #: Equal-frequency bins for a numeric attribute.
    density: Probability = 0.5  #: The share of set bits in a new condition.
    adding_rate: Probability = 0.0  #: Adding-alternative: the chance that a child admits one more value.
    dropping_rate: Probability = 0.0  #: Dropping-condition: the chance that it loses a lax condition.

    def operator(self, encoding: Encoding) -> Operator:
        return Both(super().operator(encoding), Bias.of(encoding, self.adding_rate, self.dropping_rate))
