"""A Michigan system's GA: two parents from a niche, and two children."""

from typing import Any, NamedTuple

import numpy as np

from gbmlbench.compiled import Cells, Floats, Ints, Rng, Words, has_method, optional, part
from gbmlbench.compiled.arrays import copy, equal, natural
from gbmlbench.evaluation.rule import RuleEvaluator
from gbmlbench.ga import Candidates, Meter, Pool, RowSelection, Selection, Variation
from gbmlbench.ga.feedback import UNCROSSED
from gbmlbench.ga.selection import choose, select_by_rows
from gbmlbench.learner.training import Training
from gbmlbench.rules import Encoding
from gbmlbench.rules.population import Members, Population


@optional
def look_up_rows(source: Any, population: Population, slot: int, right: Words) -> None:
    """Bring up to date the rows that a rule is right about, if selection reads them."""


@part
class RowResults(NamedTuple):
    """Matches a rule against all training rows when it is first a candidate, and pays the meter for that."""

    evaluator: RuleEvaluator
    meter: Meter
    known: Floats  #: By slot: the rule whose rows are known.

    def look_up_rows(self, population: Population, slot: int, right: Words) -> None:
        rule, rows = population.rules[slot], self.evaluator.rows
        if not equal(rule, self.known[slot]) and self.meter.spend(self.evaluator.cost(rule)):
            copy(rule, self.known[slot])
            positives = rows.of_class[self.evaluator.tally(rule).label]
            for i in range(len(right)):
                right[i] = ~(self.evaluator.covered[i] ^ positives[i]) & rows.active[i]


@part
class Discovery(NamedTuple):
    """Selects two parents, and varies copies of them."""

    selection: Selection | RowSelection
    variation: Variation  #: Turns copies of the parents into children.
    niche_mutation: bool  #: Mutants still match the current example.
    parents: Ints  #: Their slots.
    children: Pool  #: At positions 0 and 1.
    copy_fitness: Floats  #: By candidate, as is the next. Each copy of a rule is one.
    copy_slot: Ints
    row_results: RowResults | None
    right: Words  #: By slot.
    member_of: Ints

    @staticmethod
    def of(selection: Any, variation: Variation, niche_mutation: bool, data: Training) -> "Discovery":
        length, results, words = data.encoding.rule_length(), None, 0
        if has_method(selection, select_by_rows):
            data.require_rows(selection)
            evaluator = RuleEvaluator.of(data.encoding, data.row_index(), None)  # type: ignore[arg-type]
            results = RowResults(evaluator, data.meter, np.full((data.slots, length), np.nan))
            words = data.row_words
        candidates = np.zeros(data.slots), np.zeros(data.slots, np.int64)
        right, parents = np.zeros((data.slots, words), np.int64), np.zeros(2, np.int64)
        return Discovery(
            selection,
            variation,
            niche_mutation,
            parents,
            Pool.of(0, length),
            *candidates,
            results,
            right,
            np.arange(len(data.cells) if results else 0),
        )

    def breed(
        self, population: Population, encoding: Encoding, among: Members, example: Cells, rng: Rng
    ) -> None:
        """Write two children to `children`."""
        self.select(population, among, rng)
        if self.niche_mutation:
            copy(example, encoding.focus)
        self.variation.vary(self.children, 0, 2, encoding, rng)

    def select(self, population: Population, among: Members, rng: Rng) -> None:
        """Restamp the candidates, and copy two of them."""
        copies = 0
        for listed in among.slots():
            slot = natural(listed)
            population.time_stamp[slot] = population.time()
            look_up_rows(self.row_results, population, slot, self.right[slot])
            fitness = population.copy_fitness(slot)
            for _ in range(int(population.numerosity[slot])):
                self.copy_fitness[natural(copies)], self.copy_slot[natural(copies)] = fitness, slot
                copies += 1
        choose(
            self.selection,
            Candidates(self.copy_fitness[:copies], self.copy_slot, self.right, self.member_of),
            self.parents,
            rng,
        )
        for i in range(2):
            self.children.fitness[i] = self.copy_fitness[self.parents[i]]
            self.parents[i] = self.copy_slot[self.parents[i]]
            copy(population.rules[self.parents[i]], self.children.genome(i))

    def was_crossed(self) -> bool:
        return bool(self.children.operators[0] != UNCROSSED)
