import numpy as np
import pandas as pd
import pytest

from gbmlbench.errors import InputError


def frame():
    columns = {
        "n": pd.array([1, None, 3, 3], dtype="Int64"),
        "flag": [True, False, True, True],
        "word": ["NA", None, "b", "b"],
        7: pd.Categorical([2, 1, 2, 1]),
        "y": [0, 1, 0, 1],
    }
    return pd.DataFrame(columns, index=[9, 9, 5, 1])


def test_any_frame_gives_the_promised_types(load):
    task = load(data=frame(), folds=2)
    assert (task.info.numeric, task.info.nominal) == (("n",), ("flag", "word", "7"))
    assert (task.info.classes, task.info.missing_cells) == ({"0": 2, "1": 2}, 2)
    inputs = task.split(0, 0).train_inputs
    assert inputs["n"].dtype == np.float64
    assert [list(inputs[name].cat.categories) for name in ("flag", "7")] == [["False", "True"], ["1", "2"]]


def test_a_pair_is_the_same_task_as_its_frame(load):
    data = frame()
    assert load(data=(data.drop(columns="y"), data["y"])).fingerprint == load(data=data).fingerprint
    assert load(data=(np.eye(4), list("abab"))).info.numeric == ("x0", "x1", "x2", "x3")


def test_later_edits_to_the_frame_do_not_reach_the_task(load):
    values = np.full((4, 2), 0.5)
    task = load(data=pd.DataFrame(values, copy=False).assign(y=list("abab")))
    values[:] = 9
    assert (task.split(0, 0).train_inputs == 0.5).all(axis=None)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("file.csv", "should be a DataFrame"),
        ((np.eye(3), [0, 1]), "3 rows of inputs but 2 labels"),
        ((frame(), pd.Series([0, 1, 0, 1])), "different indexes"),
        ((frame(), frame()["y"]), "two columns are named 'y'"),
        (frame().assign(n=pd.Timestamp(0)), "'n' holds datetime64 values"),
        (frame().assign(n=[1, 2, np.inf, 2]), "row 5: column 'n' holds an infinite"),
        (frame()[["y"]], "no columns besides the target"),
        (pd.DataFrame(), "empty"),
    ],
)
def test_bad_frames(load, data, message):
    with pytest.raises(InputError, match=message):
        load(data=data)
