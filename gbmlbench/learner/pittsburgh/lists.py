"""The Pittsburgh loop: evolve decision lists, in one niche for each default class that is on trial."""

import math
from typing import NamedTuple

import numpy as np

from gbmlbench.compiled import Floats, Ints, Rng, compiled, part
from gbmlbench.credit import RuleSetTally
from gbmlbench.credit.list_judge import KEEP_ALL, ListJudge
from gbmlbench.credit.windows import Sampler
from gbmlbench.ga import Meter
from gbmlbench.ga.demes import Demes
from gbmlbench.learner.engine import Engine, Shelf
from gbmlbench.learner.pittsburgh.policies import PolicyJudge
from gbmlbench.rules.operators import NO_CLASS

_MEMORY, _AGREEMENT = 15, 0.005  # Niches end once their accuracies, over so many generations, are this close.


@part
class Niches(NamedTuple):
    """Equal shares of the population, whose lists have one default class each."""

    demes: Demes
    defaults: Ints
    is_reserved: bool  #: No rule predicts the default class.
    accuracies: Floats  #: Of each niche's best, in the last generations.
    survivor: Ints  #: One number: the niche that has taken over, or else 0.

    @staticmethod
    def of(demes: Demes, defaults: Ints, is_reserved: bool) -> "Niches":
        return Niches(demes, defaults, is_reserved, np.zeros((len(defaults), _MEMORY)), np.zeros(1, np.int64))

    def enter(self, deme: int, engine: Engine, judge: ListJudge | PolicyJudge) -> int:
        """Bring a deme to the front of the pool, and return its niche."""
        niche = deme + int(self.survivor[0])
        self.demes.swap(deme)
        judge.default[0] = self.defaults[niche]
        engine.alphabet.reserved[0] = self.defaults[niche] if self.is_reserved else NO_CLASS
        return niche

    def settle(self, generation: int, leader: int) -> None:
        """Once the default class makes no difference, give all places to the leading niche."""
        niches = self.demes.number()
        if niches > 1 and generation >= _MEMORY - 1:
            total = squares = 0.0
            for niche in range(niches):
                mean = 0.0
                for accuracy in self.accuracies[niche]:
                    mean += accuracy / _MEMORY
                total, squares = total + mean, squares + mean * mean
            if math.sqrt(max(0.0, squares - total * total / niches) / niches) < _AGREEMENT:
                self.demes.take_over(leader)
                self.survivor[0] = leader


@part
class Run(NamedTuple):
    """The state of one run. Its methods are the steps of a generation."""

    engine: Engine
    judge: ListJudge | PolicyJudge
    niches: Niches
    deletion_from: int
    deletion_floor: int
    stop_when_perfect: bool
    best: Shelf  #: The best list of the last whole generation, and then the leader of the one in progress.
    best_niche: Ints
    is_stale: Ints

    def fewest_kept(self, generation: int) -> int:
        if generation < self.deletion_from:
            return KEEP_ALL
        return 1 if generation == self.engine.generations else self.deletion_floor

    def step(self, generation: int, meter: Meter, rng: Rng) -> float:
        """Run a generation in each niche, and return the accuracy of the best list on its window."""
        engine, judge, niches = self.engine, self.judge, self.niches
        judge.fewest_kept[0] = self.fewest_kept(generation)
        leader, highest, best = -1, -math.inf, RuleSetTally(0.0, 0, 0, 0.0, 0)
        for deme in range(niches.demes.number()):
            niche = niches.enter(deme, engine, judge)
            engine.step(judge, niche, generation, self.is_stale[0] != 0, meter, rng)
            position = engine.best()
            tally = judge.tally(engine.pool.genome(position))
            niches.accuracies[niche, generation % _MEMORY] = tally.accuracy
            if engine.pool.fitness[position] > highest:
                leader, highest, best = niche, engine.pool.fitness[position], tally
                self.best.put(1, engine.pool.genome(position))
            niches.demes.swap(deme)
        if leader >= 0 and (generation == 0 or not meter.exhausted()):
            self.best.put(0, self.best.genome(1))
            self.best_niche[0] = leader
            self.is_stale[0] = judge.credit.adapt(generation, best)
            niches.settle(generation, leader)
        return best.accuracy


@compiled
def populate(run: Run, sampler: Sampler, fewest: int, most: int, rng: Rng) -> None:
    """Fill each niche with lists of rules, each of which covers a training row."""
    engine, rows, encoding = run.engine, run.judge.rows, run.judge.encoding
    pool, length = engine.pool, encoding.rule_length()
    engine.windows.deal(rows, rng)
    for deme in range(run.niches.demes.number()):
        run.niches.enter(deme, engine, run.judge)
        for position in range(pool.size()):
            pool.set_length(position, length * (fewest + rng.below(most - fewest + 1)))
            genome = pool.genome(position)
            for start in range(0, len(genome), length):
                row = sampler.draw(rows, engine.alphabet.reserved[0], rng)
                encoding.cover(genome[start : start + length], rows.cells[row], rows.labels[row], rng)
        run.niches.demes.swap(deme)
    engine.windows.gather(rows)


@compiled
def evolve(run: Run, generation: int, meter: Meter, rng: Rng) -> tuple[int, bool]:
    """Run one slice from `generation`. Returns the next, and whether it may be time to stop for good."""
    while generation <= run.engine.generations:
        is_perfect = run.step(generation, meter, rng) == 1.0 and run.stop_when_perfect
        generation += 1
        if meter.should_pause() or is_perfect:
            return generation, is_perfect
    return generation, False
