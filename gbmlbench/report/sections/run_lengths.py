"""Evaluations to the optimum, of which a run that stopped at its cap shows only a lower bound."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from gbmlbench.report.analysis import Analysis
from gbmlbench.report.blocks import Block, Cell, Figure, Paragraph, Table
from gbmlbench.report.figures.traces import solved_by_task
from gbmlbench.report.sections.over_time import first_tasks
from gbmlbench.report.wording import MISSING


def section(analysis: Analysis) -> Iterator[Block]:
    if analysis.metric.name != "evaluations" or "censored" not in analysis.runs:
        return
    groups = dict(list(analysis.runs.groupby(["task", "algorithm"])))
    states = analysis.cells.state[analysis.algorithms].stack()
    cells = {
        cell: (groups[cell]["evaluations"].to_numpy(float), groups[cell]["censored"].eq(True).to_numpy())
        for cell in states.index[states.to_numpy() == "ok"]
    }
    if not cells:
        return
    yield Paragraph(
        "A run that stopped at its cap is censored: it would have needed more. It counts with the cap in "
        "means and ranks, so two searchers that never finish tie, and ≥ marks a lower bound."
    )
    steps = pd.concat(_steps(*runs).assign(task=task, algorithm=name) for (task, name), runs in cells.items())
    shown, note = first_tasks(analysis, steps)
    caption = "The share of runs that have reached the optimum. A curve that ends below 1 ends at the cap."
    yield Figure("solved", caption + note, solved_by_task(shown, analysis.algorithms))
    data = pd.DataFrame(
        {"task": task, "algorithm": name} | summarise(*runs) for (task, name), runs in cells.items()
    )
    caption = (
        "Evaluations to the optimum. With restarts is the expected cost if every censored run is followed "
        "by a new one: all evaluations divided by the runs that were solved."
    )
    header = ["Task", "Algorithm", "Solved", "Mean", "Standard error", "Median", "With restarts"]
    yield Table(
        "run-lengths", caption, header, list(map(_row, data.to_dict("records"))), data, text_columns=2
    )


def summarise(evaluations: np.ndarray[Any, Any], censored: np.ndarray[Any, Any]) -> dict[str, Any]:
    """The median is a bound if it would move when the censored runs were continued."""
    runs, solved, median = len(evaluations), int((~censored).sum()), float(np.median(evaluations))
    return {
        "runs": runs,
        "solved": solved,
        "mean": evaluations.mean(),
        "standard_error": evaluations.std(ddof=1) / runs**0.5 if runs > 1 and solved else np.nan,
        "median": median,
        "median_is_bound": bool(np.median(np.where(censored, np.inf, evaluations)) > median),
        "with_restarts": evaluations.sum() / solved if solved else np.nan,
    }


def _row(cell: dict[Any, Any]) -> list[Cell]:
    def shown(name: str, is_bound: bool = False) -> str:
        return MISSING if np.isnan(cell[name]) else "≥" * is_bound + f"{cell[name]:,.0f}"

    texts = [cell["task"], cell["algorithm"], f"{cell['solved']:,} of {cell['runs']:,}"]
    texts += [shown("mean", cell["solved"] < cell["runs"]), shown("standard_error")]
    return list(map(Cell, [*texts, shown("median", cell["median_is_bound"]), shown("with_restarts")]))


def _steps(evaluations: np.ndarray[Any, Any], censored: np.ndarray[Any, Any]) -> pd.DataFrame:
    times = np.sort(evaluations[~censored])
    solved = np.array([*range(len(times) + 1), len(times)]) / len(evaluations)
    return pd.DataFrame({"evaluations": [1, *times, evaluations.max()], "solved": solved})
