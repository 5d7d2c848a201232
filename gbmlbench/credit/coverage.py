"""Competition for training rows: a rule earns its place only by winning some."""

from typing import NamedTuple, Protocol

from gbmlbench.compiled import Words, bits, part


class Survival(Protocol):
    def claim(self, covered: Words, right: Words, free: Words) -> bool:
        """Let the next rule in fitness order take rows out of `free`, and return whether it lives.

        `covered` is the rows that it matches, and `right` all rows of its class.
        """


@part
class CoverageFilter(NamedTuple):
    """Each row goes to the first rule that covers it; rules without rows die (COGIN)."""

    correct_only: bool = True  #: A rule can only win rows that it classifies correctly.

    def claim(self, covered: Words, right: Words, free: Words) -> bool:
        won = 0
        for i in range(len(free)):
            taken = free[i] & covered[i] & (right[i] if self.correct_only else -1)
            won += bits.popcount(taken)
            free[i] &= ~taken
        return won > 0
