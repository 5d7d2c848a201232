"""The loop: select, vary, evaluate, replace."""

import math
from typing import NamedTuple, Protocol

from gbmlbench.compiled import Floats, Rng, compiled, part
from gbmlbench.ga.feedback import NO_OPERATOR, listener
from gbmlbench.ga.mating import Mating
from gbmlbench.ga.meter import Meter
from gbmlbench.ga.mutation import Alphabet, Mutation
from gbmlbench.ga.pool import Pool
from gbmlbench.ga.replacement import Replacement
from gbmlbench.ga.selection import Selection, choose


class Objective(Protocol):
    def cost(self, genome: Floats) -> int:
        """What one evaluation adds to the meter."""

    def fitness(self, genome: Floats) -> float:
        """Higher is better."""


@part
class Breeder(NamedTuple):
    """Selection, crossover and mutation."""

    selection: Selection
    mating: Mating
    crossover_rate: float
    mutation: Mutation

    def breed(self, pool: Pool, children: int, alphabet: Alphabet, rng: Rng) -> None:
        """Write children after the population."""
        size = pool.size()
        parents = pool.parents[: children + children % 2]
        choose(self.selection, pool.fitness[:size], parents, rng)
        for i in range(0, len(parents), 2):
            for child in range(i, i + 2):
                pool.clone(parents[child], size + child)
            operator = NO_OPERATOR
            if rng.chance(self.crossover_rate):
                self.mating.mate(pool, parents[i], parents[i + 1], size + i, rng)
                operator = listener(self.mating).last_operator()
            pool.operators[i] = pool.operators[i + 1] = operator
        for i in range(children):
            self.mutation.mutate(pool.genome(size + i), alphabet, rng)

    def review(self, pool: Pool, first_child: int, children: int) -> None:
        """Tell the crossover how the last brood did. Call it once they are scored, before anyone moves."""
        for i in range(children):
            if pool.operators[i] != NO_OPERATOR:
                bar = max(pool.fitness[pool.parents[i]], pool.fitness[pool.parents[i ^ 1]])
                listener(self.mating).hear(pool.operators[i], pool.fitness[first_child + i] > bar)

    def end_generation(self) -> None:
        listener(self.mating).end_generation()


@compiled
def evaluate(pool: Pool, start: int, stop: int, objective: Objective, meter: Meter) -> bool:
    """Score the genomes at these positions. False if the budget ran out first."""
    for position in range(start, stop):
        genome = pool.genome(position)
        if not meter.spend(objective.cost(genome)):
            return False
        pool.fitness[position] = objective.fitness(genome)
        if not math.isfinite(pool.fitness[position]):
            raise ValueError("credit assignment gave a fitness that is NaN or infinite")
    return True


@compiled
def next_generation(
    pool: Pool,
    breeder: Breeder,
    replacement: Replacement,
    alphabet: Alphabet,
    objective: Objective,
    meter: Meter,
    rng: Rng,
) -> None:
    """One generational step, or as many steady-state steps as make about as many children."""
    size = pool.size()
    children = replacement.offspring(size)
    for _ in range(size // children):
        breeder.breed(pool, children, alphabet, rng)
        if not evaluate(pool, size, size + children, objective, meter):
            return
        breeder.review(pool, size, children)
        replacement.replace(pool, children)
    breeder.end_generation()
