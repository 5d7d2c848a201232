"""BioHEL's search for one rule: a few whole runs of the GA, on windows of the rows that are left."""

from typing import NamedTuple, Protocol, cast

from gbmlbench.compiled import Floats, Ints, Rng, part
from gbmlbench.compiled.arrays import copy
from gbmlbench.credit import RuleCredit, RuleTally
from gbmlbench.credit.rule_judge import RuleJudge
from gbmlbench.credit.window_judge import WindowJudge
from gbmlbench.credit.windows import Sampler
from gbmlbench.ga import Crossover, Meter, Pool
from gbmlbench.learner.engine import Engine
from gbmlbench.learner.parts import lacking


class Adapting(Protocol):
    """What credit for single rules may also offer."""

    def restart(self) -> None:
        """Called before each run."""

    def adapt_rule(self, generation: int, best: RuleTally) -> bool:
        """Called after each generation of a run. Return True if earlier scores no longer hold."""


@part
class _Fixed(NamedTuple):
    unused: int = 0

    def restart(self) -> None:
        pass

    def adapt_rule(self, generation: int, best: RuleTally) -> bool:
        return False


def adapting(credit: RuleCredit) -> Adapting:
    return cast(Adapting, credit) if not lacking(type(credit), Adapting) else _Fixed()


@part
class RuleMating(NamedTuple):
    """Cross the conditions between attributes, and swap the classes half the time."""

    crossover: Crossover
    loci: Ints

    def mate(self, pool: Pool, mother: int, father: int, child: int, rng: Rng) -> None:
        first, second = pool.genome(child), pool.genome(child + 1)
        self.crossover.cross(first, second, self.loci, rng)
        if rng.chance(0.5):
            first[-1], second[-1] = second[-1], first[-1]


@part
class RepeatedRuns(NamedTuple):
    """Each run starts afresh, from rules around many rows, so the loop's seed row plays no part."""

    engine: Engine
    windowed: WindowJudge
    credit: Adapting
    sampler: Sampler
    runs: int

    def find(self, judge: RuleJudge, seed: int, best: Floats, meter: Meter, rng: Rng) -> bool:
        engine, pool = self.engine, self.engine.pool
        engine.windows.deal(judge.rows, rng)
        self.windowed.adopt(engine.windows)
        is_found, best_fitness = False, 0.0
        for _ in range(self.runs):
            is_scored = self.run(judge, meter, rng)
            fitness = pool.fitness[engine.best()]
            if is_scored and (not is_found or (fitness > best_fitness and not meter.exhausted())):
                is_found, best_fitness = True, fitness
                copy(pool.genome(engine.best()), best)
            if meter.exhausted():
                break
        return is_found

    def run(self, judge: RuleJudge, meter: Meter, rng: Rng) -> bool:
        """False if the budget did not even allow the first population."""
        engine, pool, rows = self.engine, self.engine.pool, judge.rows
        pool.resize(pool.capacity())
        for position in range(pool.size()):
            row = self.sampler.draw(rows, engine.alphabet.reserved[0], rng)
            judge.encoding.cover(pool.genome(position), rows.cells[row], rows.labels[row], rng)
        self.credit.restart()
        is_stale = False
        for generation in range(engine.generations + 1):
            engine.step(self.windowed, 0, generation, is_stale, meter, rng)
            if meter.exhausted():
                return generation > 0
            is_stale = self.credit.adapt_rule(generation, self.windowed.tally(pool.genome(engine.best())))
        return True
