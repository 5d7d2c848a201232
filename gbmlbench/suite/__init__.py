"""Suites: which algorithms meet which tasks, checked in full before anything runs."""

from gbmlbench.suite.document import builtin_suites
from gbmlbench.suite.entry import Entry
from gbmlbench.suite.recipe import Recipe
from gbmlbench.suite.suite import Suite

__all__ = ["Entry", "Recipe", "Suite", "builtin_suites"]
