"""Competition for training rows: a rule earns its place only by winning some."""

from typing import NamedTuple, Protocol

from gbmlbench.compiled import Words, bits, part


class Survival(Protocol):
    def claim(self, covered: Words, right: Words, free: Words) -> float:
        """Let the next rule in fitness order take rows out of `free`.

        Return the share of its fitness that it keeps for selection, or 0 if it dies.
        `covered` is the rows that it matches, and `right` all rows of its class.
        """


@part
class CoverageFilter(NamedTuple):
    """Each row goes to the first rule that covers it; rules without rows die (COGIN)."""

    correct_only: bool = True  #: A rule can only win rows that it classifies correctly.

    def claim(self, covered: Words, right: Words, free: Words) -> float:
        won = 0
        for i in range(len(free)):
            taken = free[i] & covered[i] & (right[i] if self.correct_only else -1)
            won += bits.popcount(taken)
            free[i] &= ~taken
        return 1.0 if won else 0.0


@part
class TokenCompetition(NamedTuple):
    """Each row is a token. A rule keeps the share of its fitness that it seized of its tokens (LOGENPRO)."""

    correct_only: bool = True

    def claim(self, covered: Words, right: Words, free: Words) -> float:
        before = bits.count(free)
        CoverageFilter(self.correct_only).claim(covered, right, free)
        within_reach = bits.count_common(covered, right) if self.correct_only else bits.count(covered)
        return (before - bits.count(free)) / max(1, within_reach)
