"""What a match set offers: whether it needs covering, and which action to take."""

import math
from typing import Any, NamedTuple

import numpy as np

from gbmlbench.compiled import Floats, Rng, part
from gbmlbench.credit.online import ValuingCredit
from gbmlbench.learner.exploration import EpsilonGreedy, Exploration, Random
from gbmlbench.rules.population import Members, Population

UNKNOWN = NO_ACTION = -1  #: The class that a system is not told, and the action that it need not cover.


@part
class Actions(NamedTuple):
    """The actions that the rules of a match set advocate."""

    population: Population
    match_set: Members

    def number(self) -> int:
        return len(self.population.of_action)

    def is_advocated(self, action: int) -> bool:
        matching, advocating = self.match_set.bitset, self.population.of_action[action]
        for i in range(len(matching)):  # noqa: SIM110 (compiled code has no generators)
            if matching[i] & advocating[i]:
                return True
        return False

    def advocated(self) -> int:
        total = 0
        for action in range(self.number()):
            total += int(self.is_advocated(action))
        return total

    def random_action(self, advocated: bool, rng: Rng) -> int:
        """One of the actions that the match set has, or one of those that it lacks."""
        while True:
            action = rng.below(self.number())
            if self.is_advocated(action) == advocated:
                return action

    def is_weaker_than(self, share: float) -> bool:
        """Whether the fitness of all matching rules is below this share of the mean rule's."""
        population, total = self.population, 0.0
        self.match_set.refresh()
        for slot in self.match_set.slots():
            total += population.fitness[slot]
        return total * population.copies() < share * population.total_fitness()


@part
class CoveringTrigger(NamedTuple):
    """Cover if the right class is lacking or, without one, if there are too few actions."""

    min_actions: int
    weak_match_set: float = 0.0  #: Also cover once if the match set is weaker than this.

    def action_to_cover(self, actions: Actions, label: int, is_first: bool, rng: Rng) -> int:
        if label != UNKNOWN and not actions.is_advocated(label):
            return label
        if label == UNKNOWN and actions.advocated() < self.min_actions:
            return actions.random_action(False, rng)
        if is_first and self.weak_match_set > 0.0 and actions.is_weaker_than(self.weak_match_set):
            return rng.below(actions.number()) if label == UNKNOWN else label
        return NO_ACTION


@part
class PredictionArray(NamedTuple):
    """The `Options` that exploration chooses from. Values are worked out only if it asks for them."""

    actions: Actions
    credit: ValuingCredit
    values: Floats  #: Two rows: the value of each action, and scratch.

    def random_action(self, advocated: bool, rng: Rng) -> int:
        return self.actions.random_action(advocated, rng)

    def appraise(self) -> Floats:
        values: Floats = self.values[0]
        self.actions.match_set.refresh()
        self.credit.appraise(self.actions.population, self.actions.match_set, values, self.values[1])
        for action in range(len(values)):
            values[action] = values[action] if self.actions.is_advocated(action) else -math.inf
        return values


@part
class ActionSelection(NamedTuple):
    """Explores, and with `exploit_trials` follows each explore trial by a greedy one."""

    exploration: Exploration
    exploitation: Exploration
    exploit_trials: int  #: 0 or 1. They earn credit but run no GA.
    values: Floats

    @staticmethod
    def of(exploration: Exploration, exploits: bool, actions: int) -> "ActionSelection":
        exploitation = EpsilonGreedy(0.0) if exploits else Random()
        return ActionSelection(exploration, exploitation, int(exploits), np.zeros((2, actions)))

    def choose(self, actions: Actions, credit: Any, exploring: bool, rng: Rng) -> int:
        options = PredictionArray(actions, credit, self.values)
        action = (
            self.exploration.choose(options, rng) if exploring else self.exploitation.choose(options, rng)
        )
        if not 0 <= action < actions.number():
            raise IndexError("exploration must choose one of the actions")
        return action
