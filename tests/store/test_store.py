import csv
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gbmlbench.data.task import TaskInfo
from gbmlbench.errors import InputError
from gbmlbench.store import AlgorithmInfo, Outcome, read_results, read_run
from gbmlbench.store.design import Design
from gbmlbench.store.export import write_runs_csv
from gbmlbench.store.writer import is_running, locked, writing

ALGORITHM = AlgorithmInfo("xcs", "michigan", {"iterations": 5}, {}, "", None, {}, False)
TASK = TaskInfo("classification", None, "2-fold", 10, ("a",), ("b",), "y", {"p": 5, "q": 5}, 0, ("note",))


def design(algorithm="xcs", task="iris", key="k"):
    keys = {algorithm: {task: key}}
    return Design("mine", {"seeds": 2}, {algorithm: ALGORITHM}, {task: TASK}, {task: [3, 7]}, keys)


def ok(accuracy=0.5):
    curve = {"matches": [10, 20], "accuracy": [0.1, accuracy]}
    outcome = Outcome("ok", "", 5, 5, {"accuracy": accuracy, "matches": 20}, curve)
    outcome.attach("lines", f'["IF true THEN {accuracy}"]')
    return outcome


def store(folder, attempts, suite=None, host=None):
    with writing(folder, suite or design(), {"processor": "driver"}) as writer:
        if host:
            writer.add_host(host, {"processor": host})
        for attempt in attempts:
            writer.add(*attempt)
        writer.commit()


def test_results_hold_every_planned_run_and_its_last_attempt(tmp_path):
    store(tmp_path, [("k", 0, 3, Outcome("failed", "why")), ("k", 1, 3, Outcome("timeout", "slow"))])
    store(tmp_path, [("k", 1, 3, ok(0.75)), ("k", 9, 3, ok())])
    results = read_results(tmp_path)
    assert results.runs[["seed", "fold", "status", "message"]].to_numpy().tolist() == [
        [0, 3, "failed", "why"],
        [0, 7, "pending", ""],
        [1, 3, "ok", ""],
        [1, 7, "pending", ""],
    ]
    assert results.runs["accuracy"].fillna(-1).tolist() == [-1, -1, 0.75, -1]
    assert results.curves[["seed", "matches", "accuracy"]].to_numpy().tolist() == [
        [1, 10, 0.1],
        [1, 20, 0.75],
    ]
    assert (results.algorithms, results.tasks) == ({"xcs": ALGORITHM}, {"iris": TASK})
    assert results.example_rules("xcs", "iris") == ["IF true THEN 0.75"]
    assert read_run(tmp_path, "xcs", "iris", seed=1).outcome == ok(0.75)


def test_a_label_never_mixes_two_versions_and_the_old_one_is_kept(tmp_path):
    store(tmp_path, [("k", 0, 3, ok(0.25))], host="old")
    store(tmp_path, [("new", 0, 7, ok(1.0))], design(key="new"), host="new")
    assert read_results(tmp_path).runs["accuracy"].dropna().tolist() == [1.0]
    assert read_results(tmp_path).environment == {"processor": "new"}
    store(tmp_path, [("k", 0, 7, ok(0.5))], host="newer")
    assert read_results(tmp_path).runs["accuracy"].dropna().tolist() == [0.25, 0.5]
    assert read_results(tmp_path).environment == {"processor": "newer; old"}


def test_a_result_cannot_be_stored_twice(tmp_path):
    store(tmp_path, [("k", 0, 3, ok())])
    with pytest.raises(InputError, match="UNIQUE"):
        store(tmp_path, [("k", 0, 3, ok(1.0))])


def test_thousands_of_runs_of_one_pair_all_come_back(tmp_path):
    suite = replace(design(), suite={"seeds": 700}, folds={"iris": [1, 2, 3]})
    store(tmp_path, [("k", *run, ok(run[0] + run[1] / 4)) for run in suite.runs_of("iris")], suite)
    runs = read_results(tmp_path).runs
    assert len(runs) == 2_100
    assert (runs["accuracy"] == runs["seed"] + runs["fold"] / 4).all()


def test_metrics_are_open(tmp_path):
    store(tmp_path, [("k", 1, 7, Outcome("ok", metrics={"steps": 1.7}))])
    assert read_results(tmp_path).runs["steps"].fillna(0).tolist() == [0, 0, 0, 1.7]


@given(label=st.text(min_size=1), score=st.floats(allow_nan=False))
def test_any_label_and_score_come_back_exactly(tmp_path_factory, label, score):
    folder = tmp_path_factory.mktemp("odd #name? 100%")
    store(folder, [("k", 0, 3, ok(score))], design(label, f"{label}'); DROP TABLE attempts; --"))
    first = read_results(folder).runs.iloc[0]
    assert (first["algorithm"], first["accuracy"]) == (label, score)


def test_runs_csv_has_no_formulas_and_keeps_counts_whole(tmp_path):
    store(tmp_path, [("k", 0, 3, replace(ok(-0.5), message="@SUM(1)"))], design("=1+1", "-x"))
    with write_runs_csv(read_results(tmp_path).runs, tmp_path).open() as file:
        row = next(csv.DictReader(file))
    names = ("algorithm", "task", "message", "accuracy", "matches", "n_rules", "fit_seconds")
    assert [row[name] for name in names] == ["'=1+1", "'-x", "'@SUM(1)", "-0.5", "20", "", ""]


def test_a_writer_killed_in_a_transaction_leaves_a_whole_store_to_light_readers(tmp_path):
    store(tmp_path, [("k", 0, 3, ok())])
    killed = (
        "import os, sqlite3; c = sqlite3.connect('store.sqlite'); c.execute('PRAGMA cache_size = 1');"
        "c.execute('UPDATE attempts SET message = zeroblob(1000000)'); os.kill(os.getpid(), 9)"
    )
    subprocess.run([sys.executable, "-c", killed], cwd=tmp_path, check=False)
    assert (tmp_path / "store.sqlite-journal").exists()
    reader = (
        "import sys, gbmlbench; results = gbmlbench.read_results('.'); results.example_rules('xcs', 'iris');"
        "print(set(results.runs.message), {'ray', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", reader], cwd=tmp_path, text=True) == "{''} set()\n"


def test_one_driver_at_a_time(tmp_path):
    with locked(tmp_path):
        assert is_running(tmp_path)
        with pytest.raises(InputError, match="another gbmlbench"), locked(tmp_path):
            pass
    assert not is_running(tmp_path)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ("PRAGMA user_version = 99", "has format 99"),
        ("PRAGMA application_id = 0", "not a gbmlbench store"),
        (None, "file is not a database"),
    ],
)
def test_a_store_of_another_kind_is_refused_and_left_alone(tmp_path, damage, message):
    path = tmp_path / "store.sqlite"
    store(tmp_path, [])
    if damage:
        with closing(sqlite3.connect(path)) as connection:
            connection.execute(damage)
    else:
        path.write_text("my notes " * 100)
    before = path.read_bytes()
    for use in (read_results, lambda folder: store(folder, [])):
        with pytest.raises(InputError, match=message):
            use(tmp_path)
    assert path.read_bytes() == before
