"""Turn a table into the array of numbers that a plain estimator takes."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray


class Encoder:
    """Numbers for a table: a missing cell becomes the training median or mode, a nominal column one-hot."""

    def __init__(self, training_rows: pd.DataFrame) -> None:
        is_nominal = {
            name: isinstance(kind, pd.CategoricalDtype) for name, kind in training_rows.dtypes.items()
        }
        self._numeric = [str(name) for name in is_nominal if not is_nominal[name]]
        self._nominal = {str(n): _OneHot(training_rows[n].array) for n in is_nominal if is_nominal[n]}
        self._training_numbers = self._numbers(training_rows)
        #: For each column of the result, the original column, and the value that it flags if that is nominal.
        self.features: list[tuple[str, str | None]] = [(name, None) for name in self._numeric]
        self.features += [(name, value) for name, flags in self._nominal.items() for value in flags.values]

    def __call__(self, rows: pd.DataFrame) -> NDArray[np.float64]:
        """A new array, with the numeric columns first."""
        flags = [one_hot(rows[name].array) for name, one_hot in self._nominal.items()]
        table = np.concatenate([self._numbers(rows), *flags], axis=1, dtype=float)
        missing = np.isnan(table)
        for column in np.flatnonzero(missing.any(axis=0)):
            known = self._training_numbers[~np.isnan(self._training_numbers[:, column]), column]
            table[missing[:, column], column] = np.median(known) if len(known) else 0.0
        return table

    def _numbers(self, rows: pd.DataFrame) -> NDArray[np.float64]:
        return (rows[self._numeric] if self._nominal else rows).to_numpy(dtype=float)


class _OneHot:
    """One flag for each value in the training rows. Any other value sets none."""

    def __init__(self, cells: Any) -> None:
        counts = np.bincount(cells.codes[cells.codes >= 0], minlength=len(cells.categories))
        seen = sorted((value, n) for value, n in zip(cells.categories.tolist(), counts, strict=True) if n)
        self.values: list[str] = [value for value, _ in seen]
        self._mode = int(np.argmax([n for _, n in seen])) if seen else -1

    def __call__(self, cells: Any) -> NDArray[np.bool_]:
        known = {value: position for position, value in enumerate(self.values)}
        # A missing cell has the code -1, and so picks the last of these.
        positions = np.array([*(known.get(value, -1) for value in cells.categories.tolist()), self._mode])
        return np.asarray(positions[cells.codes, None] == np.arange(len(self.values)))
