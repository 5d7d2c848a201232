import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from gbmlbench.compiled import Rng, bits
from gbmlbench.credit.accuracy import Accuracy, SupervisedAccuracy
from gbmlbench.credit.online import power
from gbmlbench.learner.deletion import LANES, NicheDeletion, choose_victim
from gbmlbench.learner.inputs import as_examples
from gbmlbench.rules import Encoding, Schema
from gbmlbench.rules.population import Members, Population
from gbmlbench.rules.ternary import Ternary


def population_of(size):
    frame = pd.DataFrame({"bit": [0.0, 1.0]})
    examples = as_examples(Schema.learn(frame, "y", (0, 1)), frame, np.array([0, 1]))
    population = Population.of(Encoding.of(Ternary(), examples, 0.0, True), size)
    for gene in range(size):
        population.add(np.array([gene, 0.0]), np.zeros(1, np.int64))
    return population


def members(population, *slots):
    chosen = Members.of(population)
    for slot in slots:
        bits.add(chosen.bitset, slot)
    chosen.refresh()
    return chosen


def test_xcs_updates_the_error_before_the_prediction_and_shares_fitness():
    population = population_of(2)
    population.add_copies(1, 2)
    population.prediction[:2], population.experience[:2] = (0, 1000), (0, 50)
    niche = members(population, 0, 1)
    Accuracy().update(population, niche, niche, 1000.0)
    assert population.error[:2].tolist() == [1000, 0]
    assert population.prediction[:2].tolist() == [1000, 1000]
    assert population.niche_size[:2] == pytest.approx([4, 1 + 0.2 * 3])
    accuracy = np.array([0.1 * 100.0**-5, 3])
    assert population.fitness[:2] == pytest.approx(0.2 * accuracy / accuracy.sum(), rel=1e-9, abs=0)


@pytest.mark.parametrize(("sharing", "fitness"), [(True, [0.6, 0.4]), (False, [0.75**10, 0.25**10])])
def test_ucs_updates_the_whole_match_set(sharing, fitness):
    population = population_of(3)
    population.experience[:3], population.fitness[:3] = 3, 0.5
    population.prediction[:3] = 2 / 3, 1 / 3, 0.1
    credit = SupervisedAccuracy(fitness_sharing=sharing)
    credit.update(population, members(population, 0, 1), members(population, 0), 1000.0)
    assert population.prediction[:3] == pytest.approx([0.75, 0.25, 0.1])
    assert population.fitness[:3] == pytest.approx([*fitness, 0.5])


@given(st.floats(0.001, 1), st.integers(0, 20).map(float) | st.floats(0, 20))
def test_power(base, exponent):
    assert power(base, exponent) == pytest.approx(base**exponent, rel=1e-12, abs=0)


def test_deletion_follows_the_published_votes():
    population, random = population_of(150), np.random.default_rng(0)
    for slot in range(150):
        population.add_copies(slot, int(random.integers(3)))
    population.niche_size[:150] = random.uniform(1, 5, 150)
    population.experience[:150] = random.integers(40, size=150)
    population.fitness[:150] = random.choice([0.02, 1.0], 150)
    population.remove_copies(70, int(population.numerosity[70]))
    alive = np.flatnonzero(population.numerosity)
    copies, each = population.numerosity[alive], population.fitness[alive] / population.numerosity[alive]
    mean = population.fitness.sum() / copies.sum()
    is_weak = (population.experience[alive] >= 20) & (each < 0.1 * mean)
    votes = population.niche_size[alive] * copies * np.where(is_weak, mean / each, 1)
    rng, sums = Rng.seeded(0), np.zeros(LANES)
    victims = [choose_victim(population, NicheDeletion(), sums, rng) for _ in range(20_000)]
    counts = np.bincount(victims, minlength=150)[alive]
    assert chisquare(counts, votes / votes.sum() * len(victims)).pvalue > 0.001
