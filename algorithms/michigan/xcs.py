"""XCS: rules earn fitness by predicting their payoff accurately."""

from typing import Any, ClassVar

from gbmlbench.learner import Michigan
from gbmlbench.registry import algorithms
from gbmlbench.settings import NonNegative, Positive, Rate


@algorithms.register("xcs")
class XCS(Michigan):
    """Accuracy-based classifier system that learns from reward, with KEEL's defaults."""

    citation = "Butz and Wilson (2001). An algorithmic description of XCS."
    part_defaults: ClassVar[dict[str, Any]] = {"nominal": "value-set", "ternary_bits": True}

    credit = "accuracy"
    learning_rate: Rate = 0.2  #: β
    error_threshold: Positive = 1.0  #: ε0, against a reward of 1000.
    accuracy_falloff: Rate = 0.1  #: α
    accuracy_power: NonNegative = 10.0  #: ν
    gradient: bool = False  #: Butz, Goldberg and Lanzi's (2005) gradient descent, for long paths to reward.
    most_cover_spread = 1.0
