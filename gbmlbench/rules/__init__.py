"""Representations, and the one `RuleSet` that they all decode to."""

from gbmlbench.rules.encoding import Encoding
from gbmlbench.rules.grid import Column
from gbmlbench.rules.representation import Representation
from gbmlbench.rules.ruleset import RuleSet
from gbmlbench.rules.schema import Examples, Schema

__all__ = ["Column", "Encoding", "Examples", "Representation", "RuleSet", "Schema"]
