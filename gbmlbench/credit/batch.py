"""The interfaces of batch credit, which scores a rule or a rule set from counts of rows."""

from typing import NamedTuple, Protocol

from gbmlbench.compiled import Ints, part


@part
class RuleTally(NamedTuple):
    """What one rule does on the rows in play."""

    label: int  #: The class it predicts.
    matched: Ints  #: How many rows of each class it matches.
    available: Ints  #: How many rows of each class there are.
    generality: float  #: The share of attributes that it ignores.
    specificity: float  #: The share of values that it rejects, averaged over all attributes.
    theory_length: float = 0.0  #: The same, but for a numeric attribute the share of its range.

    def correct(self) -> int:
        return int(self.matched[self.label])

    def wrong(self) -> int:
        return int(self.matched.sum()) - self.correct()

    def positives(self) -> int:
        return int(self.available[self.label])

    def rows(self) -> int:
        return int(self.available.sum())

    def precision(self) -> float:
        return self.correct() / max(1, int(self.matched.sum()))

    def recall(self) -> float:
        return self.correct() / max(1, self.positives())

    def recall_at(self, share: float) -> float:
        """The recall of a rule that gets this share of all rows right, or all of its class if fewer."""
        return min(1.0, share * self.rows() / max(1, self.positives()))


class RuleSetTally(NamedTuple):
    """What a decision list, with its default class, does on the rows in play."""

    accuracy: float
    rules: int
    live_rules: int  #: Those that decide at least one row.
    theory_length: float  #: Summed over live rules: see `rules.theory.InList`.
    classes: int


class RuleCredit(Protocol):
    def score_rule(self, tally: RuleTally) -> float:
        """Higher is better."""


class RuleSetCredit(Protocol):
    def score_rule_set(self, tally: RuleSetTally) -> float:
        """Higher is better."""

    def adapt(self, generation: int, best: RuleSetTally) -> bool:
        """Called after each generation. Return True if earlier scores no longer hold."""
