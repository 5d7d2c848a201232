"""The figures of docs/replication/batch.md. Run with `-m slow -s` to see them."""

from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import sem

from gbmlbench import registry
from gbmlbench.compiled import Rng
from gbmlbench.data import load_tasks
from gbmlbench.learner.world import MazeWorld

pytestmark = pytest.mark.slow
SEEDS = range(10)


def task(name, folder=Path(), **settings):
    return load_tasks(name, settings, folder, 10)[name]


def measure(name, seed, split, **settings):
    learner = registry.algorithms.get(name)(random_state=seed, **settings)
    learner.fit(split.train_inputs, split.train_labels)
    return {
        "test_accuracy": learner.score(split.test_inputs, split.test_labels),
        "train_accuracy": learner.score(split.train_inputs, split.train_labels),
        "n_rules": learner.rules_.n_rules + 1,  # With the default rule, as KEEL counts.
        "cpu_seconds": learner.fit_seconds_,
    }


@pytest.mark.parametrize(
    ("name", "problem", "protocol", "settings"),
    [
        ("gassist", "mux11", {"protocol": "whole"}, {}),
        ("biohel", "mux20", {}, {"coverage_breakpoint": 1 / 32}),
        ("gassist", "mux11", {"protocol": "whole"}, {"replacement": "steady-state"}),
    ],
    ids=["gassist", "biohel", "steady-state"],
)
def test_multiplexer(name, problem, protocol, settings):
    problem = task(problem, **protocol)
    runs = pd.DataFrame([measure(name, seed, problem.split(seed, 0), **settings) for seed in SEEDS])
    print(name, settings, "solved", (runs["test_accuracy"] == 1).sum())
    print(runs.agg(["min", "mean", "max"]))
    assert (runs["test_accuracy"] == 1).sum() >= 9


@pytest.mark.parametrize("name", ["gassist", "biohel", "regal", "logenpro"])
def test_shuffled_labels_with_missing_cells(mixed_rows, name):
    scores = []
    for seed in range(40):
        inputs, _ = mixed_rows(2200, seed=seed, missing=0.2)
        labels = np.random.default_rng([seed, 1]).permutation(np.arange(2200) % 2)
        learner = registry.algorithms.get(name)(random_state=seed).fit(inputs[:200], labels[:200])
        scores.append(learner.score(inputs[200:], labels[200:]))
    print(f"\n{name}: {np.mean(scores):.4f}")
    assert np.mean(scores) == pytest.approx(0.5, abs=0.006)  # Over three standard errors.


@pytest.mark.parametrize("name", ["gabil", "gassist"])
def test_mazes(name):
    means = {}
    for maze in ["woods1", "woods2", "maze4", "maze5"]:
        world, steps = MazeWorld(task(maze).maze), []
        for seed in SEEDS:
            learner = registry.algorithms.get(name)(random_state=seed).fit_world(world)
            steps.append(learner.policy_.test(world, Rng.seeded(seed)).steps.mean())
        means[maze] = np.mean(steps), min(steps), max(steps), world.maze.distances.mean()
    table = pd.DataFrame(means, ["mean", "best", "worst", "shortest"])
    print(f"\n{name}\n{table.round(2)}")
    assert table.loc["mean", "woods1"] < 1.2 * table.loc["shortest", "woods1"]


def test_bias_operators():
    """Concepts of 1 to 4 disjuncts, each of 1 to 3 conjuncts, over four attributes of four values."""
    cases, scores = np.array(list(product(range(4), repeat=4))), []
    inputs = pd.DataFrame(cases).astype(str)
    for seed, disjuncts, conjuncts in product(SEEDS, range(1, 5), range(1, 4)):
        rng, labels = np.random.default_rng([seed, disjuncts, conjuncts]), np.zeros(len(cases), bool)
        for _ in range(disjuncts):
            tested = cases[:, rng.permutation(4)[:conjuncts]]
            labels |= (tested == rng.integers(4, size=conjuncts)).all(axis=1)
        is_seen = rng.permutation(len(cases)) < 128
        for settings in ({}, {"adding_rate": 0.01, "dropping_rate": 0.6}):
            learner = registry.algorithms.get("gabil")(random_state=seed, **settings)
            scores.append(
                learner.fit(inputs[is_seen], labels[is_seen]).score(inputs[~is_seen], labels[~is_seen])
            )
    plain, biased = np.reshape(scores, (-1, 2)).T
    print(f"\nplain {plain.mean():.4f}, biased {biased.mean():.4f}, standard error {sem(biased - plain):.4f}")
    assert min(plain.mean(), biased.mean()) > 0.9
