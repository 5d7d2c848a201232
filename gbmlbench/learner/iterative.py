"""Iterative rule learning: one run of the GA for each rule, until the examples are covered."""

from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Protocol

import numpy as np
from pydantic import Field

from gbmlbench.compiled import Floats, Rng, Words, bits, compiled
from gbmlbench.credit import RuleCredit
from gbmlbench.credit.judges import RuleJudge
from gbmlbench.errors import SettingError
from gbmlbench.ga import Crossover, Meter, Pool, Selection
from gbmlbench.learner.classifier import Model
from gbmlbench.learner.generalising import GeneralisingSearch
from gbmlbench.learner.genetic import DontCare, Genetic, decode
from gbmlbench.learner.parts import PartChoice
from gbmlbench.rules import Encoding, Examples, Representation, RuleSet
from gbmlbench.rules.row_index import RowIndex
from gbmlbench.settings import Count, Probability


class Search(Protocol):
    def find(self, judge: RuleJudge, seed: int, best: Floats, meter: Meter, rng: Rng) -> bool:
        """Write the best rule found from row `seed` to `best`. False if the budget allowed none."""


class Iterative(Genetic):
    """The family's settings. Override `search` for another inner GA, and `rule_set` for another model."""

    family = "irl"
    interfaces: ClassVar[dict[str, type]] = {
        "representation": Representation,
        "credit": RuleCredit,
        "selection": Selection,
        "crossover": Crossover,
    }
    # Whatever the representation, a search starts from the most specific rule.
    part_defaults: ClassVar[dict[str, Any]] = {
        "cover_spread": 0,
        "density": 0,
        "wild_symbols": 0,
        "negation": 0,
    }

    credit: PartChoice = "sia-score"
    selection: PartChoice = "random"
    crossover: PartChoice = "uniform"
    dont_care: DontCare = 0.0
    population_size: Annotated[int, Field(ge=2, le=100_000)] = 50
    patience: Count = 200  #: A search ends after this many steps without a new best rule.
    creation_rate: Probability = 0.1  #: The share of steps that generalise the most specific rule.
    crossover_rate: Probability = 0.2  #: The share that cross two members. The rest generalise a member.
    generalisation_rate: Probability = 0.5  #: The chance that generalising changes each condition.
    remove_covered: bool = False  #: Take all rows that a rule matches out of later rules' fitness.

    def check_settings(self) -> None:
        super().check_settings()
        if self.creation_rate + self.crossover_rate > 1:
            raise SettingError("crossover_rate", "and creation_rate should add up to at most 1")

    def search(self, encoding: Encoding) -> Search:
        return GeneralisingSearch(
            self.part("selection"),
            self.part("crossover"),
            float(self.creation_rate),
            float(self.crossover_rate),
            float(self.generalisation_rate),
            int(self.patience),
            Pool.of(self.population_size, encoding.rule_length()),
            np.zeros(encoding.rule_length()),
        )

    def rule_set(self, judge: RuleJudge, examples: Examples, rules: Floats, fitness: Floats) -> RuleSet:
        """A decision list: in the order found if covered rows were removed, and otherwise fittest first."""
        order = np.arange(len(rules)) if self.remove_covered else np.argsort(-fitness, kind="stable")
        figures = {"fitness": fitness[order]}
        return decode(judge.encoding, examples.schema, rules[order], examples.majority, figures=figures)

    def learn(self, examples: Examples, meter: Meter, rng: Rng) -> Iterator[Model]:
        encoding, cells = self.encode(examples, rng)
        judge = RuleJudge.of(encoding, RowIndex.of(encoding, cells, examples.labels), self.part("credit"))
        search, uncovered = self.search(encoding), judge.rows.active.copy()
        found: dict[bytes, float] = {}

        def model() -> RuleSet:
            rules = np.frombuffer(b"".join(found)).reshape(-1, encoding.rule_length()).copy()
            return self.rule_set(judge, examples, rules, np.array(list(found.values())))

        rule = np.zeros(encoding.rule_length())
        while uncovered.any():
            fitness = _next_rule(search, judge, uncovered, bool(self.remove_covered), rule, meter, rng)
            if not np.isnan(fitness):
                found.setdefault(rule.tobytes(), fitness)
            meter.should_pause()
            yield model


@compiled
def _next_rule(
    search: Search, judge: RuleJudge, uncovered: Words, remove: bool, rule: Floats, meter: Meter, rng: Rng
) -> float:
    """Search from a random uncovered row, and mark what the rule covers. Returns its fitness, or NaN."""
    rows = judge.rows
    seed = bits.nth(uncovered, rng.below(bits.count(uncovered)))
    bits.discard(uncovered, seed)
    if not search.find(judge, seed, rule, meter, rng):
        return np.nan
    fitness = judge.fitness(rule)
    if remove:
        bits.subtract(rows.active, judge.covered)
        rows.count_classes(rows.active, judge.available)
    else:
        bits.intersect(judge.covered, rows.of_class[int(rule[-1])])
    bits.subtract(uncovered, judge.covered)
    return fitness
