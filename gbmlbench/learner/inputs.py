"""Accept what scikit-learn accepts, and DataFrames with nominal columns besides."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, column_or_1d, validate_data

from gbmlbench.errors import InputError
from gbmlbench.rules import Examples, Schema


def as_frame(estimator: Any, inputs: Any, reset: bool) -> pd.DataFrame:
    """Check the inputs' shape and names. The columns of an array are called x0, x1 and so on."""
    if isinstance(inputs, pd.DataFrame) and inputs.size:
        validate_data(estimator, inputs, reset=reset, skip_check_array=True)
        frame = inputs.infer_objects()
    else:
        if isinstance(inputs, np.ndarray) and inputs.dtype.kind in "US" and inputs.ndim == 2:
            return as_frame(estimator, pd.DataFrame(inputs), reset)
        array = validate_data(estimator, inputs, reset=reset, ensure_all_finite="allow-nan")
        frame = pd.DataFrame(array, copy=False)
    names = getattr(estimator, "feature_names_in_", [f"x{i}" for i in range(frame.shape[1])])
    if len(set(names)) < len(names):
        raise InputError("two columns have the same name; rename one")
    return frame.set_axis(list(names), axis=1)


def as_labels(labels: Any, frame: pd.DataFrame) -> np.ndarray[Any, Any]:
    if labels is None:
        raise ValueError("this classifier requires y to be passed, but the target y is None")
    array: np.ndarray[Any, Any] = column_or_1d(labels, warn=True)
    check_consistent_length(frame, array)
    if pd.isna(array).any():
        raise InputError(f"y is missing or NaN in row {pd.isna(array).argmax()}")
    check_classification_targets(array)
    return array


def target_name(labels: Any) -> str:
    name = getattr(labels, "name", None)
    return "class" if name is None else str(name)


def as_examples(schema: Schema, frame: pd.DataFrame, labels: np.ndarray[Any, Any]) -> Examples:
    positions = pd.Index(schema.classes).get_indexer(pd.Index(labels))
    if (positions < 0).any():
        raise InputError(f"y holds {labels[positions.argmin()]!r}, which is not one of {schema.classes}")
    return Examples(schema, schema.encode(frame), positions.astype(np.int64))
