"""Batch credit that is a fixed function of the counts."""

import math
from typing import NamedTuple

from gbmlbench.compiled import compiled, part
from gbmlbench.credit.batch import RuleSetTally, RuleTally
from gbmlbench.registry import credits
from gbmlbench.settings import NonNegative, Positive, Probability


@credits.register("squared-accuracy")
@part
class SquaredAccuracy(NamedTuple):
    """Training accuracy, squared (GABIL). One rule is judged on its class against the rest."""

    exponent: Positive = 2.0

    def score_rule_set(self, tally: RuleSetTally) -> float:
        return float(tally.accuracy**self.exponent)

    def adapt(self, generation: int, best: RuleSetTally) -> bool:
        return False

    def score_rule(self, tally: RuleTally) -> float:
        mistakes = tally.wrong() + tally.positives() - tally.correct()
        return float((1.0 - mistakes / tally.rows()) ** self.exponent)


@credits.register("sia-score")
@part
class SiaScore(NamedTuple):
    """(correct - α·wrong + β·generality) / the size of the rule's class (SIA)."""

    error_penalty: NonNegative = 150.0  #: α
    generality_bonus: float = 0.0  #: β

    def score_rule(self, tally: RuleTally) -> float:
        gain = tally.correct() - self.error_penalty * tally.wrong() + self.generality_bonus * tally.generality
        return gain / max(1, tally.positives())


@credits.register("information-gain")
@part
class InformationGain(NamedTuple):
    """The gain in bits from splitting the rows into matched and not, less a price for each error (COGIN)."""

    error_price: NonNegative = 0.5

    def score_rule(self, tally: RuleTally) -> float:
        rows, matched = tally.rows(), tally.matched.sum()
        information = _spread(rows) - _spread(matched) - _spread(rows - matched)
        for label in range(len(tally.matched)):
            inside, total = tally.matched[label], tally.available[label]
            if inside > 0:
                information += _spread(inside) + _spread(total - inside) - _spread(total)
        return information / rows + self.error_price * (rows - tally.wrong())


@credits.register("consistency")
@part
class Consistency(NamedTuple):
    """(1 + A·simplicity) / e to the number of wrong matches. Coverage is left to selection (REGAL)."""

    simplicity_bonus: NonNegative = 0.1  #: A. Simplicity is the share of values that the rule admits.

    def score_rule(self, tally: RuleTally) -> float:
        # Far beyond 600 errors the score would be 0, and a rule could not be told from a worse one.
        errors = min(tally.wrong(), 600.0 + math.log1p(tally.wrong()))
        return (1.0 + self.simplicity_bonus * (1.0 - tally.specificity)) * math.exp(-errors)


@credits.register("support-confidence")
@part
class SupportConfidence(NamedTuple):
    """Support, plus a weight times confidence · ln(confidence / the class's share) (LOGENPRO)."""

    confidence_weight: NonNegative = 8.0  #: w2, with w1 = 1.
    least_support: Probability = 0.01  #: A rule with less scores only its support.

    def score_rule(self, tally: RuleTally) -> float:
        support, confidence = tally.correct() / tally.rows(), tally.precision()
        if support < self.least_support or support == 0.0:
            return support
        lift = confidence * tally.rows() / tally.positives()
        return support + self.confidence_weight * confidence * math.log(lift)


@compiled
def _spread(count: int) -> float:
    """The entropy of n rows, times n, is this for n less the sum of this over the classes."""
    return count * math.log2(count) if count > 0 else 0.0
