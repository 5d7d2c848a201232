"""XCSF: XCS whose rules compute their prediction, and so approximate a function piece by piece."""

from gbmlbench.learner.michigan.regressor import MichiganRegressor
from gbmlbench.registry import algorithms
from gbmlbench.settings import Rate


@algorithms.register("xcsf")
class XCSF(MichiganRegressor):
    """Accuracy-based classifier system for regression, with piecewise-linear prediction."""

    citation = "Wilson (2002). Classifiers that approximate functions."

    credit = "rls"  # Wilson's own rule is "nlms".
    correction_rate: Rate = 0.2  #: η, for "nlms".
    crossover = "uniform"
    population_size = 2000
    deletion_threshold = 20
    subsumption_threshold = 100
    ga_subsumption = False
