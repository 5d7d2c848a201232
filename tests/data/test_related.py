"""Folds of one data set are one task, and variants of one problem share a group."""

import pytest

from gbmlbench.data import load_tasks
from gbmlbench.errors import InputError
from gbmlbench.suite import Suite

KEEL = "@relation r\n@attribute x real\n@attribute y {a,b}\n@data\n"
ROWS = [f"{n}.5,{'ab'[n % 2]}\n" for n in range(12)]


def partition(write, name, folds, header=KEEL, ends=("tra.dat", "tst.dat"), rows=ROWS, extra=""):
    for fold in range(folds):
        test = rows[fold * 12 // folds : (fold + 1) * 12 // folds]
        write(f"{name}{fold + 1}{ends[0]}", header + "".join(row for row in rows if row not in test) + extra)
        write(f"{name}{fold + 1}{ends[1]}", header + "".join(test))


def test_a_keel_folder_gives_its_plain_cross_validation_unless_told_otherwise(write, load):
    write("seed/seed.dat", KEEL + "".join(ROWS))
    for name, folds in ("seed-2-", 2), ("seed-3-fold/seed-3-", 3), ("seed-6dobscv-", 6):
        partition(write, f"seed/{name}", folds)
    assert load(path="seed").folds == (1, 2, 3)
    assert [len(load(path="seed", partition=name).folds) for name in ("2", "6dobscv")] == [2, 6]
    with pytest.raises(InputError, match=r"partition: should name one of .*seed-2, seed-6dobscv, seed-3"):
        load(path="seed", partition="5")
    partition(write, "seed/other-2-", 2)
    with pytest.raises(InputError, match="partition: should name one"):
        load(path="seed")


def test_patterns_over_keel_files_give_a_task_for_each_data_set(write, load, tmp_path):
    partition(write, "one/one-3-", 3, extra="99,a\n")
    partition(write, "two/two-2-", 2)
    task = load(path="one/one-3-*tra.dat", test="one/one-3-*tst.dat")
    split = task.split(0, 2)
    assert (task.folds, len(split.train_labels), split.test_inputs["x"].min()) == ((1, 2, 3), 9, 4.5)
    assert load(path="one/*tra.dat", test="one/*tst.dat", test_folds=[3]).folds == (3,)
    tasks = load_tasks("*", {"path": "*/*tra.dat", "test": "*/*tst.dat"}, tmp_path, 3)
    assert {label: len(task.folds) for label, task in tasks.items()} == {"one-3": 3, "two-2": 2}


def test_other_pairs_are_folds_if_they_hold_the_same_rows(write, tmp_path):
    ends, entry = ("-train.csv", "-test.csv"), {"path": "*-train.csv", "test": "*-test.csv"}
    partition(write, "cv", 3, "x,y\n", ends)
    assert list(load_tasks("t", entry, tmp_path, 3)) == ["t"]
    partition(write, "cv", 2, "x,y\n", ends, extra="99,a\n")
    assert list(load_tasks("t", entry, tmp_path, 3)) == ["t-cv", "t-cv3"]


def test_variants_share_a_group_and_other_data_sets_do_not(write, tmp_path):
    write("a/data.csv", "x,u,v\n0.5,a,c\n1.5,b,c\n2.5,a,d\n3.5,b,d\n")
    write("b/data.csv", "x,u,v\n0.5,a,c\n1.5,b,d\n2.5,b,d\n3.5,a,c\n")
    tasks = {
        "a": {"path": "a/data.csv", "target": {"grid": ["u", "v"]}, "label_noise": {"grid": [0, 0.25]}},
        "a-again": {"path": "./a/data.csv", "ignore": ["u"]},
        "b": {"path": "b/data.csv"},
        "scale": {"use": "balance-scale", "irrelevant": {"grid": [0, 2]}},
        "onemax": {"bits": {"grid": [8, 16]}},
        "named": {"path": "b/data.csv", "task_group": "mine"},
    }
    suite, groups = Suite(["majority"], tasks, base=tmp_path, folds=2), {}
    for label, task in suite.tasks.items():
        groups.setdefault(task.info.group, []).append(label.partition("[")[0])
    assert list(groups.values()) == [["a"] * 4 + ["a-again"], ["b"], ["scale"] * 2, ["onemax"] * 2, ["named"]]
    assert "mine" in groups
    assert None not in groups


def test_a_file_joins_a_built_in_set_by_the_group_that_is_listed(write, tmp_path):
    for name in ("cut", "glass"):
        write(f"{name}.csv", "x,y\n0.5,a\n1.5,b\n2.5,a\n3.5,b\n")
    tasks = {
        "wine": {"label_noise": {"grid": [0, 0.1]}},
        "cut": {"path": "cut.csv", "task_group": "wine"},
        "glass": {},
        "namesake": {"path": "glass.csv"},
    }
    suite = Suite(["majority"], tasks, base=tmp_path, folds=2)
    *wines, glass, namesake = (task.info.group for task in suite.tasks.values())
    assert wines == ["wine"] * 3
    assert len({"wine", glass, namesake}) == 3
