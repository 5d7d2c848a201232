"""Schemata over genomes, and the schema theorem. A population is an array with one bit string a row."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbmlbench.compiled import Floats, Ints, bits
from gbmlbench.errors import InputError

MAX_COUNTED = 20_000_000  #: Schemata that `count_schemata` looks at, times the population in words of 64.


class Rates(NamedTuple):
    """Of one-point crossover for each pair, and of mutation for each bit."""

    crossover: float
    mutation: float


@dataclass(frozen=True)
class BitSchema:
    """A string of 0, 1 and *. Positions past its end are *."""

    pattern: str

    def __post_init__(self) -> None:
        if strangers := set(self.pattern) - set("01*"):
            raise InputError(
                f"a schema is a string of 0, 1 and *, and {self.pattern!r} has {min(strangers)!r}"
            )

    @cached_property
    def fixed(self) -> Ints:
        return np.array([i for i, symbol in enumerate(self.pattern) if symbol != "*"], np.int64)

    @property
    def order(self) -> int:
        return len(self.fixed)

    @property
    def defining_length(self) -> int:
        return int(self.fixed[-1] - self.fixed[0]) if self.order else 0

    def matches(self, population: NDArray[Any]) -> NDArray[np.bool_]:
        """Which strings are its instances."""
        return np.asarray(
            (population[:, self.fixed] == [int(self.pattern[i]) for i in self.fixed]).all(axis=1)
        )

    def bound(self, population: NDArray[Any], fitness: Floats, rates: Rates) -> float:
        """The least expected number of its instances in the next generation, under roulette selection."""
        if (fitness < 0).any():
            raise InputError("the schema theorem needs fitness that is not negative")
        weights = fitness / fitness.mean() if fitness.any() else np.ones(len(fitness))
        uncut = 1.0 - rates.crossover * self.defining_length / max(1, population.shape[1] - 1)
        return float(weights[self.matches(population)].sum() * uncut * (1.0 - rates.mutation) ** self.order)


def highest_countable_order(size: int, length: int) -> int:
    """The most that `count_schemata` takes for a population of this shape."""
    work = 0
    for order in range(length + 1):
        work += math.comb(length, order) * 2**order * bits.words_for(size)
        if work > MAX_COUNTED:
            return order - 1
    return length


def count_schemata(population: NDArray[Any], max_order: int) -> list[int]:
    """How many schemata of order 0, 1, and so on up to `max_order` have an instance."""
    size, length = population.shape
    if min(max_order, length) > (most := highest_countable_order(size, length)):
        raise InputError(
            f"in {size:,} strings of {length:,} bits, schemata can be counted up to order {most}"
        )
    carriers = bits.pack(np.stack([population.T == 0, population.T == 1], axis=1))
    # Each schema is the bitset of its instances, and they are sorted by their last fixed position.
    present, ending_before, counts = bits.pack(np.ones((1, size), np.bool_)), np.ones(length, np.int64), [1]
    for _ in range(min(max_order, length)):
        longer = [present[: ending_before[i], None] & carriers[i] for i in range(length)]
        longer = [schemata[schemata.any(axis=2)] for schemata in longer]
        present, ending_before = np.concatenate(longer), np.cumsum([0, *map(len, longer)])
        counts.append(len(present))
    return counts


class Tracker:
    """Follows schemata through the generations of one run: all of the first hundred, and then fewer."""

    def __init__(self, schemata: Sequence[BitSchema], max_order: int, rates: Rates | None) -> None:
        """`rates` is None for a GA to which the theorem does not apply."""
        self._schemata, self._max_order, self._rates = schemata, max_order, rates
        self._tables: dict[str, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
        self._previous: tuple[Floats, Floats] | None = None
        for number, schema in enumerate(schemata):
            facts = {
                "pattern": schema.pattern,
                "order": schema.order,
                "defining_length": schema.defining_length,
            }
            self._add("schemata", schema=number, **facts)

    def see(self, generation: int, population: Floats, fitness: Floats) -> None:
        """Call this for every generation, from 0. The arrays are kept."""
        if generation % (1 + generation // 100) == 0:
            self._follow(generation, population, fitness)
        if generation & (generation - 1) == 0:
            order = min(self._max_order, highest_countable_order(*population.shape))
            for each, count in enumerate(count_schemata(population, order)[1:], 1):
                possible = math.comb(population.shape[1], each) * 2**each
                self._add(
                    "schema-counts", generation=generation, order=each, present=count, possible=possible
                )
        self._previous = population, fitness

    def _follow(self, generation: int, population: Floats, fitness: Floats) -> None:
        for number, schema in enumerate(self._schemata):
            own, bound = fitness[schema.matches(population)], math.nan
            if self._rates and self._previous and self._previous[1].min() >= 0:
                bound = schema.bound(*self._previous, self._rates)
            self._add(
                "schema-instances",
                generation=generation,
                schema=number,
                instances=len(own),
                population_size=len(fitness),
                observed_fitness=float(own.mean()) if len(own) else math.nan,
                mean_fitness=float(fitness.mean()),
                bound=bound,
            )

    def _add(self, table: str, **row: Any) -> None:
        for name, value in row.items():
            self._tables[table][name].append(value)

    def traces(self) -> dict[str, dict[str, list[Any]]]:
        """Tables as columns. A generation's `bound` is what the theorem promised in the one before."""
        return {name: dict(columns) for name, columns in self._tables.items()}
