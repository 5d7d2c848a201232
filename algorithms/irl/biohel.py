"""BioHEL: separate and conquer, with a GA that trades a rule's precision against its coverage."""

from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from gbmlbench.compiled import Cells, Rng
from gbmlbench.credit import RuleCredit, RuleTally
from gbmlbench.credit.mdl import TheoryShare
from gbmlbench.credit.rule_judge import RuleJudge
from gbmlbench.credit.window_judge import WindowJudge
from gbmlbench.credit.windows import Sampler
from gbmlbench.ga import Pool, Replacement
from gbmlbench.ga.evolution import Breeder
from gbmlbench.learner import PartChoice
from gbmlbench.learner.engine import Engine
from gbmlbench.learner.genetic import Genetic, Strata
from gbmlbench.learner.irl.learner import RuleByRule, Search
from gbmlbench.learner.irl.whole_rules import RepeatedRuns, RuleMating, adapting
from gbmlbench.registry import algorithms
from gbmlbench.rules import Encoding, Examples
from gbmlbench.rules.operators import NO_CLASS, Relisting, RuleAlphabet
from gbmlbench.settings import Count, Probability, Rate, Whole


@algorithms.register("biohel")
class BioHEL(RuleByRule):
    """Learns a decision list one rule at a time, each from the rows that the earlier ones leave."""

    citation = (
        "Bacardit, Burke and Krasnogor (2009). Improving the scalability of rule-based evolutionary learning."
    )
    interfaces: ClassVar[dict[str, type]] = Genetic.interfaces | {
        "credit": RuleCredit,
        "replacement": Replacement,
    }
    part_defaults: ClassVar[dict[str, Any]] = {
        "nominal": "value-set",
        "numeric": "centred-interval",
        "density": 0.75,
    }

    representation = "attribute-list"
    remove_covered = True
    credit: PartChoice = "mdl"
    selection: PartChoice = "tournament-without-replacement"
    crossover: PartChoice = "one-point"
    mutation: PartChoice = "one-gene"
    replacement: PartChoice = "generational"
    population_size: Annotated[int, Field(ge=2, le=100_000)] = 500
    generations: Count = 100
    runs: Count = 2  #: Of the GA, for each rule.
    strata: Strata = 2  #: Windowing: each generation but the last sees one of this many parts of the rows.
    entrants: Annotated[int, Field(ge=1, le=1000)] = 4  #: Of a tournament.
    listed_attributes: Count = 15  #: How many a new rule lists on average, if `dont_care` is "auto".
    crossover_rate: Probability = 0.6
    mutant_share: Probability = 0.6  #: The chance that a child has one mutation.
    class_mutation_share: Probability = 0.1
    generalise_rate: Probability = 0.1  #: The chance that a child loses an attribute.
    specialise_rate: Probability = 0.1  #: The chance that it gains one.
    coverage_breakpoint: Rate = 0.1  #: b: the share of the remaining rows that a rule should get right.
    theory_share: TheoryShare = 0.01
    weight_from: Whole = 10  #: The generation at which the rule's length starts to count.
    #: A class that no rule predicts. With "none", the default is the majority of the rows left over.
    default_class: Literal["majority", "minority", "none"] = "none"

    def encode(self, examples: Examples, rng: Rng) -> tuple[Encoding, Cells]:
        encoding, cells = super().encode(examples, rng)
        if self.dont_care == "auto":
            encoding.dont_care[:] = max(0.0, 1.0 - self.listed_attributes / len(examples.columns))
        return encoding, cells

    def search(self, judge: RuleJudge) -> Search:
        encoding = judge.encoding
        alphabet = RuleAlphabet.of(encoding, self.class_mutation_share, used_only=True)
        alphabet.reserved[0] = self.reserved_class(judge)
        mating = RuleMating(self.part("crossover"), encoding.first_gene)
        engine = Engine.of(
            Pool.of(self.population_size, encoding.rule_length()),
            Breeder(self.part("selection"), mating, float(self.crossover_rate), self.part("mutation")),
            self.part("replacement"),
            alphabet,
            Relisting(alphabet.attributes, float(self.generalise_rate), float(self.specialise_rate)),
            judge.rows,
            self.strata,
            self.generations,
        )
        windowed, sampler = WindowJudge.of(judge), Sampler.of(judge.rows, True)
        return RepeatedRuns(engine, windowed, adapting(judge.credit), sampler, int(self.runs))

    def reserved_class(self, judge: RuleJudge) -> int:
        counts = np.bincount(judge.rows.labels)
        rarest = int(np.where(counts > 0, counts, np.inf).argmin())
        return {"majority": int(counts.argmax()), "minority": rarest, "none": NO_CLASS}[self.default_class]

    def accepts(self, tally: RuleTally) -> bool:
        is_strict_majority = np.count_nonzero(tally.matched >= tally.correct()) == 1
        return is_strict_majority and tally.recall() >= tally.recall_at(self.coverage_breakpoint) / 3

    def is_finished(self, judge: RuleJudge) -> bool:
        """Whether the default class is right for all rows left."""
        return bool(judge.available[self.default(judge)] == judge.available.sum())

    def default(self, judge: RuleJudge) -> int:
        if self.default_class != "none":
            return self.reserved_class(judge)
        return int(judge.available.argmax()) if judge.available.any() else super().default(judge)
