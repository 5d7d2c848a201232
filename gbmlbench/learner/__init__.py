"""The base of all learners, and one loop for each family."""

from gbmlbench.learner.classifier import Model, RuleClassifier
from gbmlbench.learner.competitive import Competitive
from gbmlbench.learner.iterative import Iterative
from gbmlbench.learner.michigan import Michigan
from gbmlbench.learner.parts import PartChoice
from gbmlbench.learner.pittsburgh import Pittsburgh

__all__ = ["Competitive", "Iterative", "Michigan", "Model", "PartChoice", "Pittsburgh", "RuleClassifier"]
