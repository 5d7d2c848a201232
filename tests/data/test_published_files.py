"""Third-party files, against their documented contents and against scikit-learn's copy of liac-arff."""

import re

import pandas as pd
import pytest
from sklearn.externals import _arff

from gbmlbench.data import load_tasks, read_dataset
from gbmlbench.errors import InputError


def rows(inputs, labels):
    table = inputs.assign(label=labels).astype(object)
    return table.where(table.notna(), None).to_numpy().tolist()


def rows_in(path, **settings):
    data = read_dataset(path, **settings)
    return rows(data.inputs, data.labels)


def keel_rows(path):
    """KEEL's sample files have no quoting, so splitting at commas is a second opinion."""
    header, body = path.read_text().split("@data")
    is_nominal = ["{" in line for line in header.splitlines() if line.startswith("@attribute")]
    lines = [re.split(r",\s*", line.strip()) for line in body.strip().splitlines()]
    return [
        [
            None if cell == "<null>" else cell if nominal else float(cell)
            for cell, nominal in zip(line, is_nominal, strict=True)
        ]
        for line in lines
    ]


def test_arff_files_agree_with_another_reader_cell_by_cell(external):
    paths = sorted([*external.glob("data/real/*.arff"), *external.glob("data/formats/*.arff")])
    assert len(paths) == 18
    for path in paths:
        assert rows_in(path) == _arff.loads(path.read_text())["data"], path


@pytest.mark.parametrize(
    ("name", "target"), [("glass", -1), ("cleveland", -1), ("weather", -1), ("monk-2", 0)]
)
def test_keel_files(external, name, target):
    path = external / f"data/formats/{name}.dat"
    expected = keel_rows(path)
    for row in expected:
        row.append(row.pop(target))
    assert rows_in(path) == expected


def test_keel_partitions_are_the_official_ones(external, load):
    folder = external / "data/formats/iris-10-fold"
    task = load(path=folder)
    assert (task.folds, task.info.rows) == (tuple(range(1, 11)), 150)
    for fold in task.folds:
        split = task.split(0, fold)
        assert rows(split.test_inputs, split.test_labels) == keel_rows(folder / f"iris-10-{fold}tst.dat")
        training = keel_rows(folder / f"iris-10-{fold}tra.dat")
        assert sorted(rows(split.train_inputs, split.train_labels)) == sorted(training)


def test_real_sets_keep_their_fixed_folds(external):
    tasks = load_tasks("*", {"path": "*.arff", "folds": "*.folds"}, external / "data/real", 5)
    assert len(tasks) == 16
    for name, task in tasks.items():
        folds = (external / f"data/real/{name}.folds").read_text().split()
        assert task.split(1, 7).test_rows == [row for row, fold in enumerate(folds) if fold == "7"]


@pytest.mark.parametrize(("name", "file"), [("tic-tac-toe", "tic-tac-toe"), ("monk2", "monk-2")])
def test_generated_sets_are_the_published_ones(external, load, name, file):
    split = load(name, protocol="whole").split(0, 0)
    assert sorted(rows(split.train_inputs, split.train_labels)) == sorted(
        rows_in(external / f"data/real/{file}.arff")
    )


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (
            "quoted.arff",
            [[1.5, "long, thin", "yes"], [None, "round", "no"], [0.2, "it's flat", "yes"], [4, None, "no"]],
        ),
        (
            "sparse.arff",
            [[2.5, "dark blue", "pos"], [0, "red", "neg"], [None, "red", "pos"], [0, "dark blue", "neg"]],
        ),
        (
            "keel.dat",
            [[0, 1, "a", "neg"], [9.5, None, "b", "pos"], [2.5, 2, None, "neg"], [7, 4, "b", "pos"]],
        ),
    ],
)
def test_awkward_rows(external, name, expected):
    assert rows_in(external / f"data/awkward/data_{name}") == expected


def test_awkward_categories(external, load):
    path = external / "data/awkward/data_na_category.csv"
    info = load(path=path).info
    assert (info.classes, info.numeric, info.missing_cells) == ({"NA": 6, "très bon": 6}, ("size",), 2)
    assert set(read_dataset(path).inputs["region"]) == {"NA", "EU", "None", "null"}


def test_awkward_rare_class(external, load):
    task = load(path=external / "data/awkward/data_rare_constant.csv", folds=10)
    assert any("'rare'" in note for note in task.info.notes)
    tested = pd.concat([task.split(0, fold).test_labels for fold in task.folds])
    assert tested.value_counts().to_dict() == {"low": 6, "high": 6, "rare": 1}


def test_awkward_date(external):
    path = external / "data/awkward/data_date.arff"
    with pytest.raises(InputError, match="'seen' has type date"):
        read_dataset(path)
    data = read_dataset(path, ignore=["seen"])
    assert (len(data.labels), data.notes) == (3, ("string attributes read as nominal: 'note'",))
