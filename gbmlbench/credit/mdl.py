"""Minimum description length: errors plus a weight times the length of the theory."""

from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from gbmlbench.compiled import Floats, part
from gbmlbench.credit.batch import RuleSetTally
from gbmlbench.registry import credits
from gbmlbench.settings import Rate, Whole

_WEIGHT, _LEAST_LENGTH, _STAGNANT = range(3)


@credits.register("mdl")
@part
class Mdl(NamedTuple):
    """The inverse of a rule set's description length, with GAssist's adaptive weight."""

    theory_share: Annotated[float, Field(ge=0, lt=1)] = 0.075  #: r: the theory's first share of the length.
    weight_from: Whole = 25  #: The generation at which the theory starts to count.
    weight_relaxation: Rate = 0.9  #: Multiplies the weight after ten generations without progress.
    fewest_rules: Whole = 4  #: Sets with fewer live rules are penalised, against collapse.
    state: Floats = np.zeros(3)

    def score_rule_set(self, tally: RuleSetTally) -> float:
        return 1.0 / self.length(tally)

    def length(self, tally: RuleSetTally) -> float:
        lacking = max(0, self.fewest_rules - tally.live_rules)
        keep = max(0.05, 1.0 - 0.025 * lacking)
        return float((self.state[_WEIGHT] * tally.theory_length + self.exceptions(tally)) / (keep * keep))

    def exceptions(self, tally: RuleSetTally) -> float:
        return 105.0 - 100.0 * tally.accuracy

    def adapt(self, generation: int, best: RuleSetTally) -> bool:
        state = self.state
        if generation < self.weight_from:
            return False
        if generation == self.weight_from:
            theory = max(1.0, best.theory_length) * best.classes / max(1, best.live_rules)
            state[_WEIGHT] = self.theory_share / (1.0 - self.theory_share) * self.exceptions(best) / theory
        elif self.length(best) < state[_LEAST_LENGTH] or best.accuracy == 1.0:
            state[_LEAST_LENGTH], state[_STAGNANT] = self.length(best), 0.0
            return False
        else:
            state[_STAGNANT] += 1.0
            if state[_STAGNANT] < 10.0:
                return False
            state[_WEIGHT] *= self.weight_relaxation
        state[_LEAST_LENGTH], state[_STAGNANT] = self.length(best), 0.0
        return True
