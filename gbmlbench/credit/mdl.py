"""Minimum description length: errors plus a weight times the length of the theory."""

from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from gbmlbench.compiled import Floats, part
from gbmlbench.compiled.arrays import fill
from gbmlbench.credit.batch import RuleSetTally, RuleTally
from gbmlbench.registry import credits
from gbmlbench.settings import Probability, Rate, Whole

TheoryShare = Annotated[float, Field(ge=0, lt=1)]

_WEIGHT, _LEAST_LENGTH, _STAGNANT, _PERFECT, _PRICE_OF_A_RULE = range(5)
_PATIENCE = 10.0  # Generations.


@credits.register("mdl")
@part
class Mdl(NamedTuple):
    """A shorter description scores higher: GAssist's for a rule set, and BioHEL's for one rule."""

    theory_share: TheoryShare = 0.075  #: r: the theory's share of the best length, when it starts to count.
    weight_from: Whole = 25  #: The generation at which it does.
    weight_relaxation: Rate = 0.9  #: Multiplies the weight after ten generations without progress.
    fewest_rules: Whole = 4  #: Sets with fewer live rules are penalised, against collapse.
    shorter_from: Whole = 24  #: From this generation, a tie goes to the set with fewer rules.
    coverage_breakpoint: Rate = 0.1  #: b: the share of all rows that one rule should get right.
    coverage_reward: Probability = 0.9  #: The share of the coverage term that it earns by that.
    recall_floor: Probability = 1 / 3  #: Recall below this many breakpoints earns nothing.
    recall_cap: Annotated[float, Field(ge=1)] = 5.0  #: Recall above this many earns no more.
    state: Floats = np.zeros(5)

    def score_rule_set(self, tally: RuleSetTally) -> float:
        return float(1.0 / (self.length(tally) + self.state[_PRICE_OF_A_RULE] * tally.rules))

    def length(self, tally: RuleSetTally) -> float:
        lacking = max(0, self.fewest_rules - tally.live_rules)
        keep = max(0.05, 1.0 - 0.025 * lacking)
        return float((self.state[_WEIGHT] * tally.theory_length + self.exceptions(tally)) / (keep * keep))

    def exceptions(self, tally: RuleSetTally) -> float:
        return 105.0 - 100.0 * tally.accuracy

    def adapt(self, generation: int, best: RuleSetTally) -> bool:
        state = self.state
        is_changed = generation == self.shorter_from
        if is_changed:
            state[_PRICE_OF_A_RULE] = 1e-10  # Too little to outweigh a row.
        if state[_PERFECT] < _PATIENCE and generation > self.weight_from:
            state[_PERFECT] = state[_PERFECT] + 1.0 if best.accuracy == 1.0 else 0.0
        if generation == self.weight_from:
            theory = max(1.0, best.theory_length) * best.classes / max(1, best.live_rules)
            state[_WEIGHT] = self.first_weight(self.exceptions(best), theory)
        elif generation < self.weight_from or state[_PERFECT] or not self.relax(self.length(best)):
            return is_changed
        state[_LEAST_LENGTH], state[_STAGNANT] = self.length(best), 0.0
        return True

    def score_rule(self, tally: RuleTally) -> float:
        return 1.0 / (1.0 + self.rule_length(tally))

    def rule_length(self, tally: RuleTally) -> float:
        return float(self.state[_WEIGHT] * tally.theory_length + self.rule_exceptions(tally))

    def rule_exceptions(self, tally: RuleTally) -> float:
        return (1.0 - tally.precision()) + (1.0 - self.coverage(tally))

    def coverage(self, tally: RuleTally) -> float:
        """Rises steeply with recall up to the breakpoint, and slowly beyond."""
        recall, enough = tally.recall(), tally.recall_at(self.coverage_breakpoint)
        if recall < self.recall_floor * enough:
            return 0.0
        if enough == 1.0:
            return recall
        if recall < enough:
            return self.coverage_reward * recall / enough
        surplus = (min(recall, self.recall_cap * enough) - enough) / (1.0 - enough)
        return self.coverage_reward + (1.0 - self.coverage_reward) * surplus

    def restart(self) -> None:
        fill(self.state, 0.0)

    def adapt_rule(self, generation: int, best: RuleTally) -> bool:
        state, exceptions = self.state, self.rule_exceptions(best)
        if generation == self.weight_from:
            has_ratio = exceptions > 0.0 and best.theory_length > 0.0
            state[_WEIGHT] = self.first_weight(exceptions, best.theory_length) if has_ratio else 0.1
        elif generation < self.weight_from or not self.relax(self.rule_length(best)):
            return False
        state[_LEAST_LENGTH], state[_STAGNANT] = self.rule_length(best), 0.0
        return True

    def first_weight(self, exceptions: float, theory: float) -> float:
        return self.theory_share / (1.0 - self.theory_share) * exceptions / theory

    def relax(self, length: float) -> bool:
        """Lower the weight if the best length has stagnated, and return whether it had."""
        state = self.state
        state[_STAGNANT] = 0.0 if length < state[_LEAST_LENGTH] else state[_STAGNANT] + 1.0
        state[_LEAST_LENGTH] = min(length, state[_LEAST_LENGTH])
        if state[_STAGNANT] < _PATIENCE:
            return False
        state[_WEIGHT] *= self.weight_relaxation
        return True
