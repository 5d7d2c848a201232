"""Selection from the fittest share of the candidates."""

import math
from typing import NamedTuple

from gbmlbench.compiled import Floats, Ints, Rng, compiled, part
from gbmlbench.registry import selections
from gbmlbench.settings import Rate


@selections.register("elite-pool")
@part
class ElitePool(NamedTuple):
    """Any of the fittest few, with equal chances. Candidates that tie for the last places share them."""

    elite_share: Rate = 0.2  #: The pool holds this share of the candidates, and at least two.

    def select(self, fitness: Floats, parents: Ints, rng: Rng) -> None:
        places = min(len(fitness), max(2, int(self.elite_share * len(fitness) + 0.5)))
        bar, tie_chance = _last_place(fitness, places, rng)
        for i in range(len(parents)):
            parent = rng.below(len(fitness))
            while fitness[parent] < bar or (fitness[parent] == bar and not rng.chance(tie_chance)):
                parent = rng.below(len(fitness))
            parents[i] = parent


@compiled
def _last_place(fitness: Floats, places: int, rng: Rng) -> tuple[float, float]:
    """The fitness in the last of the places, and the share of its holders that get one. Moves nothing."""
    low, high = -math.inf, math.inf
    for _ in range(len(fitness)):
        position = rng.below(len(fitness))
        while not low <= fitness[position] <= high:
            position = (position + 1) % len(fitness)
        bar, above, tied, next_up, next_down = fitness[position], 0, 0, math.inf, -math.inf
        for value in fitness:
            above += 1 if value > bar else 0
            tied += 1 if value == bar else 0
            next_up = min(next_up, value) if value > bar else next_up
            next_down = max(next_down, value) if value < bar else next_down
        if above < places <= above + tied:
            break
        low, high = (next_up, high) if above >= places else (low, next_down)
    return bar, (places - above) / tied
