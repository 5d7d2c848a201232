"""Cooperative-competitive learning: all rules evolve together, and compete for the training rows."""

from collections.abc import Iterator
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from gbmlbench.compiled import Rng
from gbmlbench.credit import RuleCredit
from gbmlbench.credit.coverage import CoverageFilter, Survival
from gbmlbench.credit.rule_judge import RuleJudge
from gbmlbench.ga import Meter, Pool
from gbmlbench.ga.evolution import Breeder
from gbmlbench.ga.mating import Strings
from gbmlbench.learner.classifier import Model
from gbmlbench.learner.gccl.competition import Breeding, Competition, Plan, Record, evolve
from gbmlbench.learner.genetic import Genetic, decode
from gbmlbench.learner.parts import PartChoice
from gbmlbench.rules import Encoding, Examples, RuleSet
from gbmlbench.rules.row_index import RowIndex
from gbmlbench.settings import Count, Probability, Rate


class Contest(Genetic):
    """The family's loop. Write `plan`, and override `breeding` or `survival`."""

    family = "gccl"
    interfaces: ClassVar[dict[str, type]] = Genetic.interfaces | {"credit": RuleCredit}

    credit: PartChoice = "information-gain"
    selection: PartChoice = "random"
    crossover: PartChoice = "one-point"
    mutation: PartChoice = "per-gene"
    generations: Count = 1000
    crossover_rate: Probability = 1.0
    correct_only: bool = True  #: A rule wins only rows that it gets right; else all that it matches.

    def plan(self) -> Plan:
        raise NotImplementedError

    def breeding(self, encoding: Encoding) -> Breeding:
        strings = Strings(self.part("crossover"), np.arange(encoding.rule_length()))
        return Breeder(self.part("selection"), strings, float(self.crossover_rate), self.part("mutation"))

    def survival(self) -> Survival:
        return CoverageFilter(bool(self.correct_only))

    def competition(self, examples: Examples, rng: Rng) -> Competition:
        (encoding, cells), plan = self.encode(examples, rng), self.plan()
        rows, pool = (
            RowIndex.of(cells, examples.labels, encoding.classes),
            Pool.of(plan.capacity, encoding.rule_length()),
        )
        return Competition(
            breeder=self.breeding(encoding),
            survival=self.survival(),
            judge=RuleJudge.of(encoding, rows, self.part("credit"), plan.relabels),
            plan=plan,
            default=examples.majority,
            pool=pool,
            record=Record.of(pool),
            covered=np.zeros((len(pool.slots), len(rows.active)), np.int64),
            free=rows.active.copy(),
            undecided=np.zeros_like(rows.active),
            order=np.zeros_like(pool.slots),
            scratch=np.zeros_like(pool.slots),
            raw=np.zeros_like(pool.fitness),
        )

    def learn(self, examples: Examples, meter: Meter, rng: Rng) -> Iterator[Model]:
        competition = self.competition(examples, rng)
        encoding = competition.judge.encoding

        def model() -> RuleSet:
            rules, fitness, (size, _) = competition.record
            figures = {"fitness": fitness[:size].copy()}
            return decode(encoding, examples.schema, rules[:size], examples.majority, figures=figures)

        generation = 0
        while generation <= self.generations:
            generation = evolve(competition, generation, int(self.generations), meter, rng)
            yield model


class Competitive(Contest):
    """The family's default settings: the population is as large as the competition leaves it."""

    offspring_share: Rate = 0.9  #: Children in a generation, as a share of the population.
    mutation_rate: Probability = 0.01  #: For each gene.
    fewest_initial_rules: Annotated[int, Field(ge=1, le=100_000)] = 10
    max_rules: Annotated[int, Field(ge=1, le=100_000)] = 2000  #: Beyond this many, the least fit die.

    def plan(self) -> Plan:
        sizes = int(self.max_rules), int(self.fewest_initial_rules), float(self.offspring_share)
        return Plan(*sizes, refills=False, relabels=True)
