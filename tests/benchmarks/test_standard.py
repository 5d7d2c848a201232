"""Six learners beside scikit-learn's random forest, on the first fold of every set of `standard`."""

import pandas as pd
from threadpoolctl import threadpool_limits

from gbmlbench.runner.kinds.building import classifier
from gbmlbench.runner.workload import Workload
from gbmlbench.suite import Suite

TARGETS = {"xcs": 1.5, "ucs": 1.5, "gassist": 1.5, "regal": 1.5, "sia": 1.5, "biohel": 3.0}


def fits():
    """The learners take turns on each set, so that a change in the machine's load meets them all."""
    for pair in Workload(Suite.load("standard")).pairs:
        if pair.algorithm in (*TARGETS, "forest"):
            split = pair.task.split(0, 0)
            learner = classifier(pair.job, 0, pair.job.random_state(0, 0))
            learner.warm_up(split.train_inputs, split.train_labels)
            learner.fit(split.train_inputs, split.train_labels)
            accuracy = (learner.predict(split.test_inputs) == split.test_labels.to_numpy()).mean()
            yield pair.algorithm, pair.task_label, learner.fit_seconds_, accuracy


def test_cpu_time_against_the_forest(benchmark):
    with threadpool_limits(1):
        rows = benchmark.pedantic(lambda: list(fits()), rounds=1)
    runs = pd.DataFrame(rows, columns=["algorithm", "task", "seconds", "accuracy"])
    table = runs.groupby("algorithm").agg(seconds=("seconds", "sum"), accuracy=("accuracy", "mean"))
    table["ratio"], table["target"] = table["seconds"] / table.loc["forest", "seconds"], pd.Series(TARGETS)
    benchmark.extra_info |= table.to_dict("index")
    print(f"\n{table.round(3)}")
    assert table.query("ratio > target").index.tolist() == []
