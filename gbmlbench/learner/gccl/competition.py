"""The cooperative-competitive loop: breed, rank, let rules compete for rows, and keep the best generation."""

from typing import NamedTuple, Protocol

import numpy as np

from gbmlbench.compiled import Floats, Ints, Rng, Words, bits, compiled, part
from gbmlbench.compiled.arrays import copy, sort_descending
from gbmlbench.credit.coverage import Survival
from gbmlbench.credit.rule_judge import RuleJudge
from gbmlbench.ga import Alphabet, Meter, Pool
from gbmlbench.ga.evolution import evaluate


class Breeding(Protocol):
    """What the loop needs of a `Breeder`."""

    def breed(self, pool: Pool, children: int, alphabet: Alphabet, rng: Rng) -> None: ...

    def review(self, pool: Pool, first_child: int, children: int) -> None: ...

    def end_generation(self) -> None: ...


class Plan(NamedTuple):
    """The sizes of a competition."""

    capacity: int  #: Beyond this many survivors, the least fit die.
    fewest_rules: int  #: Seeding goes on until there are this many.
    offspring_share: float  #: Children in a generation, as a share of the population.
    refills: bool  #: Seed before every generation, in the places of the rules that died.
    relabels: bool  #: Give each rule the most frequent class of its rows.


@part
class Record(NamedTuple):
    """The best generation so far: by training accuracy, and then by fewer rules."""

    rules: Floats
    fitness: Floats
    counts: Ints  #: Its size, and how many rows it gets right.

    @staticmethod
    def of(pool: Pool) -> "Record":
        room = pool.capacity()
        return Record(np.zeros((room, pool.genes.shape[1])), np.zeros(room), np.array([0, -1]))

    def offer(self, pool: Pool, correct: int) -> None:
        if correct > self.counts[1] or (correct == self.counts[1] and pool.size() < self.counts[0]):
            self.counts[0], self.counts[1] = pool.size(), correct
            for position in range(pool.size()):
                copy(pool.genome(position), self.rules[position])
                self.fitness[position] = pool.fitness[position]


@part
class Competition(NamedTuple):
    """A population of rules in fitness order. Its methods are the steps of a generation."""

    breeder: Breeding
    survival: Survival
    judge: RuleJudge
    plan: Plan
    default: int
    pool: Pool
    record: Record
    covered: Words  #: The rows that each slot's rule matches.
    free: Words  #: The rows that no rule has won.
    undecided: Words
    order: Ints
    scratch: Ints
    raw: Floats  #: Each slot's fitness before the competition. Selection sees what is left of it.

    def rule_class(self, position: int) -> Words:
        rows: Words = self.judge.rows.of_class[int(self.pool.genome(position)[-1])]
        return rows

    def score(self, position: int, meter: Meter) -> bool:
        if not evaluate(self.pool, position, position + 1, self.judge, meter):
            return False
        copy(self.judge.covered, self.covered[self.pool.slots[position]])
        self.raw[self.pool.slots[position]] = self.pool.fitness[position]
        return True

    def seed(self, meter: Meter, rng: Rng) -> None:
        """Cover unmatched rows until there are none, and there are enough rules."""
        pool, rows, fewest = self.pool, self.judge.rows, self.plan.fewest_rules
        while pool.size() < pool.capacity() and (bits.count(self.free) or pool.size() < fewest):
            candidates = self.free if bits.count(self.free) else rows.active
            row = bits.nth(candidates, rng.below(bits.count(candidates)))
            self.judge.encoding.cover(pool.genome(pool.size()), rows.cells[row], rows.labels[row], rng)
            if not self.score(pool.size(), meter):
                return
            bits.subtract(self.free, self.judge.covered)
            pool.fitness[pool.size()] = 0.0  # It has won nothing yet.
            pool.resize(pool.size() + 1)

    def breed(self, meter: Meter, rng: Rng) -> None:
        """Add scored children to the population."""
        pool, size = self.pool, self.pool.size()
        children = max(1, int(self.plan.offspring_share * size + 0.5))
        self.breeder.breed(pool, children, self.judge.encoding, rng)
        for _ in range(children):
            if not self.score(pool.size(), meter):
                return
            pool.resize(pool.size() + 1)
        for position in range(size):
            pool.fitness[position] = self.raw[pool.slots[position]]
        self.breeder.review(pool, size, children)
        self.breeder.end_generation()

    def rank(self) -> None:
        """Sort the population by falling fitness. Among equals, the older rule stays ahead."""
        pool, order = self.pool, self.order[: self.pool.size()]
        for position in range(len(order)):
            order[position] = pool.slots[position]
        sort_descending(order, self.raw, self.scratch)
        for position in range(len(order)):
            pool.slots[position], pool.fitness[position] = order[position], self.raw[order[position]]

    def compete(self) -> None:
        """Keep the rules that survive, in their order."""
        pool, survivors = self.pool, 0
        copy(self.judge.rows.active, self.free)
        for position in range(pool.size()):
            covered = self.covered[pool.slots[position]]
            share = self.survival.claim(covered, self.rule_class(position), self.free)
            if share and survivors < pool.capacity():
                pool.fitness[position] *= share
                pool.exchange(survivors, position)
                survivors += 1
        pool.resize(survivors)

    def correct(self) -> int:
        """How many training rows the population gets right as a decision list."""
        rows, undecided, total = self.judge.rows, self.undecided, 0
        copy(rows.active, undecided)
        for position in range(self.pool.size()):
            covered, right = self.covered[self.pool.slots[position]], self.rule_class(position)
            for i in range(len(undecided)):
                total += bits.popcount(undecided[i] & covered[i] & right[i])
                undecided[i] &= ~covered[i]
        return total + bits.count_common(undecided, rows.of_class[self.default])


@compiled
def evolve(competition: Competition, generation: int, last: int, meter: Meter, rng: Rng) -> int:
    """Run one slice from `generation`, and return the next. Generation 0 makes the first rules."""
    while generation <= last:
        is_empty = competition.pool.size() == 0
        if is_empty or competition.plan.refills:
            competition.seed(meter, rng)
        if not is_empty:
            competition.breed(meter, rng)
        competition.rank()
        competition.compete()
        competition.record.offer(competition.pool, competition.correct())
        generation += 1
        if meter.should_pause():
            break
    return generation
