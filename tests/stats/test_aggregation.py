import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gbmlbench import stats
from gbmlbench.errors import InputError


def runs(**algorithms):
    """For each algorithm a list of tasks, each a list of runs: a score or a status."""
    rows = [
        (name, f"t{task}", *((run, np.nan) if isinstance(run, str) else ("ok", run)))
        for name, tasks in algorithms.items()
        for task, outcomes in enumerate(tasks)
        for run in outcomes
    ]
    return pd.DataFrame(rows, columns=["algorithm", "task", "status", "score"])


def test_a_failure_counts_against_the_runs_that_survived():
    table = runs(lucky=[[0.99, "timeout", "failed", "failed"]], steady=[[0.7, 0.8, 0.8, 0.9]])
    cells = stats.aggregate(table, "score")
    assert cells.scores.loc["t0", "lucky"] == pytest.approx((0.99 + 3 * 0.699) / 4, abs=1e-4)
    assert cells.penalised.loc["t0"].tolist() == [True, False]
    assert np.isnan(cells.spread.loc["t0", "lucky"])


@pytest.mark.parametrize("lower_is_better", [False, True])
@pytest.mark.parametrize("score", [0.0, 1.0, -3.0, 1e-12, 1e9])
def test_one_failure_in_many_equal_runs_still_loses(score, lower_is_better):
    table = runs(a=[[score] * 999 + ["failed"]], b=[[score] * 1000], c=[["failed"]], d=[["timeout"] * 3])
    scores = stats.aggregate(table, "score", lower_is_better=lower_is_better).scores
    assert stats.task_ranks(scores, lower_is_better=lower_is_better).loc["t0"].tolist() == [2, 1, 3.5, 3.5]


def test_a_severe_failure_is_the_largest_loss():
    table = runs(a=[["failed"], [0.1]], b=[[0.5], [0.9]])
    scores = stats.aggregate(table, "score", failures="severe").scores
    assert (scores["b"] - scores["a"]).idxmax() == "t0"


def test_the_other_policies_drop_the_task_or_refuse_by_name():
    table = runs(a=[[0.1], [0.2, "failed"]], b=[[0.5], [0.9]])
    dropped = stats.aggregate(table, "score", failures="drop")
    assert (list(dropped.scores.index), dropped.left_out) == (["t0"], {"t1": "failed"})
    assert np.isnan(dropped.means.loc["t1", "a"])
    with pytest.raises(InputError, match="a on t1"):
        stats.aggregate(table, "score", failures="refuse")


def test_skipped_and_pending_runs_are_never_penalised():
    table = runs(
        a=[[0.1], [0.2, "pending"], [0.3], ["failed"]],
        b=[[0.5], [0.9], ["skipped"], ["failed"]],
        mazes_only=[["skipped"], ["skipped"], [0.4], ["skipped"]],
    )
    cells = stats.aggregate(table, "score")
    assert cells.scores.to_dict("index") == {"t0": {"a": 0.1, "b": 0.5}}
    assert cells.left_out == {"t1": "pending", "t2": "skipped", "t3": "all failed"}


def test_a_cell_without_a_run_and_an_infinite_score_have_failed():
    cells = stats.aggregate(runs(a=[[0.1], []], b=[[np.inf], [0.9]]).drop(columns="status"), "score")
    assert cells.failed.to_numpy().tolist() == [[0, 1], [1, 0]]


@given(st.lists(st.floats(-1, 1), min_size=3, max_size=30), st.integers(0, 99))
def test_the_order_of_arrival_changes_no_bit(scores, seed):
    table = runs(a=[scores])
    shuffled = table.sample(frac=1, random_state=seed)
    assert stats.aggregate(table, "score").scores.equals(stats.aggregate(shuffled, "score").scores)
