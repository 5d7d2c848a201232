"""Cooperative-competitive learning: all rules evolve together, and compete for the training rows."""

from collections.abc import Iterator
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from gbmlbench.compiled import Rng
from gbmlbench.credit import RuleCredit
from gbmlbench.credit.coverage import CoverageFilter, Survival
from gbmlbench.credit.judges import RuleJudge
from gbmlbench.ga import Meter, Pool
from gbmlbench.ga.evolution import Breeder
from gbmlbench.ga.mating import Strings
from gbmlbench.learner.classifier import Model
from gbmlbench.learner.competition import Competition, Record, evolve
from gbmlbench.learner.genetic import Genetic, decode
from gbmlbench.learner.parts import PartChoice
from gbmlbench.rules import Examples, RuleSet
from gbmlbench.rules.row_index import RowIndex
from gbmlbench.settings import Count, Probability, Rate


class Competitive(Genetic):
    """The family's settings. Override `survival` for another competition."""

    family = "gccl"
    interfaces: ClassVar[dict[str, type]] = Genetic.interfaces | {"credit": RuleCredit}

    credit: PartChoice = "information-gain"
    selection: PartChoice = "random"
    crossover: PartChoice = "one-point"
    mutation: PartChoice = "per-gene"
    generations: Count = 1000
    offspring_share: Rate = 0.9  #: Children in a generation, as a share of the population.
    crossover_rate: Probability = 1.0
    mutation_rate: Probability = 0.01  #: For each gene.
    fewest_initial_rules: Annotated[int, Field(ge=1, le=100_000)] = 10
    max_rules: Annotated[int, Field(ge=1, le=100_000)] = 2000  #: Beyond this many, the least fit die.
    correct_only: bool = (
        True  #: A rule wins only rows that it classifies correctly; else all that it matches.
    )

    def survival(self) -> Survival:
        return CoverageFilter(bool(self.correct_only))

    def learn(self, examples: Examples, meter: Meter, rng: Rng) -> Iterator[Model]:
        encoding, cells = self.encode(examples, rng)
        rows = RowIndex.of(encoding, cells, examples.labels)
        pool = Pool.of(self.max_rules, encoding.rule_length())
        strings = Strings(self.part("crossover"), np.arange(encoding.rule_length()))
        competition = Competition(
            breeder=Breeder(
                self.part("selection"), strings, float(self.crossover_rate), self.part("mutation")
            ),
            survival=self.survival(),
            judge=RuleJudge.of(encoding, rows, self.part("credit"), relabel=True),
            offspring_share=float(self.offspring_share),
            fewest_rules=int(self.fewest_initial_rules),
            default=examples.majority,
            pool=pool,
            record=Record.of(pool),
            covered=np.zeros((len(pool.slots), len(rows.active)), np.int64),
            free=np.zeros_like(rows.active),
            order=np.zeros_like(pool.slots),
            scratch=np.zeros_like(pool.slots),
            keys=np.zeros_like(pool.fitness),
        )

        def model() -> RuleSet:
            rules, fitness, (size, _) = competition.record
            figures = {"fitness": fitness[:size].copy()}
            return decode(encoding, examples.schema, rules[:size], examples.majority, figures=figures)

        generation = 0
        while generation <= self.generations:
            generation = evolve(competition, generation, int(self.generations), meter, rng)
            yield model
