"""Pittsburgh learning: one individual is a whole decision list."""

from collections.abc import Iterator
from typing import Annotated, ClassVar, NamedTuple

import numpy as np
from pydantic import Field

from gbmlbench.compiled import Rng, compiled
from gbmlbench.compiled.arrays import highest
from gbmlbench.credit import RuleSetCredit
from gbmlbench.credit.judges import ListJudge
from gbmlbench.errors import SettingError
from gbmlbench.ga import Meter, Pool, Replacement, mating
from gbmlbench.ga.evolution import Breeder, evaluate, next_generation
from gbmlbench.learner.classifier import Model
from gbmlbench.learner.genetic import Genetic, decode
from gbmlbench.learner.parts import PartChoice
from gbmlbench.rules import Examples, RuleSet
from gbmlbench.rules.row_index import RowIndex
from gbmlbench.settings import Count, Probability

Size = Annotated[int, Field(ge=1, le=100_000)]


class Run(NamedTuple):
    pool: Pool
    breeder: Breeder
    replacement: Replacement
    judge: ListJudge
    generations: int
    stop_when_perfect: bool


class Pittsburgh(Genetic):
    """The family's settings. The first matching rule decides, and otherwise the majority class."""

    family = "pittsburgh"
    interfaces: ClassVar[dict[str, type]] = Genetic.interfaces | {
        "credit": RuleSetCredit,
        "replacement": Replacement,
    }

    representation: PartChoice = "value-set"
    credit: PartChoice = "squared-accuracy"
    selection: PartChoice = "tournament"
    crossover: PartChoice = "two-point"
    mutation: PartChoice = "per-gene"
    replacement: PartChoice = "generational"
    population_size: Annotated[int, Field(ge=2, le=100_000)] = 100
    generations: Count = 500
    crossover_rate: Probability = 0.6
    mutation_rate: Probability = 0.001  #: For each gene.
    fewest_initial_rules: Size = 2
    most_initial_rules: Size = 10
    max_rules: Size = 50  #: A longer child loses its last rules.
    reserve_default: bool = True  #: Rules describe only the other classes, never the majority class.
    stop_when_perfect: bool = True  #: Stop once the best list classifies every training row correctly.

    def check_settings(self) -> None:
        super().check_settings()
        if not self.fewest_initial_rules <= self.most_initial_rules <= self.max_rules:
            raise SettingError("most_initial_rules", "should lie between fewest_initial_rules and max_rules")

    def learn(self, examples: Examples, meter: Meter, rng: Rng) -> Iterator[Model]:
        encoding, cells = self.encode(examples, rng)
        if self.reserve_default and (examples.labels != examples.majority).any():
            encoding = encoding._replace(reserved_class=examples.majority)
        rows = RowIndex.of(encoding, cells, examples.labels)
        length = encoding.rule_length()
        lists = mating.for_lists(self.part("crossover"), np.arange(length + 1))
        run = Run(
            Pool.of(self.population_size, self.max_rules * length),
            Breeder(self.part("selection"), lists, float(self.crossover_rate), self.part("mutation")),
            self.part("replacement"),
            ListJudge.of(encoding, rows, self.part("credit"), examples.majority),
            int(self.generations),
            bool(self.stop_when_perfect),
        )

        def model() -> RuleSet:
            best = int(run.pool.fitness[: run.pool.size()].argmax())
            genome = run.pool.genome(best) if run.pool.fitness[best] > -np.inf else np.zeros(0)
            return decode(encoding, examples.schema, genome.reshape(-1, length), examples.majority)

        _populate(run.pool, run.judge, int(self.fewest_initial_rules), int(self.most_initial_rules), rng)
        generation = 0
        while generation <= self.generations:
            generation = _evolve(run, generation, meter, rng)
            yield model


@compiled
def _populate(pool: Pool, judge: ListJudge, fewest: int, most: int, rng: Rng) -> None:
    """Fill the pool with lists of rules, each of which covers a random training row."""
    rows, length = judge.rows, judge.encoding.rule_length()
    pool.resize(pool.capacity())
    for position in range(pool.size()):
        pool.set_length(position, length * (fewest + rng.below(most - fewest + 1)))
        genome = pool.genome(position)
        for start in range(0, len(genome), length):
            row = rng.below(len(rows.labels))
            while rows.labels[row] == judge.encoding.reserved_class:
                row = rng.below(len(rows.labels))
            judge.encoding.cover(genome[start : start + length], rows.cells[row], rows.labels[row], rng)


@compiled
def _evolve(run: Run, generation: int, meter: Meter, rng: Rng) -> int:
    """Run one slice from `generation`, and return the next. Generation 0 only scores the first lists."""
    pool, judge = run.pool, run.judge
    while generation <= run.generations:
        is_stale = generation == 0
        if generation > 0:
            best = judge.tally(pool.genome(highest(pool.fitness[: pool.size()])))
            if run.stop_when_perfect and best.accuracy == 1.0:
                return run.generations + 1
            is_stale = judge.credit.adapt(generation - 1, best)
        if is_stale and not meter.exhausted():
            evaluate(pool, 0, pool.size(), judge, meter)
        if generation > 0:
            next_generation(pool, run.breeder, run.replacement, judge.encoding, judge, meter, rng)
        generation += 1
        if meter.should_pause():
            break
    return generation
