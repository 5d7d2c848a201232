"""Decide how many children a step makes, and whose places they take."""

from typing import NamedTuple, Protocol

from gbmlbench.compiled import part
from gbmlbench.compiled.arrays import highest, lowest
from gbmlbench.ga.pool import Pool
from gbmlbench.registry import replacements
from gbmlbench.settings import Count, Whole


class Replacement(Protocol):
    def offspring(self, size: int) -> int:
        """How many children one step makes, from 1 to `size`."""

    def replace(self, pool: Pool, children: int) -> None:
        """Move the children that survive into the population, with `pool.exchange`."""


@replacements.register("generational")
@part
class Generational(NamedTuple):
    """Children replace all but the fittest few."""

    elites: Whole = 1

    def offspring(self, size: int) -> int:
        return max(1, size - self.elites)

    def replace(self, pool: Pool, children: int) -> None:
        size = pool.size()
        for elite in range(size - children):
            pool.exchange(elite, elite + highest(pool.fitness[elite:size]))
        for child in range(children):
            pool.exchange(size - children + child, size + child)


@replacements.register("steady-state")
@part
class SteadyState(NamedTuple):
    """A few children replace the least fit."""

    children: Count = 2

    def offspring(self, size: int) -> int:
        return min(size, self.children)

    def replace(self, pool: Pool, children: int) -> None:
        size = pool.size()
        for child in range(children):
            last = size - 1 - child
            pool.exchange(lowest(pool.fitness[: last + 1]), last)
            pool.exchange(last, size + child)
