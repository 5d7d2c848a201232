"""Score predicted classes."""

import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbmlbench.data.task import Split

Codes = NDArray[np.intp]


def scores(truth: Codes, predicted: Codes) -> dict[str, float]:
    """Accuracy, mean recall over the classes present, and Cohen's kappa (NaN if chance alone is perfect)."""
    n_classes = max(truth.max(), predicted.max()) + 1
    actual, guessed, correct = (
        np.bincount(codes, minlength=n_classes) for codes in (truth, predicted, truth[truth == predicted])
    )
    rows, hits, by_chance = len(truth), int(correct.sum()), int(actual @ guessed)
    return {
        "accuracy": hits / rows,
        "balanced_accuracy": float(np.mean(correct[actual > 0] / actual[actual > 0])),
        "kappa": (hits * rows - by_chance) / (rows**2 - by_chance) if by_chance < rows**2 else float("nan"),
    }


class Scorer:
    """Numbers the classes of a split."""

    def __init__(self, split: Split) -> None:
        train, test = split.train_labels.tolist(), split.test_labels.tolist()
        self._classes = sorted({*train, *test})
        self._code = {label: code for code, label in enumerate(self._classes)}
        self.train, self.test = self.codes(train, len(train)), self.codes(test, len(test))

    def codes(self, labels: Any, rows: int) -> Codes:
        labels = labels if isinstance(labels, list) else np.asarray(labels).tolist()
        if len(labels) != rows:
            raise ValueError(f"predict gave {len(labels)} labels for {rows} rows")
        try:
            return np.array([self._code[label] for label in labels], dtype=np.intp)
        except KeyError as error:
            raise ValueError(f"predict gave {error}, which is not a class of this task") from None

    def as_json(self, predicted: Codes, rows: list[int] | None) -> str:
        names = np.array(self._classes, dtype=object)
        columns = {"truth": names[self.test].tolist(), "predicted": names[predicted].tolist()}
        return json.dumps(columns if rows is None else {"row": rows} | columns)
