"""ZCS: Holland's system without the message list. A rule's fitness is its strength."""

from gbmlbench.learner import Michigan
from gbmlbench.registry import algorithms
from gbmlbench.settings import Positive, Probability, Rate


@algorithms.register("zcs")
class ZCS(Michigan):
    """Strength-based classifier system with the implicit bucket brigade."""

    citation = "Wilson (1994). ZCS: a zeroth level classifier system."

    credit = "strength"
    backup = "bucket-brigade"
    exploration = "roulette"
    test_policy = "roulette"
    exploit_trials = False
    crossover = "one-point"
    replacement = "weak-deletion"
    population_size = 400
    iterations = 10_000
    initial_population = "random"
    merge_copies = False
    min_actions = 1
    weak_match_set = 0.5
    ga = "panmictic"
    ga_rate = 0.25
    ga_threshold = 25  # For the niche GA.
    crossover_rate = 0.5
    mutation_rate = 0.002
    ga_subsumption = False
    learning_rate: Rate = 0.2  #: β
    tax: Probability = 0.1  #: τ
    initial_strength: Positive = 20.0  #: S0
