"""Count and print a decision tree as a rule set."""

from typing import Any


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
