"""Families, factors, trade-offs and budgets."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gbmlbench import stats

FAMILIES = {"m1": "michigan", "m2": "michigan", "m3": "michigan", "sia": "irl"}


def noise(seed, n_tasks=9):
    values = np.random.default_rng(seed).normal(size=(n_tasks, 4))
    return pd.DataFrame(values, columns=list(FAMILIES)).rename(index="t{}".format)


@given(st.integers(0, 999), st.sampled_from(["m1", "m2", "m3"]))
def test_scores_on_a_task_or_its_variants_never_choose_its_representative(seed, favoured):
    scores, groups = noise(seed), {"t0": "mux", "t1": "mux", "t2": "mux"}
    before = stats.representatives(scores, FAMILIES, groups=groups)
    scores.loc[list(groups), favoured] = 100
    after = stats.representatives(scores, FAMILIES, groups=groups)
    assert before.loc[list(groups)].equals(after.loc[list(groups)])


def test_choosing_gives_a_larger_family_no_gain_and_no_false_discoveries():
    """Choosing on all the other tasks instead rejects in about one study of five here."""
    families = {f"{family}{n}": family for family, size in (("a", 5), ("b", 3)) for n in range(size)}
    gaps, rejections = [], 0
    for values in np.random.default_rng(0).normal(size=(200, 20, 8)):
        scores = pd.DataFrame(values, columns=list(families))
        chosen = stats.by_family(scores, stats.representatives(scores, families))
        gaps.append((chosen["a"] - chosen["b"]).mean())
        rejections += stats.wilcoxon(chosen["a"], chosen["b"]).p <= 0.05
    assert abs(np.mean(gaps)) < 3 * np.std(gaps) / np.sqrt(200)
    assert rejections <= 20


def test_the_order_of_tasks_and_members_changes_no_choice():
    scores = noise(0).round()
    chosen = stats.representatives(scores, FAMILIES)
    assert list(chosen.index) == list(scores.index[1:])
    assert stats.representatives(scores.iloc[::-1, ::-1], FAMILIES).reindex_like(chosen).equals(chosen)


def test_the_best_member_is_found_unless_another_was_named():
    scores = noise(0).assign(m2=-50)
    assert set(stats.representatives(scores, FAMILIES, lower_is_better=True)["michigan"]) == {"m2"}
    chosen = stats.representatives(scores, FAMILIES, named=["m3"], lower_is_better=True)
    assert stats.by_family(scores, chosen)["michigan"].tolist() == scores["m3"].tolist()


def test_a_factor_is_averaged_over_the_combinations_that_every_level_has():
    variants = {f"{size}{kind}": {"size": size, "kind": kind} for size in (1, 2) for kind in "xy"}
    scores = pd.DataFrame({"1x": [1.0], "2x": [2.0], "1y": [11.0], "2y": [14.0]})
    assert stats.factor_scores(scores, variants, "size").iloc[0].to_dict() == {"1": 6, "2": 8}
    assert stats.factor_scores(scores.drop(columns="2y"), variants, "size").iloc[0].tolist() == [1, 2]


def test_a_nested_grid_belongs_to_its_level():
    variants = {"r": {"pick": "roulette"}} | {f"t{n}": {"pick": "tournament", "pick.size": n} for n in (2, 4)}
    scores = pd.DataFrame({"r": [1.0], "t2": [2.0], "t4": [4.0]})
    assert stats.factor_scores(scores, variants, "pick").iloc[0].tolist() == [1, 3]
    assert stats.factor_scores(scores, variants, "pick.size").iloc[0].to_dict() == {"2": 2, "4": 4}


def test_the_pareto_front_keeps_ties_and_knows_direction():
    points = pd.DataFrame({"q": [0.9, 0.8, 0.8, 0.8, 0.7], "c": [100, 10, 10, 20, 50]})
    assert stats.pareto_front(points, "q", "c").tolist() == [True, True, True, False, False]
    assert stats.pareto_front(points, "q", "c", lower_is_better=True).tolist() == [
        False,
        True,
        True,
        False,
        True,
    ]


@given(
    st.dictionaries(st.integers(0, 200), st.floats(0, 1), min_size=1),
    st.sets(st.integers(0, 250), min_size=1),
)
def test_the_model_at_a_budget_is_the_last_checkpoint_within_it(checkpoints, budgets):
    run = {"algorithm": "a", "task": "t", "seed": 0}
    curves = pd.DataFrame([run | {"matches": m, "score": score} for m, score in checkpoints.items()])
    found = stats.scores_at(pd.DataFrame([run]), curves, "score", list(budgets)).iloc[0]
    for budget in budgets:
        affordable = [matches for matches in checkpoints if matches <= budget]
        assert found[budget] == checkpoints[max(affordable)] if affordable else np.isnan(found[budget])


@pytest.fixture
def at_budgets():
    points = [
        ("quick", 0, 10, 0.6),
        ("quick", 1, 10, 0.7),
        ("slow", 0, 90, 0.9),
        ("slow", 1, 900, 1.0),
        *(("slow", seed, 800, 0.95) for seed in (2, 3)),
    ]
    curves = pd.DataFrame(points, columns=["algorithm", "seed", "matches", "score"]).assign(task="t")
    return stats.scores_at(curves[["algorithm", "task", "seed"]], curves, "score", [1, 100, 1000])


def test_a_curve_waits_for_its_slowest_run(at_budgets):
    bands = stats.curve_bands(at_budgets).set_index(["algorithm", "matches"])
    assert list(bands.index) == [("quick", 100), ("quick", 1000), ("slow", 1000)]
    assert bands.loc[("quick", 100), ["mean", "lower", "upper"]].tolist() == pytest.approx(
        [0.65, 0.625, 0.675]
    )


def test_runs_without_a_model_count_against_an_algorithm(at_budgets):
    at_budgets.iloc[2, 1] = 0.75
    ranks = stats.ranks_at(at_budgets).set_index(["algorithm", "matches"])
    assert ranks.loc["slow", "mean_rank"].tolist() == [1.5, 2, 1]
    assert ranks.loc["slow", "with_model"].tolist() == [0, 0.25, 1]
