"""Breeding as in genetic programming: each child comes from exactly one operator."""

from typing import NamedTuple

from gbmlbench.compiled import Rng, part
from gbmlbench.ga import Alphabet, Pool
from gbmlbench.ga.evolution import Breeder
from gbmlbench.ga.feedback import NO_OPERATOR, listener
from gbmlbench.ga.selection import choose
from gbmlbench.rules.operators import Attributes


@part
class OneOperator(NamedTuple):
    """Children come in pairs, which are crossed, or else lose a condition, or else are mutated."""

    breeder: Breeder
    dropping_rate: float
    attributes: Attributes

    def breed(self, pool: Pool, children: int, alphabet: Alphabet, rng: Rng) -> None:
        breeder, size = self.breeder, pool.size()
        parents = pool.parents[: children + children % 2]
        choose(breeder.selection, pool.fitness[:size], parents, rng)
        for i in range(len(parents)):
            pool.clone(parents[i], size + i)
            pool.operators[i] = NO_OPERATOR
        for i in range(0, len(parents), 2):
            operator = rng.random()
            if operator < breeder.crossover_rate:
                breeder.mating.mate(pool, parents[i], parents[i + 1], size + i, rng)
                pool.operators[i] = pool.operators[i + 1] = listener(breeder.mating).last_operator()
                continue
            for position in range(size + i, size + i + 2):
                child = pool.genome(position)
                if operator >= breeder.crossover_rate + self.dropping_rate:
                    breeder.mutation.mutate(child, alphabet, rng)
                else:
                    self.attributes.drop_one(child, rng)

    def review(self, pool: Pool, first_child: int, children: int) -> None:
        self.breeder.review(pool, first_child, children)

    def end_generation(self) -> None:
        self.breeder.end_generation()
