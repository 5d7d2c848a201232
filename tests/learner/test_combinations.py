"""Every allowed combination of parts beats the majority class.

Compiling each takes seconds, so most run as plain Python, which gives the same results.
"""

import json
import random
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from gbmlbench import registry
from gbmlbench.errors import NotApplicable, SettingError
from gbmlbench.learner.genetic import Genetic
from gbmlbench.learner.parts import lacking

FAMILIES = ["xcs", "gabil", "sia", "cogin"]
CLASSIFIERS = [
    name
    for name, cls in registry.algorithms.all().items()
    if issubclass(cls, Genetic) and hasattr(cls, "predict_with")
]
SMALL = {"ga_threshold": 10, "deletion_threshold": 10, "reorganize_every": 20, "trial_episodes": 10}
#: Most combinations win in the shortest run. The others get longer ones, in the last of which mutation is
#: on even if the learner's own rate is 0.
EFFORTS = [
    SMALL | {"population_size": 20, "iterations": 200, "generations": 6, "patience": 6},
    SMALL | {"population_size": 60, "iterations": 1500, "generations": 60, "patience": 60},
    {"population_size": 200, "iterations": 5000, "generations": 200, "mutation_rate": 0.04},
]


def every_combination(name):
    fitting = {
        kind: [
            part
            for part, entry in registry.parts[kind].all().items()
            if entry.__module__.startswith("gbmlbench.") and not lacking(entry, interface)
        ]
        for kind, interface in registry.algorithms.get(name).interfaces.items()
        if kind != "backup"  # It plays no part in classification.
    }
    return [(name, dict(zip(fitting, chosen, strict=True))) for chosen in product(*fitting.values())]


def allowed(name, parts):
    try:
        return registry.algorithms.get(name).from_settings(parts)
    except SettingError:
        return None


def covering(name, at_once):
    """A few allowed combinations in which every part, or every pair of parts, occurs."""
    cases, seen = every_combination(name), set()
    cases = [case for case in random.Random(0).sample(cases, min(len(cases), 1500)) if allowed(*case)]
    for wanted in (12, 6, 3, 2, 1):
        for case in cases:
            if len(new := set(combinations(case[1].items(), at_once)) - seen) >= wanted:
                seen |= new
                yield case


def rows(seed, size):
    rng = np.random.default_rng(seed)
    colour, level = rng.choice(["red", "blue"], size), rng.integers(4, size=size)
    labels = np.where(level > 1, np.where(colour == "red", "a", "b"), "c")
    return pd.DataFrame({"colour": colour, "size": 1.5 * level}), labels


def losers(cases):
    """The combinations that are allowed and yet no better than the majority class."""
    training, (inputs, labels) = rows(0, 40), rows(1, 400)

    def wins(learner, effort):
        settings = {key: value for key, value in effort.items() if hasattr(learner, key)}
        learner.set_params(random_state=0, **settings).fit(*training)
        return learner.score(inputs, labels) > np.mean(labels == "c")

    def loses(case):
        try:
            return allowed(*case) and not any(wins(allowed(*case), effort) for effort in EFFORTS)
        except NotApplicable:
            return False

    return list(filter(loses, cases))


def as_plain_python(python, cases, folder):
    assert len(cases) > 10
    (folder / "cases.json").write_text(json.dumps(cases))
    script = f"import runpy; runpy.run_path({__file__!r}, run_name='__main__')"
    return json.loads(python(script, folder, NUMBA_DISABLE_JIT="1"))


def test_a_seeded_sample(python, tmp_path):
    cases = [case for name in FAMILIES for case in random.Random(0).sample(every_combination(name), 10)]
    assert as_plain_python(python, cases, tmp_path) == []


@pytest.mark.slow
@pytest.mark.parametrize("name", FAMILIES)
def test_all_in_each_familys_loop(python, tmp_path, name):
    assert as_plain_python(python, every_combination(name), tmp_path) == []


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(set(CLASSIFIERS) - set(FAMILIES)))
def test_every_pair_of_parts_in_the_other_learners(python, tmp_path, name):
    assert as_plain_python(python, list(covering(name, 2)), tmp_path) == []


@pytest.mark.slow
@pytest.mark.parametrize("name", FAMILIES)
def test_every_part_compiles_in_every_family(name):
    assert losers(covering(name, 1)) == []


if __name__ == "__main__":
    print(json.dumps(losers(json.loads(Path("cases.json").read_text()))))
