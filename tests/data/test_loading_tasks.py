import subprocess
import sys

import pytest

from gbmlbench.data import load_tasks, task_catalogue
from gbmlbench.errors import InputError

DATA = "x,y\n0.5,a\n1.5,b\n2.5,a\n3.5,b\n"


@pytest.mark.parametrize(
    ("label", "settings", "message"),
    [
        ("muxx11", {}, "did you mean 'mux11'"),
        ("Iris", {}, "did you mean 'iris'"),
        ("iris2", {}, "did you mean 'iris'"),
        ("mux12", {}, "bits: should be 3, 6, 11"),
        ("mux6", {"bits": 11}, "bits: is 11, but the name 'mux6' says 6"),
        ("carry5", {}, "bits: .*multiple of 2"),
        ("hidden-parity4", {}, "relevant: should be at most"),
        ("mux", {"bit": 6}, "did you mean 'bits'"),
        ("t", {"use": 3}, "use: should be the name"),
        ("t", {"pth": "d.csv"}, "did you mean 'path'"),
        ("t", {"path": 3}, "path: should be a file"),
        ("t", {"path": "e.csv"}, "e.csv: no such file; did you mean 'd.csv'"),
        ("t", {"path": "~$d.xlsx"}, "no such file"),
        ("t", {"path": "*.arff"}, "path: no file matches"),
        ("t", {"path": "d.csv", "target": "yy"}, "target: .*d.csv: unknown column 'yy'; did you mean 'y'"),
        ("t", {"path": "d.csv", "nominal": "x"}, "nominal: "),
        ("t", {"path": "d.csv", "folds": 5}, "folds: cannot make 5 folds of 4 rows"),
        ("t", {"path": "d.csv", "folds": 1}, "folds: should be"),
        ("t", {"path": "d.csv", "protocol": "whole"}, "protocol: .*generated problems only"),
        ("mux6", {"protocol": "whole", "folds": 2}, "folds: does not apply"),
        ("mux6", {"train_size": 10}, "train_size: does not apply"),
        ("mux6", {"target": "x0"}, "target: does not apply"),
        ("mux20", {"protocol": "whole"}, "protocol: does not apply"),
        ("mux20", {"train_size": 10**12}, "the limit is"),
        ("parity13", {"test_size": 5000}, "test_size: should be at most 4,096"),
        ("mux6", {"label_noise": 10}, "label_noise: should be"),
        ("mux6", {"irrelevant": 10**9}, "irrelevant: .*the limit is"),
        ("mux6", {"imbalance": 100}, "imbalance: .*leaves no row"),
        ("majority6", {"imbalance": 1.5}, "imbalance: .*already rarer"),
        ("mux6", {"minority": "1"}, "minority: has no effect"),
        ("mux6", {"imbalance": 2, "minority": "2"}, "minority: unknown class"),
    ],
)
def test_bad_entries(write, load, label, settings, message):
    write("d.csv", DATA)
    with pytest.raises(InputError, match=message):
        load(label, **settings)


def test_a_size_can_be_in_the_name_or_a_setting(load):
    assert load("mux11").fingerprint == load(use="mux", bits=11).fingerprint == load(use="mux11").fingerprint
    assert load("parity9").info.rows == 512


def test_a_glob_gives_a_task_for_each_file(write, tmp_path):
    for name in "ba":
        write(f"sets [1]/{name}-train.csv", DATA)
        write(f"sets [1]/{name}-test.csv", f"x,y\n9,{name}\n")
    base, settings = tmp_path / "sets [1]", {"path": "*-train.csv", "test": "*-test.csv"}
    tasks = load_tasks("mine", settings, base, 2)
    assert {label: task.split(0, 0).test_labels[0] for label, task in tasks.items()} == {
        "mine-a": "a",
        "mine-b": "b",
    }
    assert list(load_tasks("*", settings, base, 2)) == ["a", "b"]
    assert list(load_tasks("*", {"path": "a-tr*.csv", "test": "a-test.csv"}, base, 2)) == ["a-train"]
    assert list(load_tasks("one", {"path": "sets [1]/a-train.csv"}, tmp_path, 2)) == ["one"]


def test_the_catalogue_describes_every_name():
    catalogue = task_catalogue()
    assert {"mux6", "mux135", "parity5", "monk1", "wine", "openml"} <= set(catalogue)
    assert all(text and "\n" not in text for text in catalogue.values())


def test_listing_tasks_imports_nothing_heavy():
    code = "import sys, gbmlbench.data as d; d.task_catalogue(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"numba", "ray", "sklearn", "pandas"} & set(modules) == {"pandas"}
