"""The names in a data set, and its rows as numbers."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from gbmlbench.compiled import Floats, Ints
from gbmlbench.errors import InputError

UNSEEN = -1.0  #: The code of a nominal value that no training row had.


@dataclass(frozen=True)
class Attribute:
    name: str
    values: tuple[str, ...] | None  #: None if it is numeric.
    spread: float = 1.0  #: The range of a numeric attribute's training values.


@dataclass(frozen=True)
class Schema:
    """Attributes and classes as the training rows showed them."""

    attributes: tuple[Attribute, ...]
    target: str
    classes: tuple[Any, ...]

    @classmethod
    def learn(cls, inputs: pd.DataFrame, target: str, classes: tuple[Any, ...]) -> Self:
        """Text, categorical and boolean columns are nominal; the others are numeric."""
        return cls(tuple(_attribute(str(name), column) for name, column in inputs.items()), target, classes)

    def encode(self, inputs: Any) -> Floats:
        """One row of numbers for each attribute: the value, or its position if nominal; NaN if missing.

        A DataFrame's columns are found by name, and an array's by position.
        """
        names = [attribute.name for attribute in self.attributes]
        frame = (
            inputs if isinstance(inputs, pd.DataFrame) else pd.DataFrame(inputs, columns=names, copy=False)
        )
        columns = {str(name): column for name, column in frame.items()}
        if absent := [name for name in names if name not in columns]:
            raise InputError(f"the rules need a column called {absent[0]!r}")
        encoded = np.empty((len(names), len(frame)))
        for row, attribute in zip(encoded, self.attributes, strict=True):
            row[:] = _encode(attribute, columns[attribute.name])
        return encoded


@dataclass(frozen=True)
class Examples:
    """Training rows, encoded."""

    schema: Schema
    columns: Floats  #: Attributes by rows, from `Schema.encode`.
    labels: Ints  #: Positions in `schema.classes`.

    @cached_property
    def majority(self) -> int:
        return int(np.bincount(self.labels).argmax())


def _attribute(name: str, column: "pd.Series[Any]") -> Attribute:
    if pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column):
        numbers = column.to_numpy(np.float64, na_value=np.nan)
        known = numbers[np.isfinite(numbers)]
        return Attribute(name, None, float(np.ptp(known)) if len(known) else 0.0)
    seen = column.dropna().unique()
    if isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.ordered:
        return Attribute(name, tuple(map(str, pd.Categorical(seen).sort_values())))
    return Attribute(name, tuple(sorted(set(map(str, seen)))))


def _encode(attribute: Attribute, column: "pd.Series[Any]") -> Floats:
    if attribute.values is None:
        try:
            numbers = column.to_numpy(np.float64, na_value=np.nan)
        except ValueError as error:
            raise InputError(f"column {attribute.name!r} was numeric in training: {error}") from None
        if np.isinf(numbers).any():
            raise InputError(f"column {attribute.name!r} holds infinity; use NaN for a missing value")
        return numbers
    codes, seen = pd.factorize(column)
    positions = {value: float(i) for i, value in enumerate(attribute.values)}
    return np.array([*(positions.get(str(value), UNSEEN) for value in seen), np.nan])[codes]
