"""SIA's search for one rule: generalise the most specific rule that matches a seed example."""

from typing import NamedTuple

from gbmlbench.compiled import Floats, Rng, part
from gbmlbench.compiled.arrays import copy, equal
from gbmlbench.credit.rule_judge import RuleJudge
from gbmlbench.ga import Crossover, Meter, Pool, Selection
from gbmlbench.ga.evolution import evaluate
from gbmlbench.ga.feedback import listener
from gbmlbench.ga.replacement import SteadyState
from gbmlbench.ga.selection import choose


@part
class GeneralisingSearch(NamedTuple):
    """A steady-state GA over distinct rules, all of which match the seed."""

    selection: Selection
    crossover: Crossover
    creation_rate: float
    crossover_rate: float
    generalisation_rate: float  #: For each condition.
    patience: int
    pool: Pool
    specific: Floats

    def find(self, judge: RuleJudge, seed: int, best: Floats, meter: Meter, rng: Rng) -> bool:
        pool, rows = self.pool, judge.rows
        judge.encoding.cover(self.specific, rows.cells[seed], rows.labels[seed], rng)
        copy(self.specific, pool.genome(0))
        pool.resize(0)
        best_fitness, stalled, parent, children = 0.0, 0, -1, 1
        while stalled < self.patience:
            stalled += 1
            size = pool.size()
            if not evaluate(pool, size, size + children, judge, meter):
                return size > 0
            if children == 2:
                self.review()
            for child in range(size, size + children):
                if pool.size() == 0 or pool.fitness[child] > best_fitness:
                    best_fitness, stalled = pool.fitness[child], 0
                    copy(pool.genome(child), best)
                self.admit(child, parent)
            parent, children = self.vary(judge, rng)
        return True

    def vary(self, judge: RuleJudge, rng: Rng) -> tuple[int, int]:
        """Apply one operator. Returns the parent that a fitter child replaces (or -1), and the brood size."""
        pool = self.pool
        size, parents, operator = pool.size(), pool.parents[:2], rng.random()
        choose(self.selection, pool.fitness[:size], parents, rng)
        if operator < self.crossover_rate:
            for i in range(2):
                pool.clone(parents[i], size + i)
            self.crossover.cross(pool.genome(size), pool.genome(size + 1), judge.encoding.first_gene, rng)
            return -1, 2
        is_creation = operator < self.crossover_rate + self.creation_rate
        child = pool.genome(size)
        copy(self.specific if is_creation else pool.genome(parents[0]), child)
        for attribute in range(judge.encoding.grid.attributes()):
            if rng.chance(self.generalisation_rate):
                judge.encoding.generalise(child, attribute, rng)
        return -1 if is_creation else int(parents[0]), 1

    def review(self) -> None:
        """Tell the crossover how its two children did."""
        pool, crossover = self.pool, listener(self.crossover)
        bar = max(pool.fitness[pool.parents[0]], pool.fitness[pool.parents[1]])
        for child in range(pool.size(), pool.size() + 2):
            crossover.hear(crossover.last_operator(), pool.fitness[child] > bar)
        crossover.end_generation()

    def admit(self, child: int, parent: int) -> None:
        pool = self.pool
        for member in range(pool.size()):
            if pool.fitness[member] == pool.fitness[child] and equal(pool.genome(member), pool.genome(child)):
                return
        if parent >= 0 and pool.fitness[child] > pool.fitness[parent]:
            pool.exchange(parent, child)
            return
        pool.exchange(child, pool.size())
        if pool.size() < pool.capacity():
            pool.resize(pool.size() + 1)
        else:
            SteadyState(1).replace(pool, 1)
