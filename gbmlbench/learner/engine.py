"""One generation of a GA whose fitness may change between generations, for lists and single rules alike."""

from typing import NamedTuple, Protocol

import numpy as np

from gbmlbench.compiled import Floats, Ints, Rng, Words, part
from gbmlbench.compiled.arrays import copy, highest, lowest
from gbmlbench.credit.windows import Windows
from gbmlbench.ga import Meter, Pool, Replacement
from gbmlbench.ga.evolution import Breeder, Objective, evaluate
from gbmlbench.ga.replacement import Generational
from gbmlbench.rules.operators import Operator, RuleAlphabet
from gbmlbench.rules.row_index import RowIndex


class Judge(Objective, Protocol):
    def look_at(self, rows: Words) -> None:
        """Score on these rows from now on."""

    def trim(self, genome: Floats, rng: Rng) -> int:
        """Remove what was of no use in the genome just scored, and return its new length."""


@part
class Shelf(NamedTuple):
    """Genomes that are put aside."""

    genes: Floats
    lengths: Ints  #: 0 where a place is empty.

    @staticmethod
    def of(places: int, pool: Pool) -> "Shelf":
        return Shelf(np.zeros((places, pool.genes.shape[1])), np.zeros(places, np.int64))

    def put(self, place: int, genome: Floats) -> None:
        self.lengths[place] = len(genome)
        copy(genome, self.genes[place])

    def genome(self, place: int) -> Floats:
        return self.genes[place, : self.lengths[place]]


@part
class Engine(NamedTuple):
    """The shared GA, with operators that know about rules, windowing, and the best genome of each window."""

    pool: Pool
    breeder: Breeder
    replacement: Replacement
    is_generational: bool  #: Then only the elites outlive a generation, and only they need a new score.
    alphabet: RuleAlphabet
    operator: Operator
    windows: Windows
    champions: Shelf  #: By deme and stratum.
    generations: int

    @staticmethod
    def of(
        pool: Pool,
        breeder: Breeder,
        replacement: Replacement,
        alphabet: RuleAlphabet,
        operator: Operator,
        rows: RowIndex,
        strata: int,
        generations: int,
        demes: int = 1,
    ) -> "Engine":
        windows = Windows.of(rows, strata)
        champions, is_generational = (
            Shelf.of(demes * len(windows.rows), pool),
            isinstance(replacement, Generational),
        )
        return Engine(
            pool,
            breeder,
            replacement,
            is_generational,
            alphabet,
            operator,
            windows,
            champions,
            int(generations),
        )

    def best(self) -> int:
        return highest(self.pool.fitness[: self.pool.size()])

    def step(self, judge: Judge, deme: int, generation: int, is_stale: bool, meter: Meter, rng: Rng) -> None:
        """Generation 0 only scores the population. `is_stale` says that the credit has changed."""
        size, strata = self.pool.size(), self.windows.strata()
        children = self.replacement.offspring(size)
        judge.look_at(self.windows.of_generation(generation, self.generations))
        is_stale = is_stale or generation == 0 or strata > 1
        can_wait = generation > 0 and self.is_generational and 2 * children > size
        broods = size // children if generation > 0 else 0
        rescoring = -1 if not is_stale else broods if can_wait else 0
        # Broods and rescoring take turns at one call of `score`, since each call compiles the judge again.
        for turn in range(0 if meter.exhausted() else broods + int(is_stale)):
            if turn == rescoring:
                recalled = self.recall(deme, generation, size - children if can_wait else 0)
                start, stop = 0, recalled if can_wait else size
            else:
                self.breed(children, generation / self.generations, rng)
                start, stop = size, size + children
            self.score(judge, start, stop, meter, rng)
            if meter.exhausted():
                break
            if turn != rescoring:
                self.breeder.review(self.pool, size, children)
                self.replacement.replace(self.pool, children)
        if broods:
            self.breeder.end_generation()
        if strata > 1:
            self.champions.put(deme * strata + generation % strata, self.pool.genome(self.best()))

    def breed(self, children: int, progress: float, rng: Rng) -> None:
        """Write one brood: a generation, or a steady-state step."""
        self.breeder.breed(self.pool, children, self.alphabet, rng)
        for child in range(self.pool.size(), self.pool.size() + children):
            self.operator.apply(self.pool.genome(child), progress, rng)

    def score(self, judge: Judge, start: int, stop: int, meter: Meter, rng: Rng) -> None:
        for position in range(start, stop):
            if not evaluate(self.pool, position, position + 1, judge, meter):
                return
            self.pool.set_length(position, judge.trim(self.pool.genome(position), rng))

    def recall(self, deme: int, generation: int, position: int) -> int:
        """Put the window's champions in place of the least fit, from `position` on. Returns their end."""
        pool, strata = self.pool, self.windows.strata()
        for stratum in range(strata if strata > 1 else 0):
            champion = self.champions.genome(deme * strata + stratum)
            is_due = generation == self.generations or stratum == generation % strata
            if is_due and stratum < generation and position < pool.size():
                pool.exchange(position, position + lowest(pool.fitness[position : pool.size()]))
                pool.set_length(position, len(champion))
                copy(champion, pool.genome(position))
                position += 1
        return position
