"""The tests themselves, against SciPy and against their definitions."""

import math
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
import scipy.stats
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from gbmlbench import stats
from gbmlbench.errors import InputError
from gbmlbench.stats.adjustments import ADJUSTMENTS
from gbmlbench.stats.mean_ranks import mean_ranks_and_error
from gbmlbench.stats.signed_rank import MAX_EXACT

tied_tables = arrays(
    int, st.tuples(st.integers(2, 14), st.integers(3, 6)), elements=st.integers(0, 6), fill=st.nothing()
).map(lambda values: pd.DataFrame(values).add_prefix("a"))
p_values = st.lists(st.floats(1e-6, 1), min_size=6, max_size=6)


@given(st.lists(st.integers(-4, 4), min_size=1, max_size=10))
def test_exact_wilcoxon_counts_every_sign_assignment(differences):
    nonzero = np.array([d for d in differences if d])
    ranks = scipy.stats.rankdata(np.abs(nonzero))
    sums = np.array([np.dot(signs, ranks) for signs in product((-1, 1), repeat=len(ranks))])
    expected = np.mean(np.abs(sums) >= abs(np.dot(np.sign(nonzero), ranks)))
    assert stats.wilcoxon(differences, np.zeros(len(differences))).p == pytest.approx(expected)


def test_the_normal_distribution_takes_over_smoothly():
    differences = np.random.default_rng(0).normal(0.1, 1, MAX_EXACT + 1)
    differences[0] = 1e-6
    exact = stats.wilcoxon(differences[1:], np.zeros(MAX_EXACT)).p
    assert stats.wilcoxon(differences, np.zeros(MAX_EXACT + 1)).p == pytest.approx(exact, rel=0.05)


def test_equal_differences_tie_although_rounding_would_split_them():
    assert round(2 / 3, 10) - round(1 / 3, 10) != pytest.approx(round(1 / 3, 10), abs=1e-11)
    test = stats.wilcoxon([2 / 3, 0], [1 / 3, 1 / 3])
    assert (test.positive, test.negative) == (1.5, 1.5)


def test_what_subtraction_leaves_near_zero_ties_with_zero():
    errors = pd.DataFrame({"a": [0.0, 0.2], "b": [1 - sum([0.1] * 10), 0.3]})
    assert stats.task_ranks(errors).iloc[0].tolist() == [1.5, 1.5]


@given(tied_tables)
def test_friedman_agrees_with_scipy(scores):
    assume((scores.nunique(axis=1) > 1).any())
    theirs = scipy.stats.friedmanchisquare(*scores.to_numpy().T)
    assert stats.friedman(scores).p == pytest.approx(theirs.pvalue)


@pytest.mark.parametrize("omnibus", ["friedman", "aligned-ranks", "quade"])
@given(tied_tables, st.sampled_from([1e-20, 1e-12, 0.1, 1 / 3, 1e9 / 7]), st.randoms())
def test_units_direction_noise_and_task_order_change_nothing(omnibus, scores, unit, random):
    noise = 1 + np.random.default_rng(0).integers(-2, 3, scores.shape) * 2.0**-52
    other = (-scores * unit * noise).sample(frac=1, random_state=random.randrange(99))
    plan = stats.Plan(omnibus=omnibus)
    first, second = stats.compare(scores, plan), stats.compare(other, plan, lower_is_better=True)
    assert 0 < first.p == pytest.approx(second.p)
    assert first.mean_ranks.equals(second.mean_ranks)
    columns = ["wins", "ties", "losses", "rank_biserial", "p", "p_adjusted", "significant"]
    pd.testing.assert_frame_equal(first.pairs[columns], second.pairs[columns])
    assert second.pairs["mean_advantage"].to_numpy() / unit == pytest.approx(first.pairs["mean_advantage"])


@pytest.mark.parametrize("test", [stats.friedman, stats.iman_davenport, stats.aligned_ranks, stats.quade])
def test_all_ties_give_p_of_one(test):
    assert test(pd.DataFrame(np.full((8, 3), 0.7))).p == 1


@pytest.mark.parametrize("test", [stats.iman_davenport, stats.quade])
def test_two_tasks_that_agree_are_no_proof(test):
    outcome = test(pd.DataFrame([[1, 2, 3], [4, 5, 6]]))
    assert outcome.statistic == math.inf
    assert outcome.p == pytest.approx(math.exp(-2))


def test_the_error_of_quades_ranks_is_their_spread_under_the_null():
    tables = np.random.default_rng(0).normal(size=(2000, 12, 5))
    ranks, errors = zip(*(mean_ranks_and_error(table, "quade") for table in tables), strict=True)
    assert np.std([r[0] - r[1] for r in ranks]) == pytest.approx(errors[0], rel=0.05)


@given(p_values)
def test_hommel_is_the_closure_of_simes(p):
    def simes(subset):
        return min(len(subset) * value / n for n, value in enumerate(sorted(p[i] for i in subset), 1))

    subsets = [subset for size in range(1, 7) for subset in combinations(range(6), size)]
    expected = [max(simes(subset) for subset in subsets if i in subset) for i in range(6)]
    assert stats.adjust(p, "hommel") == pytest.approx(expected)


@given(p_values)
def test_adjustments_lie_in_their_known_order(p):
    by = {method: stats.adjust(p, method) for method in ADJUSTMENTS} | {"raw": np.array(p), "cap": 1}
    for chain in (
        ("raw", "bergmann-hommel", "shaffer", "holm", "bonferroni", "cap"),
        ("raw", "hommel", "hochberg", "holm"),
        ("raw", "finner", "holm"),
        ("raw", "li", "cap"),
    ):
        for lower, higher in combinations(chain, 2):
            assert (by[lower] <= by[higher] + 1e-12).all(), (lower, higher)


def test_bergmann_hommel_is_refused_beyond_nine_algorithms():
    assert stats.adjust(np.full(36, 0.001), "bergmann-hommel") == pytest.approx(0.036)
    with pytest.raises(InputError, match="at most 9 algorithms, not 10"):
        stats.adjust(np.full(45, 0.001), "bergmann-hommel")


def test_a_gap_is_an_error_and_not_a_verdict():
    with pytest.raises(InputError, match="missing or infinite"):
        stats.compare(pd.DataFrame({"a": [1, 2], "b": [2, np.nan]}))


def test_bayesian_test_knows_direction_and_equivalence():
    base = np.linspace(0.1, 0.3, 15)
    errors = pd.DataFrame({"a": base, "b": base + 0.002, "c": base + 0.05})
    table = stats.bayesian_signed_rank(errors, 0.01, lower_is_better=True, control="a").set_index("b")
    assert table.loc["b", "equivalent"] > 0.99
    assert table.loc["c", "a_better"] > 0.99
