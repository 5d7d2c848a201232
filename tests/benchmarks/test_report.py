"""The whole `report` command on 20 algorithms and 100 tasks, in a new process each time."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from gbmlbench.data.task import TaskInfo
from gbmlbench.store import AlgorithmInfo, Outcome
from gbmlbench.store.design import Design
from gbmlbench.store.writer import locked, writing

ALGORITHMS = [f"algorithm{n}" for n in range(20)]
TASKS = [f"task{n}" for n in range(100)]
FOLDS = 5
CHECKPOINTS = 12

# The peak is read from /proc where there is one, as `ru_maxrss` starts at the parent's size there.
COMMAND = """
import json, pathlib, re, resource, sys, time
from gbmlbench.cli.report import report
report([pathlib.Path(sys.argv[1])], pathlib.Path(sys.argv[2]))
status = pathlib.Path("/proc/self/status")
if status.exists():
    peak = int(re.search(r"VmHWM:\\s*(\\d+)", status.read_text())[1]) * 1024
else:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(json.dumps({"cpu_seconds": round(time.process_time(), 1), "peak_mb": round(peak / 1e6)}))
"""


def made_up_runs(seeds):
    levels = {"algorithm": ALGORITHMS, "task": TASKS, "seed": range(seeds), "fold": range(FOLDS)}
    runs = pd.MultiIndex.from_product(levels.values(), names=list(levels)).to_frame(index=False)
    rng, place = np.random.default_rng(0), pd.factorize(runs["algorithm"])[0]
    return runs.assign(
        accuracy=rng.normal(0.85 - 0.001 * place, 0.03),
        n_rules=rng.poisson(200 - 9 * place),
        matches=rng.lognormal(14 + place / 5).round(),
        fit_seconds=rng.lognormal(place / 5),
    )


def csv_file(path, seeds):
    made_up_runs(seeds).to_csv(path, index=False)


def results_folder(path, seeds):
    algorithm = AlgorithmInfo("xcs", "michigan", {}, {}, "", None, {}, False)
    task = TaskInfo("classification", None, "5-fold cross-validation", 100, (), ("x",), "y", {"a": 100}, 0)
    keys = {name: {task: f"{name} {task}" for task in TASKS} for name in ALGORITHMS}
    folds = {task: list(range(FOLDS)) for task in TASKS}
    entries = dict.fromkeys(ALGORITHMS, algorithm), dict.fromkeys(TASKS, task)
    with locked(path), writing(path, Design("large", {"seeds": seeds}, *entries, folds, keys), {}) as writer:
        for run in made_up_runs(seeds).to_dict("records"):
            key, seed, fold = keys[run.pop("algorithm")][run.pop("task")], run.pop("seed"), run.pop("fold")
            curve = {
                "matches": [int(run["matches"]) >> back for back in reversed(range(CHECKPOINTS))],
                "accuracy": [run["accuracy"] - 0.02 * back for back in reversed(range(CHECKPOINTS))],
            }
            writer.add(key, seed, fold, Outcome("ok", metrics=run, curve=curve))
        writer.commit()


def measure(source, out):
    output = subprocess.check_output([sys.executable, "-c", COMMAND, source, out], text=True)
    assert json.loads((out / "summary.json").read_text())["n_tasks"] == len(TASKS)
    return json.loads(output.splitlines()[-1])


@pytest.mark.parametrize("write", [csv_file, results_folder])
def test_growth_in_the_runs(benchmark, tmp_path, write):
    """25, 50 and 100 runs of each algorithm on each task. The benchmark's own time is for 100."""
    figures = {}
    for runs in (25, 50, 100):
        write(source := tmp_path / f"runs{runs}", runs // FOLDS)
        paths = source, tmp_path / f"report{runs}"
        figures[runs] = benchmark.pedantic(measure, paths, rounds=1) if runs == 100 else measure(*paths)
    benchmark.extra_info.update({f"{runs} runs": figure for runs, figure in figures.items()})
    print(write.__name__, figures)
    assert figures[100]["peak_mb"] < 1000
    assert all(figures[100][key] < 4 * figures[25][key] for key in ("cpu_seconds", "peak_mb"))
