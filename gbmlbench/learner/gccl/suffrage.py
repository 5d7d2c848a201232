"""REGAL's nodal GA: examples elect the parents, and one that no rule covers seeds its own."""

from typing import NamedTuple

import numpy as np

from gbmlbench.compiled import Floats, Ints, Rng, Words, bits, compiled, part
from gbmlbench.compiled.arrays import copy, highest
from gbmlbench.credit.rule_judge import RuleJudge
from gbmlbench.ga import Crossover, Meter, Mutation, Pool, Selection
from gbmlbench.ga.crossover import Uniform
from gbmlbench.ga.evolution import evaluate
from gbmlbench.ga.feedback import NO_OPERATOR, listener
from gbmlbench.ga.selection import choose

UNIFORM, POSITIONAL, SPECIALISING, GENERALISING = range(4)


@part
class FourCrossovers(NamedTuple):
    """Fit parents are more often crossed logically: by AND if they match many rows, by OR if few."""

    crossover: Crossover  #: The positional one: two-point in the paper.
    logical_share: float  #: a
    uniform_share: float  #: b
    genes: Ints  #: The loci of single genes.
    attributes: Ints  #: The loci of attributes.

    def pick(self, fitness: float, matched: float, rng: Rng) -> int:
        """Given the parents' mean fitness relative to the best, and the mean share of rows they match."""
        if rng.chance(self.logical_share * fitness):
            return SPECIALISING if rng.chance(matched) else GENERALISING
        return UNIFORM if rng.chance(self.uniform_share) else POSITIONAL

    def cross(self, kind: int, first: Floats, second: Floats, rng: Rng) -> int:
        """Returns the operator to give feedback on."""
        if kind == POSITIONAL:
            self.crossover.cross(first, second, self.genes, rng)
            return listener(self.crossover).last_operator()
        if kind == UNIFORM:
            Uniform(0.5).cross(first, second, self.genes, rng)
        else:
            _combine(first, second, self.attributes, kind == GENERALISING, rng)
        return NO_OPERATOR


@compiled
def _combine(first: Floats, second: Floats, loci: Ints, by_or: bool, rng: Rng) -> None:
    """Give both children the OR, or the AND, of the parents' bits on a random half of the attributes."""
    for attribute in range(len(loci) - 1):
        if rng.chance(0.5):
            for i in range(loci[attribute], loci[attribute + 1]):
                first[i] = second[i] = max(first[i], second[i]) if by_or else min(first[i], second[i])


@part
class Node(NamedTuple):
    """The GA on the population at the front of the pool. All its rules predict one class."""

    pool: Pool
    judge: RuleJudge
    selection: Selection
    crossovers: FourCrossovers
    crossover_rate: float
    mutation: Mutation
    generation_gap: float
    covered: Words  #: The rows that each slot's rule matches.
    candidates: Ints
    scores: Floats

    @staticmethod
    def scratch(pool: Pool, judge: RuleJudge) -> tuple[Words, Ints, Floats]:
        covered = np.zeros((len(pool.slots), len(judge.covered)), np.int64)
        return covered, np.zeros_like(pool.slots), np.zeros_like(pool.fitness)

    def rows_of(self, position: int) -> Words:
        rows: Words = self.covered[self.pool.slots[position]]
        return rows

    def score(self, position: int, meter: Meter) -> bool:
        if not evaluate(self.pool, position, position + 1, self.judge, meter):
            return False
        copy(self.judge.covered, self.rows_of(position))
        return True

    def duplicate(self, source: int, target: int) -> None:
        self.pool.clone(source, target)
        self.pool.fitness[target] = self.pool.fitness[source]
        copy(self.rows_of(source), self.rows_of(target))

    def elect(self, voter: int, target: int, meter: Meter, rng: Rng) -> bool:
        """Write to `target` a parent that covers the voter. False if the budget ran out."""
        pool, rows, candidates = self.pool, self.judge.rows, 0
        for position in range(pool.size()):
            self.candidates[candidates], self.scores[candidates] = position, pool.fitness[position]
            candidates += int(bits.has(self.rows_of(position), voter))
        if candidates == 0:
            self.judge.encoding.cover(pool.genome(target), rows.cells[voter], rows.labels[voter], rng)
            return self.score(target, meter)
        choose(self.selection, self.scores[:candidates], pool.parents[:1], rng)
        self.duplicate(self.candidates[pool.parents[0]], target)
        return True

    def step(self, voters: Ints, meter: Meter, rng: Rng) -> None:
        """One generation. Children take the places of random members."""
        pool, size = self.pool, self.pool.size()
        children = min(size, max(1, int(self.generation_gap * size + 0.5)))
        parents = children + children % 2
        for position in range(size, size + parents):
            if not self.elect(voters[rng.below(len(voters))], position, meter, rng):
                return
        best = pool.fitness[highest(pool.fitness[: size + parents])]
        for position in range(size, size + parents, 2):
            if not self.breed(position, min(2, size + children - position), best, meter, rng):
                return
        listener(self.crossovers).end_generation()
        for child in range(children):
            pool.exchange(child, child + rng.below(size - child))
            pool.exchange(child, size + child)

    def breed(self, first: int, children: int, best: float, meter: Meter, rng: Rng) -> bool:
        """Turn two neighbouring parents into their scored children."""
        pool, operator = self.pool, NO_OPERATOR
        bar = max(pool.fitness[first], pool.fitness[first + 1])
        if rng.chance(self.crossover_rate):
            fitness = (pool.fitness[first] + pool.fitness[first + 1]) / (2.0 * best) if best > 0.0 else 0.0
            matched = bits.count(self.rows_of(first)) + bits.count(self.rows_of(first + 1))
            kind = self.crossovers.pick(fitness, matched / (2.0 * len(self.judge.rows.labels)), rng)
            operator = self.crossovers.cross(kind, pool.genome(first), pool.genome(first + 1), rng)
        for child in range(first, first + children):
            self.mutation.mutate(pool.genome(child)[:-1], self.judge.encoding, rng)
            if not self.score(child, meter):
                return False
            if operator != NO_OPERATOR:
                listener(self.crossovers).hear(operator, pool.fitness[child] > bar)
        return True
