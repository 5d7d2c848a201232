import pandas as pd
import pytest


@pytest.mark.parametrize("name", ["wine", "led"])
def test_label_noise_changes_that_share_of_training_labels_and_nothing_else(load, name):
    clean, noisy = load(name).split(3, 0), load(name, label_noise=0.2).split(3, 0)
    assert (clean.train_labels != noisy.train_labels).sum() == round(0.2 * len(clean.train_labels))
    assert noisy.train_inputs.equals(clean.train_inputs)
    assert noisy.test_labels.equals(clean.test_labels)


def test_noise_never_brings_in_a_class_that_only_test_rows_have(load):
    data = pd.DataFrame({"x": 0.5, "y": list("ab" * 20 + "c")})
    task = load(data=data, folds=[0, 0, 1, 1] * 10 + [1], label_noise=1)
    assert list(task.split(0, 1).train_labels) == list("ba" * 10)


def test_imbalance_thins_one_class_of_the_training_rows(load):
    task = load("mux11", protocol="whole", imbalance=16)
    split = task.split(0, 0)
    assert split.train_labels.value_counts().to_dict() == {"0": 1024, "1": 64}
    assert len(split.test_labels) == 2048
    assert (
        len(
            split.train_inputs.assign(y=split.train_labels).merge(
                split.test_inputs.assign(y=split.test_labels)
            )
        )
        == 1088
    )
    assert "1:16" in task.info.protocol
    assert "class '1'" in load("mux20", imbalance=16).info.protocol
    chosen = load("mux11", protocol="whole", imbalance=16, minority="0").split(0, 0)
    assert chosen.train_labels.value_counts()["0"] == 64


@pytest.mark.parametrize(("name", "kind"), [("mux11", "category"), ("breast-cancer", "float64")])
def test_irrelevant_columns_suit_the_task_and_say_nothing(load, name, kind):
    task = load(name, irrelevant=2)
    split, clean = task.split(0, 0), load(name).split(0, 0)
    assert tuple(split.train_inputs) == tuple(split.test_inputs) == task.info.nominal + task.info.numeric
    assert split.test_inputs.iloc[:, :-2].equals(clean.test_inputs)
    added = split.train_inputs["irrelevant2"]
    assert added.dtype == kind
    assert abs(added.astype(float).corr(split.train_labels.cat.codes)) < 0.15


def test_the_whole_problem_stays_whole(load):
    split = load("mux6", protocol="whole", irrelevant=3).split(0, 0)
    assert split.test_inputs.equals(split.train_inputs)


def test_altered_copies_are_one_problem(load):
    assert load("iris").info.group == load("iris", label_noise=0.1).info.group != load("wine").info.group
