"""Runs on mazes, Gymnasium environments and functions, in this process."""

from pathlib import Path

import pytest

from gbmlbench.data import load_tasks
from gbmlbench.errors import InputError, NotApplicable
from gbmlbench.runner.job import Job, perform
from gbmlbench.suite.recipe import make_recipe

LAKE = {
    "id": "FrozenLake-v1",
    "options": {"is_slippery": False, "desc": ["SFF", "FHF", "FFG"]},
    "step_limit": 12,
    "test_episodes": 3,
}
TREE = "sklearn.tree:DecisionTreeRegressor"


def run(use, task, task_settings=None, **settings):
    job = Job(make_recipe(use, settings), "stream", None, 3, (0, 0))
    return perform(job, load_tasks(task, task_settings or {}, Path(), 10)[task], 0, 0)


def test_a_maze_run_records_the_final_policy_and_the_training_episodes():
    outcome = run("xcs", "woods1", iterations=500)
    metrics = outcome.metrics
    assert metrics["steps"] == metrics["optimal_steps"] == outcome.curve["steps"][-1] == 27 / 16
    assert metrics["found_food"] == 1
    assert 10 < metrics["online_steps"] < 16  # Half of the episodes are random walks of about 23 steps.
    assert outcome.details["traces"]["policy"]["cells"][2][:4] == "OOF←"


def test_a_regression_run_scores_rule_learners_and_others():
    small = {"train_size": 500, "test_size": 200}
    assert run("xcsf", "sine", small, iterations=20_000).metrics["rmse"] < 0.03
    assert 0 < run(TREE, "sine", small).metrics["rmse"] < 0.03


def test_a_classification_run_records_compaction_and_the_optimal_rules():
    metrics = run("ucs", "mux6", {"protocol": "whole"}, compaction=True, iterations=10_000).metrics
    assert metrics["n_rules"] < metrics["uncompacted_rules"]
    assert (metrics["accuracy"], metrics["uncompacted_accuracy"], metrics["unmatched"]) == (1, 1, 0)
    assert run("xcs", "mux6", {"protocol": "whole"}, iterations=10_000).metrics["optimal_share"] == 1


@pytest.mark.parametrize(
    ("use", "task", "reason"),
    [
        ("ucs", "woods1", "delayed reward"),
        ("xcsf", "woods1", "delayed reward"),
        (TREE, "woods1", "delayed reward"),
        ("xcs", "sine", "not a regressor"),
        ("majority", "sine", "not a regressor"),
        ("xcsf", "mux6", "is a regressor"),
    ],
)
def test_a_pair_that_does_not_apply_says_why(use, task, reason):
    with pytest.raises(NotApplicable, match=reason):
        run(use, task)


def test_xcs_crosses_the_frozen_lake():
    pytest.importorskip("gymnasium")
    metrics = run("xcs", "gym", LAKE, iterations=600).metrics
    assert (metrics["reward"], metrics["episode_length"]) == (1, 4)
    assert 0 < metrics["online_reward"] < 0.6


def test_gymnasium_observations_of_every_kind():
    pytest.importorskip("gymnasium")
    assert (
        run("holland", "gym", {"id": "CartPole-v1", "test_episodes": 2}, iterations=5).metrics["reward"] > 5
    )
    blackjack = {"id": "Blackjack-v1", "step_limit": 20, "test_episodes": 5}
    assert -1 <= run("xcs", "gym", blackjack, iterations=20).metrics["reward"] <= 1
    with pytest.raises(NotApplicable, match="negative rewards"):
        run("zcs", "gym", blackjack)


@pytest.mark.parametrize(
    ("name", "message"),
    [("Pendulum-v1", "discrete"), ("CartPol-v1", "cannot make 'CartPol-v1'"), ("Blackjack-v1", "step_limit")],
)
def test_an_environment_that_does_not_suit_is_refused(name, message):
    pytest.importorskip("gymnasium")
    with pytest.raises(InputError, match=message):
        load_tasks("gym", {"id": name}, Path(), 10)


@pytest.mark.parametrize("name", ["mux11", "parity5", "position6"])
def test_the_optimal_rules_cover_each_case_once_and_rightly(name):
    data = load_tasks(name, {}, Path(), 10)[name].data
    covered = 0
    for tests, label in data.optimal_rules:
        matched = (
            data.inputs[[name for name, _ in tests]].astype(str).eq([value for _, value in tests]).all(axis=1)
        )
        assert (data.labels[matched] == label).all()
        covered += matched
    assert (covered == 1).all()


def test_a_learner_whose_rules_are_no_rule_set_gets_through_a_classification_run(python):
    script = """
        import gbmlbench
        suite = gbmlbench.Suite(algorithms={"holland": {"iterations": 20}}, tasks={"mux6": {}})
        print(gbmlbench.repeat(suite, "holland", "mux6").outcome.status)
    """
    assert python(script, NUMBA_DISABLE_JIT="1") == "ok"
