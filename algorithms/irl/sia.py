"""SIA: generalise one uncovered example at a time, and classify by the nearest rule."""

from dataclasses import replace

from gbmlbench.compiled import Floats
from gbmlbench.credit.rule_judge import RuleJudge
from gbmlbench.learner import Iterative
from gbmlbench.registry import algorithms
from gbmlbench.rules import Examples, RuleSet
from gbmlbench.settings import NonNegative


@algorithms.register("sia")
class SIA(Iterative):
    """Supervised inductive algorithm: one generalising GA run for each rule."""

    citation = "Venturini (1993). SIA: a supervised inductive algorithm with genetic search."

    credit = "sia-score"
    missing_matches = False
    error_penalty: NonNegative = 150.0  #: α: one wrong match cancels this many correct ones.
    generality_bonus: float = 0.0  #: β

    def rule_set(self, judge: RuleJudge, examples: Examples, rules: Floats, fitness: Floats) -> RuleSet:
        return replace(super().rule_set(judge, examples, rules, fitness), resolution="nearest")
