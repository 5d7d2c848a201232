"""Accuracy along a stream, and the probabilities of adaptive crossover."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from gbmlbench.report.analysis import Analysis
from gbmlbench.report.blocks import Block, Data, Figure, Notice, Paragraph
from gbmlbench.report.figures.traces import lines_by_task

MOST_PANELS = 12
_CELL = ["task", "algorithm"]
_POINTS = 60
# The store gives every number back as a float.
_COUNTS = {"generation", "row", "schema", "order", "defining_length", "instances", "present", "possible"}


def trace_of(analysis: Analysis, name: str) -> pd.DataFrame:
    """The rows of one trace that belong to this kind of task."""
    if (trace := analysis.study.traces.get(name)) is None:
        return pd.DataFrame()
    trace = trace[trace["task"].isin(analysis.runs["task"].unique())]
    return trace.astype({column: int for column in trace if column in _COUNTS})


def first_tasks(analysis: Analysis, data: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """As many tasks as one figure holds, in the suite's order, and what its caption must add."""
    present = set(data["task"].unique())
    tasks = [task for task in analysis.runs["task"].unique() if task in present]
    note = f" The first {MOST_PANELS} of {len(tasks)} tasks are shown." if len(tasks) > MOST_PANELS else ""
    return pd.concat([data[data["task"] == task] for task in tasks[:MOST_PANELS]]), note


def stream_section(analysis: Analysis) -> Iterator[Block]:
    if (trace := trace_of(analysis, "stream")).empty:
        return
    means = trace.groupby([*_CELL, "row"], as_index=False)[["accuracy"]].mean()
    drifts = trace_of(analysis, "drifts")
    marks = (
        {str(task): sorted(set(own["row"])) for task, own in drifts.groupby("task")} if len(drifts) else {}
    )
    shown, note = first_tasks(analysis, means.rename(columns={"row": "x", "accuracy": "y"}))
    yield Paragraph(
        "Every row was predicted before it was learned from, so the scores include the time spent learning "
        "each concept. The history is not scored. Rules are counted at the end of the stream."
    )
    caption = "Accuracy in successive windows of rows, as a mean over runs."
    caption += " A dotted line marks the start of a new concept." if marks else ""
    yield Figure(
        "stream", caption + note, lines_by_task(shown, analysis.algorithms, "Row", "Accuracy", marks)
    )
    yield Data("stream", "Accuracy in every window:", means)


def crossover_section(analysis: Analysis) -> Iterator[Block]:
    if (trace := trace_of(analysis, "crossover")).empty or "probability" not in trace:
        return
    bands = pd.concat(
        _band(runs).assign(task=str(task), algorithm=str(name)) for (task, name), runs in trace.groupby(_CELL)
    )[[*_CELL, "generation", "median", "lower", "upper"]]
    shown, note = first_tasks(analysis, bands.rename(columns={"generation": "x", "median": "y"}))
    caption = (
        "The probability of the first operator, which is “preserving” unless Settings names another: the "
        "median and the quartiles of the runs that are still going, for as long as half of them are. A "
        "generation with too few crossed children counts together with the next."
    )
    drawing = lines_by_task(shown, analysis.algorithms, "Generation", "Probability of the first operator")
    yield Figure("crossover", caption + note, drawing)
    if not (is_fed := trace.groupby("algorithm")["generation"].max() > 0).all():
        yield Notice(f"The probability was never updated in {', '.join(is_fed.index[~is_fed])}.")
    yield Data("crossover", "The probabilities on every task:", bands)


def _band(trace: pd.DataFrame) -> pd.DataFrame:
    runs = [
        (run["generation"].to_numpy(), run["probability"].to_numpy())
        for _, run in trace.groupby(["seed", "fold"])
    ]
    grid = np.unique(np.linspace(0, np.median([times[-1] for times, _ in runs]), _POINTS).astype(int))
    values = [np.interp(grid, times, probabilities, right=np.nan) for times, probabilities in runs]
    lower, median, upper = np.nanquantile(values, [0.25, 0.5, 0.75], axis=0)
    return pd.DataFrame({"generation": grid, "median": median, "lower": lower, "upper": upper})
