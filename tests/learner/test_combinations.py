"""Every allowed combination of parts beats the majority class.

Compiling each takes seconds, so most run as plain Python, which gives the same results.
"""

import json
import random
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from gbmlbench import registry
from gbmlbench.errors import SettingError
from gbmlbench.learner.parts import lacking

FAMILIES = ["xcs", "gabil", "sia", "cogin"]
SHORT = {
    "xcs": {"population_size": 60, "iterations": 300, "ga_threshold": 10, "deletion_threshold": 10},
    "gabil": {"population_size": 14, "generations": 6, "most_initial_rules": 4, "max_rules": 8},
    "sia": {"population_size": 8, "patience": 6},
    "cogin": {"generations": 12},
}


def combinations(name):
    cls = registry.algorithms.get(name)
    fitting = {
        kind: [
            part
            for part, entry in registry.parts[kind].all().items()
            if is_built_in(entry) and not lacking(entry, interface)
        ]
        for kind, interface in cls.interfaces.items()
    }
    return [(name, dict(zip(fitting, chosen, strict=True))) for chosen in product(*fitting.values())]


def is_built_in(entry):
    return entry.__module__.startswith("gbmlbench.")


def rows(seed, size):
    rng = np.random.default_rng(seed)
    inputs = pd.DataFrame(
        {"colour": rng.choice(["red", "blue"], size), "size": rng.integers(4, size=size) * 1.5}
    )
    return inputs, np.where(inputs["size"] > 2, np.where(inputs["colour"] == "red", "a", "b"), "c")


def losers(cases):
    """The combinations that are allowed and yet no better than the majority class."""
    inputs, labels = rows(1, 400)
    lost = []
    for name, parts in cases:
        try:
            learner = registry.algorithms.get(name).from_settings(SHORT[name] | parts | {"random_state": 0})
        except SettingError:
            continue
        if learner.fit(*rows(0, 40)).score(inputs, labels) <= np.mean(labels == "c"):
            lost.append([name, parts])
    return lost


def as_plain_python(python, cases, folder):
    (folder / "cases.json").write_text(json.dumps(cases))
    script = (
        f"import runpy, sys; sys.argv[1:] = ['cases.json']; runpy.run_path({__file__!r}, run_name='__main__')"
    )
    return json.loads(python(script, folder, NUMBA_DISABLE_JIT="1"))


def test_a_seeded_sample(python, tmp_path):
    cases = [case for name in FAMILIES for case in random.Random(0).sample(combinations(name), 12)]
    assert as_plain_python(python, cases, tmp_path) == []


@pytest.mark.slow
@pytest.mark.parametrize("name", FAMILIES)
def test_all(python, tmp_path, name):
    assert as_plain_python(python, combinations(name), tmp_path) == []


@pytest.mark.slow
@pytest.mark.parametrize("name", FAMILIES)
def test_every_part_compiles_in_every_family(name):
    chosen, seen = [], set()
    cases = combinations(name)
    while new := max((set(parts.items()) - seen for _, parts in cases), key=len):
        chosen.append(next(case for case in cases if new <= set(case[1].items())))
        seen |= new
    assert losers(chosen) == []


if __name__ == "__main__":
    print(json.dumps(losers(json.loads(Path(sys.argv[1]).read_text()))))
