"""The learners' GA on plain bit strings, with the settings of the Royal Road experiments."""

from collections.abc import Iterator
from itertools import count
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from gbmlbench.compiled import Rng, compiled, cpu_seconds
from gbmlbench.errors import NotApplicable
from gbmlbench.ga import Crossover, Mutation, Pool, Replacement, Selection
from gbmlbench.ga.crossover import OnePoint
from gbmlbench.ga.evolution import Breeder, evaluate, next_generation
from gbmlbench.ga.landscapes import Landscape, Terms, Trials, randomise
from gbmlbench.ga.mating import Strings
from gbmlbench.ga.mutation import PerGene
from gbmlbench.ga.replacement import Generational
from gbmlbench.ga.schemata import BitSchema, Rates, Tracker
from gbmlbench.ga.selection import Roulette
from gbmlbench.learner import PartChoice
from gbmlbench.learner.searcher import Searcher
from gbmlbench.registry import algorithms
from gbmlbench.settings import Probability, Whole

MOST_TRACKED = 16
_CLASSICAL = Roulette(), OnePoint(), Generational(elites=0)
Patterns = Annotated[list[Annotated[str, Field(pattern="^[01*]+$")]], Field(max_length=MOST_TRACKED)]


@algorithms.register("ga")
class GA(Searcher):
    """Genetic algorithm on bit strings, with the Royal Road settings."""

    citation = "Mitchell, Holland and Forrest (1994). When will a genetic algorithm outperform hill climbing?"
    interfaces: ClassVar[dict[str, type]] = {
        "selection": Selection,
        "crossover": Crossover,
        "mutation": Mutation,
        "replacement": Replacement,
    }
    part_defaults: ClassVar[dict[str, Any]] = {"elites": 0}

    selection: PartChoice = "sigma-scaling"
    crossover: PartChoice = "one-point"
    mutation: PartChoice = "per-gene"
    replacement: PartChoice = "generational"
    population_size: Annotated[int, Field(ge=2, le=100_000)] = 128
    crossover_rate: Probability = 0.7
    mutation_rate: Probability = 0.005  #: For each bit.
    schemata: Patterns | None = None  #: The schemata to track; by default the first blocks, as all ones.
    schema_order: Whole = 2  #: Tracking counts the population's schemata up to this order.

    def search(self, trials: Trials, rng: Rng) -> Iterator[None]:
        length, size = trials.landscape.length(), int(self.population_size)
        if size * length > 10**8:
            raise NotApplicable(f"{size:,} strings of {length:,} bits are more than 100 million genes")
        strings = Strings(self.part("crossover"), np.arange(length + 1))
        breeder = Breeder(self.part("selection"), strings, float(self.crossover_rate), self.part("mutation"))
        pool, replacement = Pool.of(size, length), self.part("replacement")
        rates = _theorem_rates(breeder, strings, replacement)
        self._tracker = Tracker(self._tracked(trials.landscape), int(self.schema_order), rates)
        _populate(pool, trials, rng)
        for generation in count():
            if generation < self._tracked_generations and not trials.meter.exhausted():
                started = cpu_seconds()
                self._tracker.see(generation, pool.genes[pool.slots[:size]], pool.fitness[:size].copy())
                self.fit_seconds_ -= cpu_seconds() - started
                trials.meter.start_slice(0)  # Pause after one generation.
            _evolve(pool, breeder, replacement, trials, rng)
            yield

    def traces(self) -> dict[str, dict[str, list[Any]]]:
        tracked = self._tracker.traces()
        return super().traces() | (tracked if "schema-instances" in tracked else {})

    def _tracked(self, landscape: Landscape) -> list[BitSchema]:
        if self.schemata is None:
            blocks = landscape.bounds[: landscape.blocks].tolist() if isinstance(landscape, Terms) else []
            return [BitSchema("*" * start + "1" * (stop - start)) for start, stop, _ in blocks[:MOST_TRACKED]]
        if any(len(pattern.rstrip("*")) > landscape.length() for pattern in self.schemata):
            raise NotApplicable(f"one of `schemata` is longer than this task's {landscape.length()} bits")
        return [BitSchema(pattern) for pattern in self.schemata]


def _theorem_rates(breeder: Breeder, strings: Strings, replacement: Replacement) -> Rates | None:
    """None, unless this is the GA of the schema theorem."""
    parts = breeder.selection, strings.crossover, replacement
    is_classical = all(type(p) is type(c) and p == c for p, c in zip(parts, _CLASSICAL, strict=True))
    if is_classical and isinstance(breeder.mutation, PerGene):
        return Rates(breeder.crossover_rate, breeder.mutation.mutation_rate)
    return None


@compiled
def _populate(pool: Pool, trials: Trials, rng: Rng) -> None:
    pool.resize(pool.capacity())
    for position in range(pool.size()):
        randomise(pool.genome(position), rng)
    evaluate(pool, 0, pool.size(), trials, trials.meter)


@compiled
def _evolve(pool: Pool, breeder: Breeder, replacement: Replacement, trials: Trials, rng: Rng) -> None:
    while not trials.meter.exhausted():
        next_generation(pool, breeder, replacement, trials, trials, trials.meter, rng)
        if trials.meter.should_pause():
            return
