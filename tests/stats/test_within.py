import numpy as np
import pandas as pd
import pytest
import scipy.stats

from gbmlbench import stats


@pytest.fixture
def folds():
    index = pd.MultiIndex.from_product([["a", "b"], range(4), range(5)], names=["algorithm", "seed", "fold"])
    scores = np.random.default_rng(1).normal(np.repeat([0.83, 0.8], 20), 0.03)
    return pd.DataFrame({"score": scores}, index).reset_index()


def nadeau_bengio(difference):
    t = difference.mean() / np.sqrt(difference.var(ddof=1) * (1 / len(difference) + 1 / 4))
    return 2 * scipy.stats.t.sf(abs(t), len(difference) - 1)


def test_seeds_are_averaged_only_if_they_share_their_folds(folds):
    first, second = folds["score"].to_numpy().reshape(2, 4, 5)
    shuffled = folds.sample(frac=1, random_state=0)
    p = {
        s: stats.within_task(shuffled, "score", seeds_share_folds=s)["p"].item() for s in (True, False, None)
    }
    assert p[True] == pytest.approx(nadeau_bengio((first - second).mean(axis=0)))
    assert p[False] == pytest.approx(nadeau_bengio((first - second).ravel()))
    assert p[None] == max(p[True], p[False])


def test_different_folds_are_not_paired(folds):
    assert stats.within_task(folds.iloc[:-1], "score").empty


def test_a_constant_difference_never_gives_p_of_zero():
    assert stats.corrected_t([0.9] * 50, [0.8] * 50, 1 / 4) == (np.inf, 2**-4)
    assert stats.corrected_t([0.1 + 0.2] * 5, [0.3] * 5, 1 / 4) == (0, 1)


def test_independent_runs_get_mann_whitney_in_the_metrics_direction():
    steps = pd.DataFrame({"algorithm": list("aaaabbbb"), "seed": [0, 1, 2, 3] * 2, "fold": 0})
    steps["steps"] = [1, 2, 3, 6, 4, 5, 7, 8]
    (test,) = stats.within_task(steps, "steps", lower_is_better=True).to_dict("records")
    assert (test["test"], test["a12"], test["mean_advantage"]) == ("Mann–Whitney", 14 / 16, 3)
    assert test["p"] == pytest.approx(8 / 70)
    assert stats.mann_whitney([1, 1, 1], [1, 1]) == (0.5, 1)
