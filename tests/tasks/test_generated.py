"""Generated tasks against figures that follow from their definitions."""

from itertools import product

import numpy as np
import pytest
from scipy.special import logsumexp
from sklearn.tree import DecisionTreeClassifier


def numbers(split):
    return split.train_inputs.astype(float).to_numpy(), split.train_labels.astype(int).to_numpy()


def general_rules(task):
    """How many ternary rules of each class are correct, and stop being so if any bit is dropped."""
    _, labels = numbers(task.split(0, 0))
    bits = len(task.info.nominal)
    counts = []
    for label in (0, 1):
        correct = (labels == label).reshape([2] * bits)
        for axis in range(bits):  # Index 2 is "don't care".
            correct = np.concatenate([correct, correct.all(axis, keepdims=True)], axis)
        maximal = correct.copy()
        for axis in range(bits):
            np.moveaxis(maximal, axis, 0)[:2] &= ~np.moveaxis(correct, axis, 0)[2]
        counts.append(int(maximal.sum()))
    return counts


@pytest.mark.parametrize(
    ("name", "rows", "positives", "rules"),
    [
        ("mux6", 64, 32, [9, 9]),
        ("mux11", 2048, 1024, [27, 27]),
        ("parity5", 32, 16, [16, 16]),
        ("hidden-parity8", 256, 128, [16, 16]),
        ("carry4", 16, 6, [5, 3]),
        ("carry6", 64, 28, [11, 7]),
        ("carry8", 256, 120, [23, 15]),
        ("majority5", 32, 16, [10, 10]),
        ("majority6", 64, 22, [20, 15]),
        ("majority7", 128, 64, [35, 35]),
        ("count-ones9", 512, 256, [35, 35]),
    ],
)
def test_boolean_functions(task, name, rows, positives, rules):
    whole = task(name, protocol="whole")
    assert (whole.info.rows, whole.info.classes["1"]) == (rows, positives)
    assert general_rules(whole) == rules


@pytest.mark.parametrize(
    ("name", "classes"),
    [
        ("position6", {"0": 1, "1": 1, "2": 2, "3": 4, "4": 8, "5": 16, "6": 32}),
        ("monk1", {"0": 216, "1": 216}),
        ("monk2", {"0": 290, "1": 142}),
        ("monk3", {"0": 204, "1": 228}),
        ("tic-tac-toe", {"negative": 332, "positive": 626}),
        ("balance-scale", {"left": 288, "right": 288, "balanced": 49}),
        ("iris", {"setosa": 50, "versicolor": 50, "virginica": 50}),
        ("wine", {"class_0": 59, "class_1": 71, "class_2": 48}),
        ("breast-cancer", {"malignant": 212, "benign": 357}),
    ],
)
def test_class_counts(task, name, classes):
    assert task(name).info.classes == classes


def test_digits(task):
    info = task("digits").info
    assert (info.rows, len(info.numeric), len(info.classes)) == (1797, 64, 10)


def test_single_cases(task):
    assert numbers(task("mux6", protocol="whole").split(0, 0))[1][0b010110] == 1
    assert numbers(task("position6", protocol="whole").split(0, 0))[1][0b010110] == 5
    scale = task("balance-scale", protocol="whole").split(0, 0)
    assert set(scale.train_labels[(scale.train_inputs == [5, 2, 3, 3]).all(axis=1)]) == {"left"}


@pytest.mark.parametrize(("name", "k"), [("mux20", 4), ("mux37", 5), ("mux70", 6), ("mux135", 7)])
def test_large_multiplexers(task, name, k):
    inputs, labels = numbers(task(name, train_size=200, test_size=1).split(0, 0))
    strings = ["".join(str(int(bit)) for bit in row) for row in inputs]
    assert {len(bits) for bits in strings} == {k + 2**k}
    assert [int(bits[k + int(bits[:k], 2)]) for bits in strings] == list(labels)


def test_carry_beyond_a_machine_word(task):
    inputs, labels = numbers(task("carry140", train_size=100, test_size=1).split(0, 0))
    strings = ["".join(str(int(bit)) for bit in row) for row in inputs]
    assert [int(bits[:70], 2) + int(bits[70:], 2) >= 2**70 for bits in strings] == list(labels)


def test_real_multiplexer_threshold(task):
    inputs, labels = numbers(task("real-mux6", threshold=0.75).split(0, 0))
    assert [row[2 + 2 * row[0] + row[1]] for row in (inputs >= 0.75).astype(int)] == list(labels)
    assert labels.mean() == pytest.approx(0.25, abs=0.02)


def test_checkerboard_cells(task):
    inputs, labels = numbers(task("checkerboard", divisions=3, dimensions=3).split(0, 0))
    cells = np.unique(np.column_stack([inputs // (1 / 3), labels]), axis=0)
    assert list(np.bincount(cells[:, -1].astype(int))) == [14, 13]


def test_monk3_second_clause(task):
    inputs, labels = numbers(task("monk3", protocol="whole").split(0, 0))
    assert (((inputs[:, 4] != 4) & (inputs[:, 1] != 3)) == labels).sum() == 420


def test_led_bayes_accuracy(task):
    inputs, labels = numbers(task("led7", segment_noise=0).split(0, 0))
    digits = np.array([inputs[labels == digit][0] for digit in range(10)])
    flips = (np.array(list(product((0, 1), repeat=7)))[:, None] != digits).sum(axis=2)
    assert (0.1**flips * 0.9 ** (7 - flips)).max(axis=1).sum() / 10 == pytest.approx(0.74002, abs=1e-5)
    inputs, labels = numbers(task("led24", train_size=20_000).split(0, 0))
    assert (inputs[:, :7] != digits[labels]).mean() == pytest.approx(0.1, abs=0.004)
    assert inputs[:, 7:].mean(axis=0) == pytest.approx([0.5] * 17, abs=0.015)


def test_waveform_bayes_accuracy(task):
    inputs, labels = numbers(task("waveform40", train_size=30_000).split(0, 0))
    h1, h2, h3 = (np.array([max(6 - abs(i - peak), 0) for i in range(1, 22)]) for peak in (11, 15, 7))
    u = np.linspace(0.01, 0.99, 50)[:, None]
    means = [u * first + (1 - u) * second for first, second in ((h1, h2), (h1, h3), (h2, h3))]
    evidence = [logsumexp(inputs[:, :21] @ mean.T - (mean**2).sum(axis=1) / 2, axis=1) for mean in means]
    assert (np.argmax(evidence, axis=0) == labels).mean() == pytest.approx(0.866, abs=0.006)
    assert inputs[:, 21:].std(axis=0) == pytest.approx([1] * 19, abs=0.02)


@pytest.mark.parametrize(("name", "accuracy"), [("mux20", 0.9), ("real-mux6", 0.9), ("count-ones20", 0.99)])
def test_default_samples_are_enough_to_learn_from(task, name, accuracy):
    split = task(name).split(0, 0)
    tree = DecisionTreeClassifier(random_state=0).fit(split.train_inputs, split.train_labels)
    assert tree.score(split.test_inputs, split.test_labels) > accuracy
