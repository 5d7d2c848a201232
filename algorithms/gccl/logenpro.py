"""LOGENPRO: rules derived from a grammar, which compete for one token on each training row."""

from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from gbmlbench.credit.coverage import Survival, TokenCompetition
from gbmlbench.errors import SettingError
from gbmlbench.ga.evolution import Breeder
from gbmlbench.ga.mating import Strings
from gbmlbench.learner.gccl.competition import Breeding, Plan
from gbmlbench.learner.gccl.learner import Contest
from gbmlbench.learner.gccl.one_operator import OneOperator
from gbmlbench.registry import algorithms
from gbmlbench.rules import Encoding
from gbmlbench.rules.grammar import STANDARD, Grammar, derive
from gbmlbench.rules.operators import Attributes
from gbmlbench.settings import NonNegative, Probability


@algorithms.register("logenpro")
class LOGENPRO(Contest):
    """Grammar-based genetic programming of a decision list, with token competition."""

    citation = "Wong and Leung (2000). Data mining using grammar based genetic programming and applications."
    part_defaults: ClassVar[dict[str, Any]] = {"mutant_share": 1.0}

    representation = "grammar"
    credit = "support-confidence"
    selection = "rank"
    crossover = "graft"
    mutation = "one-gene"
    generations = 500
    crossover_rate = 0.5
    missing_matches = False
    grammar: str = STANDARD  #: The conditions that an attribute may have, besides "any".
    population_size: Annotated[int, Field(ge=2, le=100_000)] = 200
    pressure: Annotated[float, Field(ge=1, le=2)] = 1.25  #: The matings that the best rule expects.
    dropping_rate: Probability = 0.1  #: The share of children that lose a condition. The rest are mutants.
    confidence_weight: NonNegative = 8.0  #: w2
    least_support: Probability = 0.01

    def check_settings(self) -> None:
        super().check_settings()
        derive(self.grammar)
        if self.grammar != STANDARD and Grammar not in self.part_classes()[:1]:
            raise SettingError("grammar", "needs the representation 'grammar'")
        if self.crossover_rate + self.dropping_rate > 1:
            raise SettingError("crossover_rate", "and dropping_rate should add up to at most 1")

    def part(self, kind: str, **automatic: Any) -> Any:
        part = super().part(kind, **automatic)
        return Grammar(part.cells, *derive(self.grammar)) if isinstance(part, Grammar) else part

    def plan(self) -> Plan:
        size = int(self.population_size)
        return Plan(capacity=size, fewest_rules=size, offspring_share=1.0, refills=True, relabels=False)

    def breeding(self, encoding: Encoding) -> Breeding:
        subtrees = Strings(self.part("crossover"), np.append(encoding.first_gene, encoding.rule_length()))
        breeder = Breeder(self.part("selection"), subtrees, float(self.crossover_rate), self.part("mutation"))
        return OneOperator(breeder, float(self.dropping_rate), Attributes.of(encoding))

    def survival(self) -> Survival:
        return TokenCompetition(bool(self.correct_only))
