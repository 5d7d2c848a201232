"""When a Michigan system's GA runs, and among which rules."""

from typing import NamedTuple, Protocol

from gbmlbench.compiled import Rng, part
from gbmlbench.compiled.arrays import natural
from gbmlbench.registry import ga_triggers
from gbmlbench.rules.population import Members, Population
from gbmlbench.settings import Probability, Whole


class GATrigger(Protocol):
    """Says when the GA runs, and where its parents come from."""

    def is_due(self, population: Population, niche: Members, rng: Rng) -> bool:
        """Asked in each explore trial, once the niche has had its credit."""

    def candidates(self, niche: Members, everyone: Members) -> Members:
        """The rules that may become parents, listed."""


@ga_triggers.register("niche")
@part
class NicheGA(NamedTuple):
    """Breed in a niche whose rules have waited long enough."""

    ga_threshold: Whole = 50  #: θGA: the mean time that they wait.

    def is_due(self, population: Population, niche: Members, rng: Rng) -> bool:
        waited = copies = 0.0
        for listed in niche.slots():
            slot = natural(listed)
            waited += (population.time() - population.time_stamp[slot]) * population.numerosity[slot]
            copies += population.numerosity[slot]
        return copies > 0 and waited >= self.ga_threshold * copies

    def candidates(self, niche: Members, everyone: Members) -> Members:
        return niche


@ga_triggers.register("panmictic")
@part
class PanmicticGA(NamedTuple):
    """Now and then, breed in the whole population."""

    ga_rate: Probability = 0.25  #: The chance in each trial.

    def is_due(self, population: Population, niche: Members, rng: Rng) -> bool:
        return rng.chance(self.ga_rate)

    def candidates(self, niche: Members, everyone: Members) -> Members:
        everyone.refresh()
        return everyone
