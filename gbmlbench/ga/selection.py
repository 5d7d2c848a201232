"""Choose parents."""

import math
from typing import Annotated, NamedTuple, Protocol

from pydantic import Field

from gbmlbench.compiled import Floats, Ints, Rng, compiled, part
from gbmlbench.registry import selections

TournamentSize = Annotated[float, Field(gt=0, le=1000)]


class Selection(Protocol):
    def select(self, fitness: Floats, parents: Ints, rng: Rng) -> None:
        """Fill `parents` with positions in `fitness`, where higher is better. Neighbours will mate.

        The candidates may be a whole population or a niche. A rule appears once for each of its copies.
        """


@compiled
def choose(selection: Selection, fitness: Floats, parents: Ints, rng: Rng) -> None:
    """Select, and make sure that a faulty part cannot send the loop outside its arrays."""
    selection.select(fitness, parents, rng)
    for parent in parents:
        if not 0 <= parent < len(fitness):
            raise IndexError("selection must fill `parents` with positions in `fitness`")


@selections.register("roulette")
@part
class Roulette(NamedTuple):
    """In proportion to fitness, which is first shifted up if any is negative."""

    shift: float = 0.0  #: Added to every fitness.

    def select(self, fitness: Floats, parents: Ints, rng: Rng) -> None:
        low, high = math.inf, -math.inf
        for i in range(len(fitness)):
            low, high = min(low, fitness[i]), max(high, fitness[i])
        shift = max(self.shift, -low)
        for i in range(len(parents)):
            # Stochastic acceptance has the wheel's probabilities, without a pass for each spin.
            candidate = rng.below(len(fitness))
            while rng.random() * (high + shift) > fitness[candidate] + shift:
                candidate = rng.below(len(fitness))
            parents[i] = candidate


@selections.register("tournament")
@part
class Tournament(NamedTuple):
    """The fittest of a random few."""

    #: From 1 up, the number of entrants, drawn with replacement. Below 1, each candidate's chance to enter.
    tournament_size: TournamentSize = 3.0

    def select(self, fitness: Floats, parents: Ints, rng: Rng) -> None:
        for i in range(len(parents)):
            is_share = self.tournament_size < 1.0
            parents[i] = self.among_share(fitness, rng) if is_share else self.among_few(fitness, rng)

    def among_few(self, fitness: Floats, rng: Rng) -> int:
        winner = rng.below(len(fitness))
        entrants = int(self.tournament_size + rng.random())  # 2.5 is two or three, equally often.
        for _ in range(entrants - 1):
            rival = rng.below(len(fitness))
            winner = rival if fitness[rival] > fitness[winner] else winner
        return winner

    def among_share(self, fitness: Floats, rng: Rng) -> int:
        # The first entrant is drawn on the condition that there is one.
        stays_out = math.log1p(-self.tournament_size)
        first = int(math.log1p(math.expm1(len(fitness) * stays_out) * rng.random()) / stays_out)
        winner = min(first, len(fitness) - 1)
        best = fitness[winner]
        for rival in range(winner + 1, len(fitness)):
            if fitness[rival] > best and rng.chance(self.tournament_size):
                winner, best = rival, fitness[rival]
        return _any_equal(fitness, winner, rng)


@compiled
def _any_equal(fitness: Floats, winner: int, rng: Rng) -> int:
    """All candidates as fit as the winner had the same chance to enter, and to win the tie."""
    best, tied = fitness[winner], 0
    for i in range(len(fitness)):
        tied += int(fitness[i] == best)
    if tied > 1:
        winner, passed = -1, rng.below(tied)
        while passed >= 0:
            winner += 1
            passed -= int(fitness[winner] == best)
    return winner


@selections.register("rank")
@part
class Rank(NamedTuple):
    """Linear ranking: the best expects `pressure` matings, and the worst 2 - `pressure`."""

    pressure: Annotated[float, Field(ge=1, le=2)] = 1.8

    def select(self, fitness: Floats, parents: Ints, rng: Rng) -> None:
        for i in range(len(parents)):
            # Taking the better of two distinct candidates this often is linear in rank, with no sort.
            first = rng.below(len(fitness))
            second = rng.other_than(first, len(fitness))
            take_better = rng.chance(self.pressure / 2.0)
            parents[i] = first if (fitness[first] >= fitness[second]) == take_better else second


@selections.register("random")
@part
class Random(NamedTuple):
    """Without regard to fitness, for loops whose pressure comes from survival."""

    distinct_mates: bool = False  #: Never pair a candidate with itself.

    def select(self, fitness: Floats, parents: Ints, rng: Rng) -> None:
        for i in range(len(parents)):
            if self.distinct_mates and i % 2 == 1:
                parents[i] = rng.other_than(parents[i - 1], len(fitness))
            else:
                parents[i] = rng.below(len(fitness))
