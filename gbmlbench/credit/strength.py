"""Online credit by strength: a rule's fitness is its share of the payoff that it earns (ZCS)."""

from typing import NamedTuple

from gbmlbench.compiled import Floats, bits, part
from gbmlbench.compiled.arrays import fill
from gbmlbench.credit.online import Voting, update_niche_sizes
from gbmlbench.registry import credits
from gbmlbench.rules.population import Members, Population
from gbmlbench.settings import Positive, Probability, Rate

_LEAST = 1e-100  # Taxes stop here, since arithmetic on far smaller numbers is slow.


@credits.register("strength")
@part
class Strength(NamedTuple):
    """Rules pay to act and share what follows; an action is worth its rules' total strength (ZCS)."""

    learning_rate: Rate = 0.2  #: β: the share of its strength that an acting rule pays.
    tax: Probability = 0.1  #: τ: the share that a matching rule loses when another action is taken.
    initial_strength: Positive = 20.0  #: S0

    #: Fitness is a currency: crossed children pool what their parents gave them, and no debt is possible.
    is_currency = True  # type: ignore[misc]

    def is_supervised(self) -> bool:
        return False

    def begin(self, population: Population, slot: int) -> None:
        total, others = population.total_fitness(), population.copies() - 1
        population.fitness[slot] = total / others if others else self.initial_strength

    def inherit(self, population: Population, child: int, mother: int, father: int) -> None:
        population.fitness[child] = population.fitness[mother] / population.numerosity[mother] / 2.0
        population.fitness[mother] -= population.fitness[child]
        population.niche_size[child] = population.niche_size[mother]

    def update(self, population: Population, match_set: Members, niche: Members, payoff: float) -> None:
        self.charge(population, match_set, niche)
        self.pay(population, niche, payoff)

    def charge(self, population: Population, match_set: Members, niche: Members) -> None:
        match_set.refresh()
        for slot in match_set.slots():
            has_acted = bits.has(niche.bitset, slot)
            kept = 1.0 - (self.learning_rate if has_acted else self.tax)
            population.fitness[slot] = max(kept * population.fitness[slot], _LEAST)
            population.experience[slot] += 1.0 if has_acted else 0.0
        update_niche_sizes(population, niche.slots(), self.learning_rate)

    def pay(self, population: Population, niche: Members, payoff: float) -> None:
        copies = population.copies_among(niche.slots())
        for slot in niche.slots():
            population.fitness[slot] += self.learning_rate * payoff * population.numerosity[slot] / copies

    def appraise(self, population: Population, match_set: Members, values: Floats, spare: Floats) -> None:
        fill(values, 0.0)
        for slot in match_set.slots():
            values[population.action(slot)] += population.fitness[slot]

    def is_accurate(self, population: Population, slot: int) -> bool:
        return False

    def voting(self, population: Population) -> Voting:
        return Voting("vote", {"weight": population.fitness})
