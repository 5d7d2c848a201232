"""UCS: XCS's supervised relative, which evolves only rules for the right class."""

from typing import Any, ClassVar

from gbmlbench.learner import Michigan
from gbmlbench.registry import algorithms
from gbmlbench.settings import NonNegative, Rate


@algorithms.register("ucs")
class UCS(Michigan):
    """Supervised classifier system, with KEEL's fitness sharing and defaults."""

    citation = "Bernadó-Mansilla and Garrell-Guiu (2003). Accuracy-based learning classifier systems."
    part_defaults: ClassVar[dict[str, Any]] = {"nominal": "value-set", "ternary_bits": True}

    credit = "supervised-accuracy"
    learning_rate: Rate = 0.2  #: β
    accuracy_threshold: Rate = 0.99  #: acc0
    accuracy_falloff: Rate = 0.1  #: α
    accuracy_power: NonNegative = 10.0  #: ν
    fitness_sharing: bool = True  #: False gives the paper's fitness, accuracy ** ν.
    subsumption_threshold = 500
    cover_share = 0.15
