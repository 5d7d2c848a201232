"""What the runner itself costs. Each case runs the driver in a new process, and reports in `extra_info`."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from gbmlbench.runner.machine import usable_cores

PLUGIN = Path(__file__).parent.parent / "runner" / "learners.py"

DRIVER = """
import json, resource, sys, time
import gbmlbench
from gbmlbench.store.writer import Writer

arrivals, add = [], Writer.add

def timed_add(*arguments):
    arrivals.append(time.monotonic())
    add(*arguments)

Writer.add = timed_add
suite = gbmlbench.Suite(**json.loads(sys.argv[1]))
experiment = gbmlbench.run(suite, sys.argv[2], report=json.loads(sys.argv[3]), progress=False)
assert experiment.ok
usage = resource.getrusage(resource.RUSAGE_SELF)
print(json.dumps({
    "runs": len(experiment.runs),
    "first_to_last_result_seconds": arrivals[-1] - arrivals[0],
    "fit_seconds": experiment.runs["fit_seconds"].sum(),
    "driver_cpu_seconds": usage.ru_utime + usage.ru_stime,
    "driver_peak_mb": usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10),
}))
"""


def measure(benchmark, folder, report, **suite):
    command = [sys.executable, "-c", DRIVER, json.dumps(suite), str(folder), json.dumps(report)]
    figures = json.loads(benchmark.pedantic(subprocess.check_output, (command,), rounds=1))
    with closing(sqlite3.connect(folder / "store.sqlite")) as store:
        [(stored, figures["seconds_inside_runs"])] = store.execute(
            "SELECT count(*), sum(seconds) FROM attempts"
        )
    assert stored == figures["runs"]
    return figures | {"seconds": benchmark.stats["mean"], "cores": usable_cores(), "load": os.getloadavg()[0]}


def publish(benchmark, figures):
    benchmark.extra_info.update(figures)
    print({name: round(value, 3) for name, value in figures.items()})


@pytest.mark.parametrize("runs", [10_000, 100_000])
def test_trivial_runs(benchmark, tmp_path, runs):
    """The majority class on iris, from starting Python to the finished report."""
    figures = measure(benchmark, tmp_path, True, algorithms=["majority"], tasks=["iris"], seeds=runs // 10)
    publish(benchmark, figures | {"runs_a_second": runs / figures["seconds"]})


def test_core_use_on_one_second_runs(benchmark, tmp_path):
    """CPU time inside `fit` over the time that all cores had, start-up and shutdown included."""
    algorithms = {"spin": {"use": "learners:Spins", "seconds": 1.0}}
    suite = {
        "algorithms": algorithms,
        "tasks": ["iris"],
        "plugins": [str(PLUGIN)],
        "seeds": 20 * usable_cores(),
    }
    figures = measure(benchmark, tmp_path, False, **suite)
    available = figures["cores"] * figures["seconds"]
    shares = {
        "core_use": figures["fit_seconds"] / available,
        "busy": figures["seconds_inside_runs"] / available,
    }
    publish(benchmark, figures | shares)
