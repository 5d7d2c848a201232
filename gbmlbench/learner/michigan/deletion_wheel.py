"""The roulette wheel that deletes from a Michigan population."""

from typing import NamedTuple

import numpy as np

from gbmlbench.compiled import Floats, Rng, part
from gbmlbench.compiled.arrays import fill, natural
from gbmlbench.learner.deletion import Deletion, is_monotone
from gbmlbench.rules.population import NO_SLOT, Population

_LANES = 64  # Sums run in fixed lanes, which vectorises and is the same at any vector width.
_AT_ONCE = 2
_HEADROOM = 1.02
_TOTAL_FITNESS, _LAST_MEAN, _CEILING = range(3)


@part
class DeletionWheel(NamedTuple):
    """Each deletion is drawn in exact proportion to the votes of that moment.

    Votes depend on the mean fitness, so that would take two passes over the population. Instead one pass
    serves a whole round of deletions. It sums the votes at a *ceiling*, a little above the last mean, which
    makes each lane's sector too wide. A spin that lands in the excess is repeated on an exact wheel.
    """

    deletion: Deletion
    capacity: int  #: N: the most copies that the population may hold.
    is_monotone: bool  #: If not, a sector might be too narrow, so every wheel is exact.
    votes: Floats  #: By lane, as is the next.
    fitness: Floats
    state: Floats

    @staticmethod
    def of(deletion: Deletion, capacity: int) -> "DeletionWheel":
        return DeletionWheel(
            deletion,
            int(capacity),
            bool(is_monotone(deletion)),
            np.zeros(_LANES),
            np.zeros(_LANES),
            np.ones(3),
        )

    def make_room(self, population: Population, spare: int, rng: Rng) -> None:
        """Remove copies of rules until there is room for `spare` more."""
        for deleted in range(population.copies() + spare - self.capacity):
            victim = self.draw(population, deleted == 0, rng)
            fitness = population.fitness[victim]
            if population.remove_copies(victim, 1):
                self.state[_TOTAL_FITNESS] -= fitness

    def draw(self, population: Population, starts_round: bool, rng: Rng) -> int:
        state, victim = self.state, NO_SLOT
        if starts_round:
            state[_CEILING] = state[_LAST_MEAN] * _HEADROOM
        for attempt in range(2):
            is_exact = attempt == 1
            if is_exact or starts_round or not self.is_monotone:
                self.add_up(population, state[_CEILING])
            mean = state[_LAST_MEAN] = state[_TOTAL_FITNESS] / population.copies()
            if is_exact or (self.is_monotone and mean <= state[_CEILING]):
                victim = self.spin(population, state[_CEILING] if is_exact else mean, rng)
            if victim != NO_SLOT:
                break
            state[_CEILING] = mean
        if victim == NO_SLOT or population.numerosity[victim] == 0:
            raise ValueError("deletion votes must be finite, 0 for a free slot, and positive for some rule")
        return victim

    def add_up(self, population: Population, mean_fitness: float) -> None:
        fill(self.votes, 0.0)
        fill(self.fitness, 0.0)
        words = population.words_used()
        for first in range(0, words - words % _AT_ONCE, _AT_ONCE):
            self.add_words(population, first, _AT_ONCE, mean_fitness)
        for first in range(words - words % _AT_ONCE, words):
            self.add_words(population, first, 1, mean_fitness)
        total = 0.0
        for each in self.fitness:
            total += each
        self.state[_TOTAL_FITNESS] = total

    def add_words(self, population: Population, first: int, words: int, mean_fitness: float) -> None:
        """Add the slots of a few words to each lane, whose sums meanwhile stay in registers."""
        for lane in range(_LANES):
            votes, fitness = self.votes[lane], self.fitness[lane]
            for word in range(words):
                slot = natural(_LANES * first) + _LANES * word + lane
                votes += self.deletion.vote(population, slot, mean_fitness)
                fitness += population.fitness[slot]
            self.votes[lane], self.fitness[lane] = votes, fitness

    def spin(self, population: Population, mean_fitness: float, rng: Rng) -> int:
        """A slot, or NO_SLOT for the excess."""
        lane = rng.spin(self.votes)
        point, passed = rng.random() * self.votes[lane], 0.0
        for slot in range(lane, _LANES * population.words_used(), _LANES):
            vote = self.deletion.vote(population, natural(slot), mean_fitness)
            passed += vote
            if vote > 0.0 and passed >= point:
                return slot
        return NO_SLOT
