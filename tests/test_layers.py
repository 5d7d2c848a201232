"""Imports only point left."""

import ast
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
ORDER = [
    ["compiled"],
    ["data"],
    ["rules"],
    ["credit", "ga"],
    ["learner"],
    ["suite"],
    ["store"],
    ["runner"],
    ["stats"],
    ["report"],
    ["api"],
    ["cli"],
]
RANK = {layer: rank for rank, layers in enumerate(ORDER) for layer in layers}
ONLY_IN = {"ray": "runner", "seaborn": "report", "numba": "compiled"}


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*(node.module or "").split("."), alias.name] for alias in node.names)


def is_allowed(layer, package, inner=None, *_):
    if package != "gbmlbench":
        return ONLY_IN.get(package, layer) == layer
    if inner in ("algorithms", "tasks", "suites"):
        return False
    return inner == layer or inner not in RANK or RANK[inner] < RANK[layer]


@pytest.mark.parametrize("layer", RANK)
def test_a_layer_imports_only_earlier_ones(layer):
    paths = [*ROOT.glob(f"gbmlbench/{layer}/**/*.py"), *ROOT.glob(f"gbmlbench/{layer}.py")]
    assert paths
    found = [
        (path.name, ".".join(name))
        for path in paths
        for name in imports_of(path)
        if not is_allowed(layer, *name)
    ]
    assert found == []


def test_every_package_is_installed():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = [
        path.parent.relative_to(ROOT)
        for top in ("gbmlbench", "algorithms", "tasks", "suites")
        for path in ROOT.glob(f"{top}/**/__init__.py")
    ]
    assert {
        ".".join(["gbmlbench", *folder.parts]).replace("gbmlbench.gbmlbench", "gbmlbench")
        for folder in folders
    } == set(listed)
