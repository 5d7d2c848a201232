"""What feedback to a crossover costs a generation, and how a generation grows with the population."""

import pytest
from gbmlbench.algorithms import GA
from gbmlbench.tasks.bit_strings import trap

from gbmlbench.ga.landscapes import Terms


def seconds(**settings):
    """For 300,000 evaluations on a trap that is never solved."""
    ga = GA(random_state=0, **settings)
    return min(ga.solve(Terms.of(trap(16, 4)), 300_000).fit_seconds_ for _ in range(3))


def test_the_automaton_costs_little_beside_its_operators(benchmark):
    adaptive = benchmark.pedantic(
        lambda: seconds(crossover={"use": "adaptive", "first": "uniform"}), rounds=1
    )
    benchmark.extra_info["adaptive to fixed"] = ratio = adaptive / seconds(crossover="uniform")
    assert ratio < 1.5


@pytest.mark.parametrize("selection", ["sigma-scaling", "elite-pool"])
def test_a_child_costs_about_the_same_in_a_large_population(benchmark, selection):
    large = benchmark.pedantic(lambda: seconds(selection=selection, population_size=4000), rounds=1)
    benchmark.extra_info["4,000 to 100"] = ratio = large / seconds(selection=selection, population_size=100)
    assert ratio < 3
