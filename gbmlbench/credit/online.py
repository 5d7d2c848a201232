"""The interface of online credit, and the steps that its parts share."""

from typing import Any, NamedTuple, Protocol

from gbmlbench.compiled import Floats, Ints, compiled, optional
from gbmlbench.compiled.arrays import fill, natural
from gbmlbench.rules.model.ruleset import Resolution
from gbmlbench.rules.population import Members, Population

REWARD = 1000.0  #: For the right class; a wrong one earns 0.


class Voting(NamedTuple):
    """How a population decides: the matching fields of `RuleSet`, with figures by slot."""

    resolution: Resolution  #: "vote" adds up the figure `weight`; "average" weighs `payoff` by it.
    figures: dict[str, Floats]  #: They are printed beside each rule.
    unknown_payoff: float = 0.0  #: Under "average", the score of a class that no matching rule names.


class OnlineCredit(Protocol):
    """Keeps the estimates of a Michigan population. `voting` is called from Python; the rest is compiled."""

    def is_supervised(self) -> bool:
        """Whether the system is told the right class, instead of trying one for a reward."""

    def begin(self, population: Population, slot: int) -> None:
        """Set the estimates of a rule made by covering."""

    def inherit(self, population: Population, child: int, mother: int, father: int) -> None:
        """Set a child's estimates. Without crossover, both parents are the same."""

    def update(self, population: Population, match_set: Members, niche: Members, payoff: float) -> None:
        """Learn from one trial. The niche is the matching rules with the action taken, or the right class.

        The niche is listed. Call `match_set.refresh()` before reading the match set's slots.
        """

    def is_accurate(self, population: Population, slot: int) -> bool:
        """Whether the rule is good enough to subsume others."""

    def voting(self, population: Population) -> Voting:
        """How the trained population decides."""


@optional
def after_crossover(credit: Any, population: Population, first: int, second: int) -> None:
    """Called once both children of a crossover have their slots and have inherited."""


@optional
def takes_penalties(credit: Any) -> bool:
    """Whether it can learn from negative rewards. By default it can. For Python only."""
    return True


class ValuingCredit(Protocol):
    """What online credit also needs, if the system is to prefer one action to another while it learns."""

    def appraise(self, population: Population, match_set: Members, values: Floats, spare: Floats) -> None:
        """Write the value of each action that the listed match set has. `spare` is as long, for scratch."""


class DelayedCredit(ValuingCredit, Protocol):
    """What it needs for sequential tasks, in which `update` comes in two halves, a step apart."""

    def charge(self, population: Population, match_set: Members, niche: Members) -> None:
        """The niche's action has just been chosen."""

    def pay(self, population: Population, niche: Members, payoff: float) -> None:
        """The niche's payoff is now known: its reward, and the worth of the situation that it led to."""


@compiled
def mean_predictions(population: Population, slots: Ints, values: Floats, weights: Floats) -> None:
    """The prediction array: each action's mean prediction, weighted by fitness."""
    fill(values, 0.0)
    fill(weights, 0.0)
    for slot in slots:
        action = population.action(slot)
        values[action] += population.prediction[slot] * population.fitness[slot]
        weights[action] += population.fitness[slot]
    for action in range(len(values)):
        values[action] = values[action] / weights[action] if weights[action] > 0.0 else 0.0


def voting_by_prediction(population: Population) -> Voting:
    figures = {"payoff": population.prediction, "error": population.error, "weight": population.fitness}
    return Voting("average", figures, unknown_payoff=REWARD / len(population.of_action))


@compiled
def power(base: float, exponent: float) -> float:
    """`base ** exponent`, several times faster for the small whole exponents that fitness uses."""
    whole = int(exponent)
    if whole != exponent or whole > 15:
        return float(base**exponent)
    square = base * base
    fourth = square * square
    low = (base if whole & 1 else 1.0) * (square if whole & 2 else 1.0)
    return low * (fourth if whole & 4 else 1.0) * (fourth * fourth if whole & 8 else 1.0)


@compiled
def averaging_rate(learning_rate: float, experience: float) -> float:
    """A plain mean while the rule is young, and a moving one afterwards."""
    return max(learning_rate, 1.0 / experience)


@compiled
def update_niche_sizes(population: Population, slots: Ints, learning_rate: float) -> None:
    """Move each rule's `niche_size` towards the copies among these slots."""
    copies = population.copies_among(slots)
    for i in range(len(slots)):
        slot = natural(slots[i])
        rate = averaging_rate(learning_rate, population.experience[slot])
        population.niche_size[slot] += rate * (copies - population.niche_size[slot])


@compiled
def share_fitness(population: Population, slots: Ints, accuracies: Floats, learning_rate: float) -> None:
    """Move each rule's fitness towards its copies' share of the niche's accuracy."""
    total = 0.0
    for i in range(len(slots)):
        total += accuracies[i] * population.numerosity[natural(slots[i])]
    scale = 1.0 / total if total > 1e-300 else 0.0
    for i in range(len(slots)):
        slot = natural(slots[i])
        share = accuracies[i] * population.numerosity[slot] * scale
        population.fitness[slot] += learning_rate * (share - population.fitness[slot])


@compiled
def average_parents(population: Population, child: int, mother: int, father: int, discount: float) -> None:
    """Give a child its parents' mean estimates, and a discounted share of their fitness."""
    for estimate in (population.prediction, population.error, population.niche_size):
        estimate[child] = (estimate[mother] + estimate[father]) / 2.0
    fitness, numerosity = population.fitness, population.numerosity
    fitness[child] = (
        discount * (fitness[mother] / numerosity[mother] + fitness[father] / numerosity[father]) / 2
    )
