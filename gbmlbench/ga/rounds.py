"""Tournaments whose entrants are drawn without replacement."""

from typing import Annotated, NamedTuple

from pydantic import Field

from gbmlbench.compiled import Floats, Ints, Rng, compiled, part
from gbmlbench.registry import selections


@selections.register("tournament-without-replacement")
@part
class TournamentWithoutReplacement(NamedTuple):
    """The fittest of a few. No candidate enters again before all have entered, so none is overlooked."""

    entrants: Annotated[int, Field(ge=1, le=1000)] = 3

    def select(self, fitness: Floats, parents: Ints, rng: Rng) -> None:
        size, waiting, rival, stride = len(fitness), 0, 0, 1
        for i in range(len(parents)):
            winner, best = 0, 0.0
            for entrant in range(self.entrants):
                if waiting == 0:
                    waiting, rival, stride = size, rng.below(size), _coprime(size, rng)
                waiting -= 1
                rival += stride - size if rival + stride >= size else stride
                score = fitness[rival]
                is_better = (entrant == 0) | (score > best)
                winner += (rival - winner) * is_better  # A branch here would often be mispredicted.
                best = score if entrant == 0 else max(best, score)
            parents[i] = winner
        rng.shuffle(parents)


@compiled
def _coprime(size: int, rng: Rng) -> int:
    """A random stride that visits every position once: a shuffle that needs no memory."""
    while True:
        stride = 1 + rng.below(size)
        divisor, rest = size, stride
        while rest:
            divisor, rest = rest, divisor % rest
        if divisor == 1:
            return stride
