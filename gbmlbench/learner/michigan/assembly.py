"""The settings of a Michigan system, and how they become one."""

from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from gbmlbench.compiled import Rng
from gbmlbench.credit import OnlineCredit
from gbmlbench.errors import NotApplicable
from gbmlbench.ga.selection import TournamentSize
from gbmlbench.learner import exploration
from gbmlbench.learner.configurable import Configurable
from gbmlbench.learner.deletion import Deletion
from gbmlbench.learner.michigan.discovery import GA, Nursery, Subsumption
from gbmlbench.learner.michigan.probation import probation_for
from gbmlbench.learner.michigan.system import System, populate
from gbmlbench.learner.michigan.wheel import Wheel
from gbmlbench.learner.parts import PartChoice
from gbmlbench.rules import Encoding
from gbmlbench.rules.population import Members, Population
from gbmlbench.settings import Count, NonNegative, Probability, Whole

PopulationSize = Annotated[int, Field(ge=2, le=10**7)]


class Assembly(Configurable):
    """What classifiers and regressors of the family share. The defaults are those of KEEL's XCS and UCS."""

    family = "michigan"
    interfaces: ClassVar[dict[str, type]] = {"credit": OnlineCredit, "replacement": Deletion}

    credit: PartChoice = "accuracy"
    selection: PartChoice = "roulette"
    crossover: PartChoice = "two-point"
    mutation: PartChoice = "per-gene"
    replacement: PartChoice = "niche-deletion"
    population_size: PopulationSize = 6400  #: N, counting every copy.
    iterations: Count = 100_000  #: Explore trials.
    min_actions: Count | Literal["all"] = "all"  #: θmna: cover until the match set has this many actions.
    ga_threshold: Whole = 50  #: θGA: the mean time that a niche waits for the GA.
    tournament_size: TournamentSize = 0.4  #: τ, if selection is by tournament.
    crossover_rate: Probability = 0.8  #: χ
    mutation_rate: Probability = 0.04  #: μ, for each gene.
    niche_mutation: bool = False  #: Mutants still match the current example; otherwise mutation is free.
    cover_spread: NonNegative | Literal["auto"] = "auto"  #: r0, for intervals; less on few attributes.
    mutation_spread: NonNegative = 0.1  #: m0, for intervals.
    deletion_threshold: Whole = 50  #: θdel
    subsumption_threshold: Whole = 50  #: θsub: a subsumer has more experience than this.
    ga_subsumption: bool = True
    action_set_subsumption: bool = False
    ga: Literal["niche", "panmictic"] = "niche"  #: Where parents come from: a niche, or the whole population.
    ga_rate: Probability = 0.25  #: The chance that a panmictic GA runs in a trial.
    weak_match_set: NonNegative = 0.0  #: φ: also cover if the match set's fitness is below φ times the mean.
    initial_population: Literal["empty", "random"] = "empty"
    merge_copies: bool = True  #: Identical rules share their estimates, and are counted by numerosity.
    probation: Count = 20  #: The experience at which a child is judged, for a crossover that takes feedback.

    def system(self, encoding: Encoding, **parts: Any) -> System:
        """An empty classifier system with this learner's parts, or with the fields given in `parts`."""
        actions = encoding.classes
        min_actions = actions if self.min_actions == "all" else min(actions, int(self.min_actions))
        size = self.capacity(actions)
        credit = parts.get("credit") or self.part("credit")
        if not credit.is_supervised() and size < 2 * min_actions:
            raise NotApplicable(
                f"population_size must be at least {2 * min_actions} to cover {min_actions} actions"
            )
        ga = self._ga(encoding, credit)
        population = Population.of(encoding, size + 2)
        return System(
            encoding=encoding,
            credit=credit,
            exploration=exploration.Random(),
            exploitation=exploration.Random(),
            exploit_trials=0,
            ga=ga,
            probation=probation_for(ga.crossover, population, int(self.probation)),
            subsumption=Subsumption(
                int(self.subsumption_threshold), bool(self.ga_subsumption), bool(self.action_set_subsumption)
            ),
            wheel=Wheel.of(self.part("replacement")),
            population_size=size,
            min_actions=min_actions,
            weak_match_set=float(self.weak_match_set),
            merges_copies=bool(self.merge_copies),
            population=population,
            everyone=Members.of(population)._replace(bitset=population.alive),
            match_set=Members.of(population),
            niche=Members.of(population),
            previous=Members.of(population),
            nursery=Nursery.of(encoding, size),
            values=np.zeros((2, actions)),
            record=np.zeros(2, np.int64),
        )._replace(**parts)

    def capacity(self, actions: int) -> int:
        """The most rules that the population may hold."""
        return int(self.population_size)

    def populated(self, system: System, rng: Rng) -> System:
        """The system with its initial population."""
        if self.initial_population == "random":
            populate(system, np.zeros(system.encoding.grid.attributes(), np.int16), rng)
        return system

    def _ga(self, encoding: Encoding, credit: OnlineCredit) -> GA:
        return GA(
            self.part("selection"),
            self.part("crossover"),
            self.part("mutation"),
            loci=encoding.first_gene,
            threshold=int(self.ga_threshold),
            crossover_rate=float(self.crossover_rate),
            niche_mutation=bool(self.niche_mutation),
            is_panmictic=self.ga == "panmictic",
            rate=float(self.ga_rate),
            pools_fitness=getattr(credit, "is_currency", False),
        )
