"""Replacement in a Michigan population: each rule's vote for its own deletion."""

from typing import NamedTuple, Protocol

import numpy as np

from gbmlbench.compiled import Floats, part
from gbmlbench.registry import replacements
from gbmlbench.rules.population import Population
from gbmlbench.settings import Probability, Whole


class Deletion(Protocol):
    """A part may set `is_monotone = True` on its class, for quicker deletion. That is a promise that no
    vote rises when the mean fitness falls, or when a rule loses a copy.
    """

    def vote(self, population: Population, slot: int, mean_fitness: float) -> float:
        """How likely the rule is to lose a copy. Must be 0 for a free slot, whose numerosity is 0."""


@replacements.register("niche-deletion")
@part
class NicheDeletion(NamedTuple):
    """Delete from large niches, and above all experienced rules of low fitness (XCS)."""

    deletion_threshold: Whole = 20  #: θdel: the experience from which low fitness counts against a rule.
    deletion_fitness: Probability = 0.1  #: δ: fitness is low below this share of the mean.

    is_monotone = True  # type: ignore[misc]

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

    is_monotone = True  # type: ignore[misc]

    def vote(self, population: Population, slot: int, mean_fitness: float) -> float:
        copies = population.numerosity[slot]
        return float(copies * copies / max(population.fitness[slot], 1e-100))
