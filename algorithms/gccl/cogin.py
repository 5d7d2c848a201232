"""COGIN: random mating, with all pressure from the competition for training rows."""

from gbmlbench.learner import Competitive
from gbmlbench.registry import algorithms
from gbmlbench.rules.ternary import Bins
from gbmlbench.settings import NonNegative


@algorithms.register("cogin")
class COGIN(Competitive):
    """Coverage-based genetic induction of a decision list."""

    citation = "Greene and Smith (1993). Competition-based induction of decision models from examples."

    representation = "binary-coded"
    credit = "information-gain"
    selection = "random"
    crossover = "one-point"
    mutation_rate = 0.0
    bins: Bins = 4  #: Equal-frequency bins for a numeric attribute.
    error_price: NonNegative = 0.5  #: What one wrong match costs, in bits of information gain.
