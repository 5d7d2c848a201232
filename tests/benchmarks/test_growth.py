"""Time and memory of `fit` and `predict` as rows and columns grow, for a learner of each family.

Each point is measured in a fresh process, which runs this file.
"""

import json
import re
import subprocess
import sys
import time
import tracemalloc
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from gbmlbench import algorithms
from gbmlbench.rules import RuleSet, Schema
from gbmlbench.rules.conditions import Conditions

LEARNERS = "XCS", "GAssist", "BioHEL", "LOGENPRO"  # All at their defaults.
SHAPES = {
    "rows": [(10_000, 20), (100_000, 20), (1_000_000, 20)],
    "columns": [(10_000, 10), (10_000, 100), (10_000, 1_000)],
}
NOISE = 0.02


def concept(rows, columns, seed):
    """Two boxes on four columns, which hold 43% of the rows. The other columns are irrelevant."""
    inputs = np.random.default_rng(seed).random((rows, columns))
    first, second = (inputs[:, 0] > 0.5) & (inputs[:, 1] > 0.5), (inputs[:, 2] < 0.4) & (inputs[:, 3] > 0.4)
    return inputs, first | second


def peak_mb():
    """`ru_maxrss` would start at the parent's peak."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def measure(name, rows, columns):
    """`process_mb` includes the interpreter and the data, `fit_mb` only the data, `predict_mb` neither."""
    learner = getattr(algorithms, name)(random_state=1)
    learner.warm_up(*concept(40, columns, 0))
    idle = peak_mb()
    inputs, labels = concept(rows, columns, 1)
    started = time.process_time()
    learner.fit(inputs, labels ^ (np.random.default_rng(2).random(rows) < NOISE))
    fit_seconds, peak = time.process_time() - started, peak_mb()
    inputs, labels = concept(rows, columns, 3)
    predict_seconds = least_seconds(lambda: learner.predict(inputs))
    tracemalloc.start()
    accuracy = float(np.mean(learner.predict(inputs) == labels))
    return {
        "fit_seconds": fit_seconds,
        "process_mb": peak,
        "fit_mb": peak - idle,
        "predict_seconds": predict_seconds,
        "predict_mb": tracemalloc.get_traced_memory()[1] / 2**20,
        "rules": learner.rules_.n_rules,
        "accuracy": accuracy,
    }


def least_seconds(work):
    times = []
    for _ in range(2):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)


def in_fresh_process(name, rows, columns):
    done = subprocess.run([sys.executable, __file__, name, str(rows), str(columns)], capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    point = {"learner": name, "rows": rows, "columns": columns} | json.loads(done.stdout)
    print({key: round(value, 3) if isinstance(value, float) else value for key, value in point.items()})
    return point


@pytest.mark.parametrize("axis", SHAPES)
@pytest.mark.parametrize("name", LEARNERS)
def test_ten_times_the_data_costs_about_ten_times_as_much_at_most(benchmark, name, axis):
    # Compile first, or the peak would be the compiler's.
    subprocess.run([sys.executable, __file__, name, "40", "4"], check=True, capture_output=True)
    points = benchmark.pedantic(lambda: [in_fresh_process(name, *shape) for shape in SHAPES[axis]], rounds=1)
    benchmark.extra_info["points"] = points
    for small, large in pairwise(points):
        # Twice that is allowed for time, since the larger data no longer fits the processor's caches.
        assert large["fit_seconds"] <= 20 * small["fit_seconds"]
        assert large["predict_seconds"] <= 20 * small["predict_seconds"]
        # XCS stores each distinct rule, and on few columns many of its rules are copies.
        more_rules = max(1, large["rules"] / small["rules"]) if name == "XCS" else 1
        assert large["fit_mb"] <= 12 * small["fit_mb"] * more_rules
        assert large["predict_mb"] <= 12 * small["predict_mb"]
    assert points[-1]["process_mb"] < 2000
    # Guessing scores 0.57. Few learners cope with 1,000 columns.
    for point in points if axis == "rows" else points[:1]:
        assert point["accuracy"] >= 0.95


@pytest.mark.parametrize("resolution", ["first", "vote", "average", "nearest"])
def test_6000_rules_predict_faster_than_numpy_matches_them(benchmark, resolution):
    """Each rule bounds 5 of 20 columns and matches about 1% of the rows."""
    random, (inputs, _) = np.random.default_rng(0), concept(200_000, 20, 0)
    lows = random.integers(153, size=(6000, 20)) / 255
    tests = [[(a, [(low[a], low[a] + 0.4)]) for a in sorted(random.permutation(20)[:5])] for low in lows]
    schema = Schema.learn(pd.DataFrame(inputs), "class", (0, 1))
    figures = {"weight": random.random(6000), "payoff": random.random(6000)}
    rules = RuleSet(schema, Conditions.of(tests), random.integers(2, size=6000), 0, resolution, True, figures)
    rules.predict(inputs[:10])
    seconds = benchmark.pedantic(least_seconds, (lambda: rules.predict(inputs),), rounds=1)
    columns = inputs.T.copy()

    def match_a_tenth():
        for rule in tests[:600]:
            np.logical_and.reduce([(columns[a] >= low) & (columns[a] < high) for a, [(low, high)] in rule])

    benchmark.extra_info.update(
        microseconds_a_row=1e6 * seconds / len(inputs), ratio=10 * least_seconds(match_a_tenth) / seconds
    )
    print(resolution, benchmark.extra_info)
    assert benchmark.extra_info["ratio"] >= 2


if __name__ == "__main__":
    print(json.dumps(measure(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))))
