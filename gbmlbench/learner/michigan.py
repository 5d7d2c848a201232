"""Michigan classifier systems: one individual is one rule, and rules learn one example at a time."""

from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field

from gbmlbench.compiled import Rng
from gbmlbench.credit import OnlineCredit
from gbmlbench.errors import NotApplicable
from gbmlbench.ga import Meter
from gbmlbench.ga.selection import TournamentSize
from gbmlbench.learner.classifier import Model
from gbmlbench.learner.deletion import LANES, Deletion
from gbmlbench.learner.discovery import NicheGA, Nursery, Subsumption
from gbmlbench.learner.genetic import Genetic
from gbmlbench.learner.parts import PartChoice
from gbmlbench.learner.stream import Stream, feed
from gbmlbench.learner.system import System
from gbmlbench.rules import Encoding, Examples
from gbmlbench.rules.population import Members, Population
from gbmlbench.settings import Count, NonNegative, Probability, Whole


class Michigan(Genetic):
    """The family's settings, with the defaults that KEEL's XCS and UCS share."""

    family = "michigan"
    interfaces: ClassVar[dict[str, type]] = Genetic.interfaces | {
        "credit": OnlineCredit,
        "replacement": Deletion,
    }
    least_dont_care = 0.33

    credit: PartChoice = "accuracy"
    selection: PartChoice = "roulette"
    crossover: PartChoice = "two-point"
    mutation: PartChoice = "per-gene"
    replacement: PartChoice = "niche-deletion"
    population_size: Annotated[int, Field(ge=2, le=10**7)] = 6400  #: N, counting every copy.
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

    def system(self, encoding: Encoding) -> System:
        """An empty classifier system with this learner's parts."""
        actions = encoding.classes
        min_actions = actions if self.min_actions == "all" else min(actions, int(self.min_actions))
        credit = self.part("credit")
        if not credit.is_supervised() and self.population_size < 2 * min_actions:
            raise NotApplicable(
                f"population_size must be at least {2 * min_actions} to cover {min_actions} actions"
            )
        size = int(self.population_size)
        population = Population.of(encoding, size + 2)
        return System(
            encoding=encoding,
            credit=credit,
            ga=NicheGA(
                self.part("selection"),
                self.part("crossover"),
                self.part("mutation"),
                int(self.ga_threshold),
                float(self.crossover_rate),
                bool(self.niche_mutation),
            ),
            subsumption=Subsumption(
                int(self.subsumption_threshold), bool(self.ga_subsumption), bool(self.action_set_subsumption)
            ),
            deletion=self.part("replacement"),
            population_size=size,
            min_actions=min_actions,
            population=population,
            match_set=Members.of(population),
            niche=Members.of(population),
            nursery=Nursery.of(encoding, size),
            sums=np.zeros(LANES),
        )

    def start(self, examples: Examples, rng: Rng) -> Stream:
        """An empty system whose grid comes from these rows."""
        encoding, _ = self.encode(examples, rng)
        return Stream(self.system(encoding), examples.schema, rng, np.zeros(encoding.classes, np.int64))

    def learn(self, examples: Examples, meter: Meter, rng: Rng) -> Iterator[Model]:
        self._stream = self.start(examples, rng)
        for _ in self._stream.train(examples, meter, trials=int(self.iterations)):
            yield self._stream.rule_set

    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """One trial on each row, in order. Give all `classes` in the first call, unless `y` has them."""
        self._stream = feed(self, getattr(self, "_stream", None), X, y, classes)
        self.rules_ = self._stream.rule_set()
        return self
