"""Iterative rule learning: one run of the GA for each rule, until the examples are covered."""

from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Protocol

import numpy as np
from pydantic import Field

from gbmlbench.compiled import Floats, Rng, Words, bits, compiled
from gbmlbench.credit import RuleCredit, RuleTally
from gbmlbench.credit.rule_judge import RuleJudge
from gbmlbench.errors import SettingError
from gbmlbench.ga import Crossover, Meter, Pool, Selection
from gbmlbench.learner.classifier import Model
from gbmlbench.learner.genetic import DontCare, Genetic, decode
from gbmlbench.learner.irl.generalising import GeneralisingSearch
from gbmlbench.learner.parts import PartChoice
from gbmlbench.rules import Examples, Representation, RuleSet
from gbmlbench.rules.row_index import RowIndex
from gbmlbench.settings import Count, Probability


class Search(Protocol):
    def find(self, judge: RuleJudge, seed: int, best: Floats, meter: Meter, rng: Rng) -> bool:
        """Write the best rule found from row `seed` to `best`. False if the budget allowed none."""


class RuleByRule(Genetic):
    """The family's loop. Write `search`, and override `accepts` or `rule_set` if need be."""

    family = "irl"
    most_rejections: ClassVar[int] = 3  #: In a row, after which learning ends.

    remove_covered: bool = False  #: Take all rows that a rule matches out of later rules' fitness.

    def search(self, judge: RuleJudge) -> Search:
        raise NotImplementedError

    def accepts(self, tally: RuleTally) -> bool:
        """Whether to keep a rule. The tally holds only its counts of rows."""
        return True

    def is_finished(self, judge: RuleJudge) -> bool:
        """Whether to stop although some rows are not covered."""
        return False

    def default(self, judge: RuleJudge) -> int:
        return int(np.bincount(judge.rows.labels).argmax())

    def rule_set(self, judge: RuleJudge, examples: Examples, rules: Floats, fitness: Floats) -> RuleSet:
        """A decision list: in the order found if covered rows were removed, and otherwise fittest first."""
        order = np.arange(len(rules)) if self.remove_covered else np.argsort(-fitness, kind="stable")
        figures = {"fitness": fitness[order]}
        return decode(judge.encoding, examples.schema, rules[order], self.default(judge), figures=figures)

    def learn(self, examples: Examples, meter: Meter, rng: Rng) -> Iterator[Model]:
        encoding, cells = self.encode(examples, rng)
        judge = RuleJudge.of(
            encoding, RowIndex.of(cells, examples.labels, encoding.classes), self.part("credit")
        )
        search, uncovered = self.search(judge), judge.rows.active.copy()
        found: dict[bytes, float] = {}

        def model() -> RuleSet:
            rules = np.frombuffer(b"".join(found)).reshape(-1, encoding.rule_length()).copy()
            return self.rule_set(judge, examples, rules, np.array(list(found.values())))

        rule, rejections = np.zeros(encoding.rule_length()), 0
        while uncovered.any() and rejections < self.most_rejections and not self.is_finished(judge):
            fitness, seed = _next_rule(search, judge, uncovered, rule, meter, rng)
            tally = RuleTally(int(rule[-1]), judge.matched, judge.available, 0.0, 0.0)
            rejections += 1
            if not np.isnan(fitness) and self.accepts(tally):
                found.setdefault(rule.tobytes(), fitness)
                self._mark(judge, tally.label, seed, uncovered)
                rejections = 0
            meter.should_pause()
            yield model
        yield model

    def _mark(self, judge: RuleJudge, label: int, seed: int, uncovered: Words) -> None:
        """Note the rows that the last rule covers. If none is new, give up on its seed, so as to end."""
        covered = judge.covered if self.remove_covered else judge.covered & judge.rows.of_class[label]
        if not (uncovered & covered).any():
            bits.discard(uncovered, seed)
        uncovered &= ~covered
        if self.remove_covered:
            judge.look_at(judge.rows.active & ~covered)


@compiled
def _next_rule(
    search: Search, judge: RuleJudge, uncovered: Words, rule: Floats, meter: Meter, rng: Rng
) -> tuple[float, int]:
    """Search from a random uncovered row. Returns the rule's fitness, or NaN, and that row."""
    seed = bits.nth(uncovered, rng.below(bits.count(uncovered)))
    return judge.fitness(rule) if search.find(judge, seed, rule, meter, rng) else np.nan, seed


class Iterative(RuleByRule):
    """The family's default settings, with SIA's search."""

    interfaces: ClassVar[dict[str, type]] = {
        "representation": Representation,
        "credit": RuleCredit,
        "selection": Selection,
        "crossover": Crossover,
    }
    # Whatever the representation, a search starts from the most specific rule.
    part_defaults: ClassVar[dict[str, Any]] = {
        "cover_spread": 0,
        "least_width": 0,
        "most_width": 0,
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

    def check_settings(self) -> None:
        super().check_settings()
        if self.creation_rate + self.crossover_rate > 1:
            raise SettingError("crossover_rate", "and creation_rate should add up to at most 1")

    def search(self, judge: RuleJudge) -> Search:
        encoding = judge.encoding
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
