"""What the runner itself costs. Each case runs the driver in a new process, and reports in `extra_info`."""

import json
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest

from gbmlbench.runner.machine import usable_cores
from gbmlbench.store import read_results
from gbmlbench.suite import Suite

PLUGIN = Path(__file__).parent.parent / "runner" / "learners.py"

DRIVER = """
import itertools, json, resource, sys, time
import gbmlbench
from gbmlbench.store.writer import Writer

suite = gbmlbench.Suite(**json.loads(sys.argv[1]))
add, arrivals, marks = Writer.add, itertools.count(1), []

def clocks():
    import psutil  # Ray brings it
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return time.monotonic(), sum(sum(process.cpu_times()[:2]) for process in processes)

def add_and_mark(*arguments):
    if next(arrivals) in (suite.n_runs // 10, 9 * suite.n_runs // 10):
        marks.append(clocks())
    add(*arguments)

Writer.add = add_and_mark
experiment = gbmlbench.run(suite, sys.argv[2], report=json.loads(sys.argv[3]), progress=False)
assert experiment.ok
usage = resource.getrusage(resource.RUSAGE_SELF)
print(json.dumps({
    "runs": len(experiment.runs),
    "steady_runs_a_second": 0.8 * suite.n_runs / (marks[1][0] - marks[0][0]),
    "steady_cpu_ms_a_run": 1000 * (marks[1][1] - marks[0][1]) / (0.8 * suite.n_runs),  # of all processes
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


@pytest.mark.parametrize(
    ("use", "runs"), [("learners:Guess", 5_000), ("learners:Guess", 100_000), ("majority", 5_000)]
)
def test_trivial_runs(benchmark, tmp_path, use, runs):
    """Runs on iris, each split, scored and stored, from starting Python to the finished report."""
    suite = {"algorithms": {"it": {"use": use}}, "tasks": ["iris"], "plugins": [str(PLUGIN)]}
    figures = measure(benchmark, tmp_path, True, seeds=runs // 10, **suite)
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


CLASSIFIERS = "xcs ucs ycs zcs holland gabil gassist ocs sia biohel cogin regal logenpro majority"
TASKS = (
    "iris wine breast-cancer digits balance-scale tic-tac-toe monk1 monk2 monk3 mux6 mux11 mux20 carry6 "
    "carry8 majority7 position6 parity5 count-ones20 hidden-parity20 led7 led24 checkerboard real-mux6 "
    "real-mux11 waveform21 waveform40"
)


def seconds_to_first_result(suite, folder):
    """Wall-clock time from the command until another process can read a result. The run is then stopped."""
    command = [sys.executable, "-m", "gbmlbench", "run", str(suite), "--out", str(folder)]
    started, statuses = time.monotonic(), []
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as driver:
        while not statuses and driver.poll() is None:
            time.sleep(0.05)
            address = f"{(folder / 'store.sqlite').as_uri()}?mode=ro"
            with suppress(sqlite3.OperationalError), closing(sqlite3.connect(address, uri=True)) as store:
                statuses = store.execute("SELECT DISTINCT status FROM attempts").fetchall()
        seconds = time.monotonic() - started
        driver.terminate()  # A shell's background job ignores SIGINT.
    assert statuses == [("ok",)]
    return seconds


@pytest.mark.parametrize(
    ("algorithms", "tasks"), [("xcs gassist sia", "iris mux11"), (CLASSIFIERS, TASKS)], ids=["small", "large"]
)
def test_first_result(benchmark, tmp_path, algorithms, tasks):
    """With compiled code in the cache, against a Python that only imports the libraries that a run needs."""
    suite = tmp_path / "suite.toml"
    suite.write_text(Suite(algorithms.split(), tasks.split(), seeds=5, folds=5).text)
    seconds_to_first_result(suite, tmp_path / "warming")
    started = time.monotonic()
    subprocess.check_call([sys.executable, "-c", "import numba, pandas, ray, sklearn.base"])
    imports = time.monotonic() - started
    seconds = benchmark.pedantic(seconds_to_first_result, (suite, tmp_path / "timed"), rounds=1)
    figures = {"seconds": seconds, "import_seconds": imports, "ratio": seconds / imports}
    publish(benchmark, figures | {"cores": usable_cores(), "load": os.getloadavg()[0]})


def test_quick(benchmark, tmp_path):
    """Wall-clock time to the report, with nothing compiled and then again, against the time inside `fit`."""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}

    def seconds(folder):
        started, command = (
            time.monotonic(),
            [sys.executable, "-m", "gbmlbench", "run", "quick", "--out", folder],
        )
        subprocess.run(command, env=environment, capture_output=True, check=True)
        return time.monotonic() - started

    cold = seconds(tmp_path / "cold")
    warm = benchmark.pedantic(seconds, (tmp_path / "warm",), rounds=1)
    fitting = float(read_results(tmp_path / "warm").runs["fit_seconds"].sum()) / usable_cores()
    figures = {
        "cold_seconds": cold,
        "warm_seconds": warm,
        "fit_seconds_a_core": fitting,
        "ratio": warm / fitting,
    }
    publish(benchmark, figures | {"cores": usable_cores(), "load": os.getloadavg()[0]})
