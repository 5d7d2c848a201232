from pathlib import Path

import pandas as pd
import pytest

from gbmlbench.data import load_tasks
from gbmlbench.errors import InputError


def task(name, **settings):
    return load_tasks(name, settings, Path(), 5)[name]


def all_rows(split):
    return sorted(pd.concat([split.train_inputs, split.test_inputs]).itertuples(index=False))


def test_one_sample_is_cross_validated_and_no_case_is_on_both_sides():
    sample = task("carry14", sample_size=8000)
    assert (sample.folds, sample.info.group) == ((0, 1, 2, 3, 4), "carry")
    first, other = sample.split(0, 0), sample.split(1, 0)
    assert (len(first.test_labels), len(set(all_rows(first)))) == (1600, 8000)
    assert all_rows(first) == all_rows(other)
    assert first.test_rows != other.test_rows
    halves = first.train_inputs.to_numpy(int).reshape(-1, 2, 7) @ 2 ** pd.RangeIndex(7)[::-1]
    assert (first.train_labels.astype(int) == (halves.sum(axis=1) >= 128)).all()


def test_a_noisy_problem_may_repeat_its_inputs():
    assert len(task("led7", sample_size=1000).split(0, 0).train_labels) == 800


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("iris", {}, "all 150 rows"),
        ("mux6", {}, "all 64 rows"),
        ("carry14", {"sample_size": 9000}, "at most 8,192"),
        ("mux20", {"sample_size": 1}, "single class"),
        ("mux20", {"train_size": 50}, "all 100 rows"),
        ("mux20", {"protocol": "whole"}, "small generated problems"),
        ("waveform", {"sample_size": 10**12}, "limit"),
    ],
)
def test_a_sample_that_makes_no_sense_is_refused(name, settings, cause):
    with pytest.raises(InputError, match=cause):
        task(name, **{"sample_size": 100} | settings)
