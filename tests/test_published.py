"""The published study is whole, the manual's tables follow from its scores, and today's code repeats them."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

import gbmlbench
from gbmlbench import Suite

ROOT = Path(__file__).parent.parent
PUBLISHED = ROOT / "results/published"
SUITES = {
    "standard": ["standard"],
    "imbalanced": [PUBLISHED / "imbalanced.toml"],
    "regression": [PUBLISHED / "regression.toml", PUBLISHED / "functions.toml"],
}


@pytest.fixture(scope="module")
def analysis():
    return SimpleNamespace(**runpy.run_path(str(PUBLISHED / "analyse.py")))


@pytest.mark.parametrize("study", SUITES)
def test_every_pair_of_the_suite_has_ten_fits(study):
    runs, suites = pd.read_csv(PUBLISHED / f"{study}.csv.gz"), map(Suite.load, SUITES[study])
    assert set(runs["status"]) == {"ok"}
    pairs = {(algorithm, task): 10 for s in suites for algorithm in s.algorithms for task in s.tasks}
    assert runs.groupby(["algorithm", "task"]).size().to_dict() == pairs


def test_conclusions_rest_on_no_set_that_chose_a_default(analysis):
    page = (ROOT / "docs/replication/classifiers.md").read_text()
    named = page.split("## How defaults were chosen")[1].split("##")[0].split("`")[1::2]
    chosen = set(analysis.runs_of("standard", chose_defaults=True)["task"])
    assert chosen == set(named) - {"standard"}
    groups = set(analysis.runs_of("standard", chose_defaults=True)["task_group"].dropna())
    for study in SUITES:
        assert not groups & set(analysis.runs_of(study)["task_group"])


def test_the_manual_has_the_tables_and_the_leaders_that_the_scores_give(analysis):
    manual = "".join(
        (ROOT / "docs" / page).read_text() for page in ("findings.md", "replication/classifiers.md")
    )
    assert [table for table in analysis.tables() if table not in manual] == []
    assert analysis.genetic(analysis.runs_of("imbalanced")) == analysis.leaders() + analysis.OURS


@pytest.mark.slow
@pytest.mark.parametrize(
    ("study", "tasks"),
    [("standard", ["hepatitis", "zoo"]), ("imbalanced", ["ecoli4"]), ("regression", ["yacht"])],
)
def test_todays_code_repeats_the_published_runs_of_some_tasks(study, tasks):
    suite, runs = Suite.load(SUITES[study][0]), pd.read_csv(PUBLISHED / f"{study}.csv.gz")
    suite = Suite.from_text(
        suite.text.split("[tasks]")[0] + "[tasks]\n" + "".join(f"{t} = {{}}\n" for t in tasks)
    )
    chosen = runs.query("task in @tasks and seed == 1 and fold == 3")
    assert len(chosen) == len(tasks) * len(suite.algorithms)
    for _, run in chosen.iterrows():
        metrics = gbmlbench.repeat(suite, run["algorithm"], run["task"], 1, 3).outcome.metrics
        del metrics["fit_seconds"]
        assert metrics == pytest.approx(run[list(metrics)].to_dict(), rel=1e-9), run["algorithm"]
