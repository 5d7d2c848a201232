"""What changes a run's key, and what changes its random numbers."""

import ast

import pytest

from gbmlbench.runner import code
from gbmlbench.runner.plan import Plan
from gbmlbench.suite import Suite

TREE = "sklearn.tree:DecisionTreeClassifier"
ALGORITHMS = {
    "by-rank": {"use": "ucs", "selection": "rank"},
    "ucs": {},
    "sia": {},
    "tree": {"use": TREE},
}


def pairs(suite):
    return {pair.algorithm: pair for pair in Plan(suite).pairs}


@pytest.fixture(scope="module")
def suite():
    return Suite(ALGORITHMS, ["iris"])


@pytest.fixture(scope="module")
def before(suite):
    return pairs(suite)


def with_edit(source, name):
    """Add a statement to one class or function, or to the module."""
    tree = ast.parse(source.text)
    [node] = [node for node in ast.walk(tree) if getattr(node, "name", None) == name] if name else [tree]
    node.body += ast.parse("edited = 1").body
    return code.Source(ast.unparse(tree).encode(), source.is_package)


@pytest.mark.parametrize(
    ("module", "name", "redone"),
    [
        ("gbmlbench.algorithms.irl.sia", "SIA", {"sia"}),
        ("gbmlbench.algorithms.michigan.xcs", "XCS", set()),
        ("gbmlbench.ga.selection", "Rank", {"by-rank"}),
        ("gbmlbench.learner.michigan.learner", None, {"by-rank", "ucs"}),
        ("gbmlbench.compiled.rng", "Rng", {"by-rank", "ucs", "sia"}),
        ("gbmlbench.rules.inference", None, {"by-rank", "ucs", "sia"}),
        ("gbmlbench.runner.kinds.scoring", "scores", set(ALGORITHMS)),
    ],
)
def test_an_edit_changes_the_keys_of_its_users_and_no_random_numbers(
    suite, before, monkeypatch, module, name, redone
):
    read = code.read_source
    monkeypatch.setattr(code, "read_source", lambda m: with_edit(read(m), name) if m == module else read(m))
    after = pairs(suite)
    assert {label for label in ALGORITHMS if after[label].key != before[label].key} == redone
    assert all(after[label].job.stream == before[label].job.stream for label in ALGORITHMS)


def test_scheduling_storing_and_reporting_are_in_no_key(suite):
    modules = Plan(suite).shipment.modules
    assert "gbmlbench.learner.classifier" in modules
    others = (
        "report",
        "cli",
        "stats",
        "store",
        "runner.pool",
        "runner.crew",
        "runner.driver",
        "runner.worker",
    )
    assert not [module for module in modules if module.removeprefix("gbmlbench.").startswith(others)]


def test_a_third_partys_version_is_in_its_key(suite, before, monkeypatch):
    monkeypatch.setattr(code, "installed_version", lambda package: "0.1")
    after = pairs(suite)
    assert {label for label in ALGORITHMS if after[label].key != before[label].key} == {"tree"}


def test_labels_order_and_spelled_out_defaults_change_nothing(before):
    algorithms = {"z": {"use": "ucs", "accuracy_power": 10}, "t": {"use": TREE, "criterion": "gini"}}
    after = pairs(Suite(algorithms, {"flowers": {"use": "iris"}}, seeds=4, timeout=5))
    assert (after["z"].key, after["t"].key) == (before["ucs"].key, before["tree"].key)


def test_settings_data_folds_and_budget_are_in_the_key(project):
    def key(settings=None, **keys):
        return pairs(Suite.load(project.suite({"ucs": settings or {}}, **keys)))["ucs"].key

    tuned = {"iterations": {"tune": [5, 6]}}
    keys = [key(), key({"iterations": 5}), key(budget=9), key(folds=3), key(tuned), key(tuned, inner_folds=4)]
    keys.append(key(overrides={"rows": {"ucs": {"iterations": 6}}}))
    data = project.folder / "rows.csv"
    data.write_text(data.read_text().replace("0.5", "0.6", 1))
    assert len({*keys, key()}) == 8


def test_one_and_one_point_zero_are_different_settings_to_scikit_learn():
    forest = {"use": "sklearn.ensemble:BaggingClassifier"}
    found = pairs(Suite({"a": forest, "b": forest | {"max_features": 1}}, ["iris"]))
    assert found["a"].key != found["b"].key


PLUGIN = '''
"""Two learners."""
from keyed_helper import scale
import keyed_tables as tables
LIMIT = 1

class Base:
    def fit(self, X, y): return scale(LIMIT)

class First(Base):
    def predict(self, X):
        from keyed_late import late
        return tables.table  # looked up

class Second:
    def fit(self, X, y): return 2
    def predict(self, X):
        from gbmlbench.algorithms import SIA
'''


@pytest.mark.parametrize(
    ("file", "old", "new", "redone"),
    [
        ("keyed", "# looked up", "# a new comment", set()),
        ("keyed", "Two learners.", "Other words.", set()),
        ("keyed", "return 2", "return 3", {"Second"}),
        ("keyed", "scale(LIMIT)", "scale(LIMIT + 1)", {"First"}),
        ("keyed", "LIMIT = 1", "LIMIT = 2", {"First", "Second"}),
        ("keyed_helper", "2 * x", "3 * x", {"First", "Second"}),
        ("keyed_tables", "1", "2", {"First", "Second"}),
        ("keyed_late", "1", "2", {"First"}),
    ],
)
def test_an_edit_to_a_plugin_or_to_what_it_imports(tmp_path, file, old, new, redone):
    files = {
        "keyed_helper": "def scale(x): return 2 * x",
        "keyed_tables": "table = 1",
        "keyed_late": "late = 1",
        "keyed": PLUGIN,
    }

    def keys():
        for name, text in files.items():
            (tmp_path / f"{name}.py").write_text(text)
        algorithms = {name: {"use": f"keyed:{name}"} for name in ("First", "Second")}
        plan = Plan(Suite(algorithms, ["iris"], base=tmp_path, plugins=[f"{name}.py" for name in files]))
        assert {"gbmlbench.algorithms.irl.sia", "gbmlbench.ga.selection"} <= plan.shipment.modules.keys()
        return {(pair.algorithm, pair.key) for pair in plan.pairs}

    first = keys()
    files[file] = files[file].replace(old, new)
    assert {label for label, _ in keys() - first} == redone
