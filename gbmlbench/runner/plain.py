"""Let any scikit-learn-style classifier compete, by giving it the interface of a rule learner."""

import inspect
import time
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gbmlbench.errors import NotApplicable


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


class PlainLearner:
    """The estimator gets a float array and classes numbered from 0. It cannot be held to a budget."""

    matches_ = None

    def __init__(self, estimator: Any, random_state: int) -> None:
        bases = {base.__name__ for base in type(estimator).__mro__}
        if "RegressorMixin" in bases and "ClassifierMixin" not in bases:  # scikit-eLCS has both
            raise NotApplicable(f"{type(estimator).__name__} is a regressor, and this task has classes")
        self._estimator = estimator
        set_seeds(estimator, random_state)

    def warm_up(self, inputs: pd.DataFrame, labels: "pd.Series[Any]") -> None:
        """Pass the call on to an estimator that compiles, also one inside a pipeline or an ensemble."""
        for estimator in (self._estimator, *_parameters(self._estimator).values()):
            if hasattr(estimator, "warm_up"):
                estimator.warm_up(Encoder(inputs)(inputs), pd.factorize(labels)[0])

    def fit(
        self, inputs: pd.DataFrame, labels: "pd.Series[Any]", budget: Any = None, watch: Any = None
    ) -> Self:
        """Only the estimator's own `fit` is timed."""
        self._encode = Encoder(inputs)
        self._classes = sorted(set(names := labels.tolist()))
        code = {label: position for position, label in enumerate(self._classes)}
        self._number_class_weights(code, labels)
        numbers, codes = self._encode(inputs), np.array([code[name] for name in names])
        started = time.process_time()
        self._estimator.fit(numbers, codes)
        self.fit_seconds_ = time.process_time() - started
        self.rules_ = self._rules(str(labels.name))
        return self

    def _number_class_weights(self, code: dict[str, int], labels: "pd.Series[Any]") -> None:
        for name, weights in _parameters(self._estimator).items():
            if name.split("__")[-1] == "class_weight" and isinstance(weights, dict):
                if strangers := weights.keys() - set(labels.cat.categories):
                    raise ValueError(
                        f"class_weight names {min(strangers)!r}, which is not a class of this task"
                    )
                _set(
                    self._estimator, {name: {code[label]: w for label, w in weights.items() if label in code}}
                )

    def _rules(self, target: str) -> Any:
        if hasattr(getattr(self._estimator, "tree_", None), "children_left"):
            return TreeRules(self._estimator.tree_, self._encode.features, target, self._classes)
        rules = getattr(self._estimator, "rules_", None)
        return rules if all(hasattr(rules, name) for name in ("n_rules", "n_conditions", "lines")) else None

    def predict(self, inputs: pd.DataFrame) -> NDArray[Any]:
        """The labels, by their own names."""
        codes = np.asarray(self._estimator.predict(self._encode(inputs))).ravel()
        if strangers := set(codes.tolist()).difference(range(len(self._classes))):
            raise ValueError(f"predict gave {strangers.pop()!r}, which is not one of the classes in y")
        return np.take(np.array(self._classes, dtype=object), codes.astype(int))


def set_seeds(estimator: Any, random_state: int) -> None:
    """Give the estimator, and each inside it, a seed of its own and one thread."""
    parameters = _parameters(estimator)
    seeds = sorted(name for name in parameters if name.split("__")[-1] == "random_state")
    settings = {name: (random_state + offset) % 2**31 for offset, name in enumerate(seeds)}
    settings |= {n: 1 for n, value in parameters.items() if n.split("__")[-1] == "n_jobs" and value}
    _set(estimator, settings)


def _set(estimator: Any, settings: dict[str, Any]) -> None:
    if hasattr(estimator, "set_params"):
        estimator.set_params(**settings)
    else:
        vars(estimator).update(settings)


def _parameters(estimator: Any) -> dict[str, Any]:
    if hasattr(estimator, "get_params"):
        return dict(estimator.get_params())
    return {name: getattr(estimator, name, None) for name in inspect.signature(type(estimator)).parameters}


class TreeRules:
    """A decision tree as rules: one a leaf, with one condition for each split above it."""

    def __init__(self, tree: Any, features: list[tuple[str, str | None]], target: str, classes: list[str]):
        self._rules: list[tuple[list[str], str]] = []
        self._target = target
        stack: list[tuple[int, list[str]]] = [(0, [])]
        while stack:
            node, conditions = stack.pop()
            if tree.children_left[node] < 0:
                self._rules.append((conditions, classes[tree.value[node].argmax()]))
                continue
            (name, value), cut = features[tree.feature[node]], f"{tree.threshold[node]:.6g}"
            left, right = (f"<= {cut}", f"> {cut}") if value is None else (f"!= {value}", f"= {value}")
            stack.append((tree.children_right[node], [*conditions, f"{name} {right}"]))
            stack.append((tree.children_left[node], [*conditions, f"{name} {left}"]))
        self.n_rules = len(self._rules)
        self.n_conditions = sum(len(conditions) for conditions, _ in self._rules)

    def lines(self) -> list[str]:
        """IF-THEN lines in the data's own names."""
        return [
            f"IF {' AND '.join(tests) or 'true'} THEN {self._target} = {then}" for tests, then in self._rules
        ]
