"""GAssist: a Pittsburgh GA with adaptive intervals, a description-length fitness and windowing."""

from typing import Any, ClassVar

from gbmlbench.credit.mdl import TheoryShare
from gbmlbench.learner import Pittsburgh
from gbmlbench.registry import algorithms
from gbmlbench.settings import Probability, Whole


@algorithms.register("gassist")
class GAssist(Pittsburgh):
    """Evolves short decision lists, with their discretisation and their default class."""

    citation = "Bacardit (2004). Pittsburgh genetics-based machine learning in the data mining era."
    part_defaults: ClassVar[dict[str, Any]] = {"nominal": "value-set", "numeric": "adi"}

    representation = "mixed"
    credit = "mdl"
    selection = "tournament-without-replacement"
    crossover = "one-point"
    mutation = "one-gene"
    replacement = "generational"
    population_size = 400
    whole_attributes = True
    class_mutation_share = 0.1
    fewest_initial_rules = 20
    most_initial_rules = 20
    seed_by_class = True
    cover_share = 0.01  # The paper's rules ignore no attribute, and match nothing when there are hundreds.
    max_rules = 100
    default_class = "auto"
    strata = 2
    deletion_from = 5
    stop_when_perfect = False
    mutant_share: Probability = 0.6  #: The chance that a child has one mutation.
    density: Probability = 0.9  #: The share of set bits in a new condition.
    split_rate: Probability = 0.05  #: For each numeric condition of a child.
    merge_rate: Probability = 0.05
    redraw_rate: Probability = 0.03  #: At the start. It falls to 0 over the run.
    theory_share: TheoryShare = 0.075  #: r
    weight_from: Whole = 25  #: The generation at which the theory's length starts to count.
    fewest_rules: Whole = 3  #: Lists with fewer live rules are penalised. KEEL's 4 counts the default rule.
