"""Replacement in a Michigan population: a roulette wheel over votes for deletion."""

from typing import NamedTuple, Protocol

import numpy as np

from gbmlbench.compiled import Floats, Rng, compiled, part
from gbmlbench.compiled.arrays import fill
from gbmlbench.learner.exploration import spin
from gbmlbench.registry import replacements
from gbmlbench.rules.population import Population
from gbmlbench.settings import Probability, Whole

LANES = 64


class Deletion(Protocol):
    def vote(self, population: Population, slot: int, mean_fitness: float) -> float:
        """How likely the rule is to lose a copy. Must be 0 for a free slot, whose numerosity is 0."""


@replacements.register("niche-deletion")
@part
class NicheDeletion(NamedTuple):
    """Delete from large niches, and above all experienced rules of low fitness (XCS)."""

    deletion_threshold: Whole = 20  #: θdel: the experience from which low fitness counts against a rule.
    deletion_fitness: Probability = 0.1  #: δ: fitness is low below this share of the mean.

    def vote(self, population: Population, slot: int, mean_fitness: float) -> float:
        copies, fitness = population.numerosity[slot], population.fitness[slot]
        par = mean_fitness * copies
        is_weak = (population.experience[slot] >= self.deletion_threshold) & (
            fitness < self.deletion_fitness * par
        )
        penalty = par / max(fitness, 1e-100)
        return float(population.niche_size[slot] * copies * (penalty if is_weak else 1.0))


@replacements.register("weak-deletion")
@part
class WeakDeletion(NamedTuple):
    """Delete in proportion to the inverse of fitness (ZCS)."""

    unused: Floats = np.zeros(0)

    def vote(self, population: Population, slot: int, mean_fitness: float) -> float:
        copies = population.numerosity[slot]
        return float(copies * copies / max(population.fitness[slot], 1e-100))


@compiled
def choose_victim(population: Population, deletion: Deletion, sums: Floats, rng: Rng) -> int:
    """Spin the wheel. Sums run in fixed lanes, which vectorises and is the same at any vector width."""
    words = population.words_used()
    fill(sums, 0.0)
    for word in range(words):
        for lane in range(LANES):
            sums[lane] += population.fitness[LANES * word + lane]
    mean_fitness = _total(sums) / population.copies()
    fill(sums, 0.0)
    for word in range(words):
        for lane in range(LANES):
            sums[lane] += deletion.vote(population, LANES * word + lane, mean_fitness)
    chosen_lane = spin(sums, rng)
    victim, point = -1, rng.random() * sums[chosen_lane]
    for slot in range(chosen_lane, LANES * words, LANES):
        vote = deletion.vote(population, slot, mean_fitness)
        victim = slot if vote > 0.0 else victim
        point -= vote
        if point < 0.0:
            break
    if victim < 0 or population.numerosity[victim] == 0:
        raise ValueError("deletion votes must be finite, 0 for a free slot, and positive for some rule")
    return victim


@compiled
def _total(values: Floats) -> float:
    total = 0.0
    for value in values:
        total += value
    return total
