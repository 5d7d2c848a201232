"""The base of all learners, and one loop for each family."""

from gbmlbench.learner.classifier import Model, RuleClassifier
from gbmlbench.learner.gccl.learner import Competitive
from gbmlbench.learner.irl.learner import Iterative
from gbmlbench.learner.michigan.learner import Michigan
from gbmlbench.learner.parts import PartChoice
from gbmlbench.learner.pittsburgh.learner import Pittsburgh

__all__ = ["Competitive", "Iterative", "Michigan", "Model", "PartChoice", "Pittsburgh", "RuleClassifier"]
