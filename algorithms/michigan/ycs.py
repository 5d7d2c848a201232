"""YCS: accuracy-based fitness with as little else as possible."""

from typing import Any, ClassVar, Literal

from gbmlbench.learner import Michigan
from gbmlbench.learner.michigan.assembly import PopulationSize
from gbmlbench.registry import algorithms
from gbmlbench.settings import NonNegative, Rate


@algorithms.register("ycs")
class YCS(Michigan):
    """Minimal accuracy-based classifier system, whose GA works on the whole population."""

    citation = "Bull (2003). A simple accuracy-based learning classifier system."
    least_dont_care = 0.6
    part_defaults: ClassVar[dict[str, Any]] = {"deletion_fitness": 0.0}  # Delete by niche size alone.

    credit = "inverse-error"
    crossover = "one-point"
    #: "auto" is the report's 400 for two actions, and 400 more for each further one.
    population_size: PopulationSize | Literal["auto"] = "auto"  # type: ignore[assignment]
    iterations = 30_000  # With the exploit trials, the report's 60,000 problems.
    exploit_trials = True
    initial_population = "random"
    merge_copies = False
    min_actions = 1
    ga = "panmictic"
    ga_rate = 0.25
    ga_threshold = 25  # For the niche GA.
    crossover_rate = 0.5
    mutation_rate = 0.01
    ga_subsumption = False
    learning_rate: Rate = 0.2  #: β
    accuracy_power: NonNegative = 1.0  #: ν

    def capacity(self, actions: int) -> int:
        return 400 * max(1, actions - 1) if self.population_size == "auto" else int(self.population_size)
