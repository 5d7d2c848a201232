"""What lies behind the scores of classifier systems: policies, compaction, optimal rules and parasites."""

from collections.abc import Iterator

import pandas as pd

from gbmlbench.report.analysis import Analysis
from gbmlbench.report.blocks import Block, Cell, Details, Figure, Table
from gbmlbench.report.figures.policies import policies

_MOST_MAZES, _MOST_PANELS, _MOST_CELLS = 12, 24, 2_500

#: For each metric, its heading and its format.
Columns = dict[str, tuple[str, str]]


def policy_section(analysis: Analysis) -> Iterator[Block]:
    yield from _table(
        analysis,
        "paths",
        "Mean steps beside those of the shortest paths. A start that finds no food counts as the step "
        "limit. Steps in training are over every episode, exploring or not.",
        {
            "optimal_steps": ("Shortest", ".2f"),
            "steps": ("Final policy", ".2f"),
            "found_food": ("Finds food", ".1%"),
            "online_steps": ("In training", ".2f"),
        },
    )
    drawn = analysis.study.traces.get("policy", pd.DataFrame(columns=["task"]))
    tasks = [task for task in analysis.runs["task"].unique() if task in set(drawn["task"])]
    for number, task in enumerate(tasks[:_MOST_MAZES], 1):
        runs = (
            drawn[drawn["task"] == task]
            .drop_duplicates(["algorithm", "row"])
            .groupby("algorithm", sort=False)
        )
        rows = {str(name): run["cells"].tolist() for name, run in list(runs)[:_MOST_PANELS]}
        if all(len("".join(cells)) <= _MOST_CELLS for cells in rows.values()):
            caption = (
                f"The likeliest first move from each cell of {task}, in each first run. Grey cells "
                "are obstacles and F is food. An orange arrow on a disc leads no nearer to food."
            )
            yield Figure(f"policies-{number}", caption, policies(rows))


def compaction_section(analysis: Analysis) -> Iterator[Block]:
    yield from _table(
        analysis,
        "compaction",
        "Populations before and after compaction, which sees training rows only. Accuracy is on test "
        "rows; one that no rule matches gets the majority class.",
        {
            "uncompacted_rules": ("Rules before", ",.0f"),
            "n_rules": ("Rules after", ",.1f"),
            "removed": ("Removed", ".1%"),
            "uncompacted_accuracy": ("Accuracy before", ".1%"),
            "accuracy": ("Accuracy after", ".1%"),
            "unmatched": ("Unmatched", ".1%"),
        },
        summarised=True,
    )


def inside_section(analysis: Analysis) -> Iterator[Block]:
    yield from _table(
        analysis,
        "optimal-rules",
        "The share of the optimal rule set that the rules hold exactly. That set is the smallest which is "
        "complete, correct and free of overlaps.",
        {"optimal_share": ("Optimal rules found", ".1%"), "n_rules": ("Rules", ",.0f")},
        summarised=True,
    )
    yield from _table(
        analysis,
        "parasites",
        "A parasite has a positive income, yet removing it does not lower the return; it is harmful if the "
        "return rises.",
        {
            "parasite_share": ("Parasites", ".1%"),
            "parasite_strength_share": ("Their strength", ".1%"),
            "harmful_share": ("Harmful", ".1%"),
        },
    )
    yield from _table(
        analysis,
        "online-accuracy",
        "How often a learner was right in its training trials, exploring or not, beside its final model.",
        {"online_accuracy": ("In training", ".1%"), "accuracy": ("Final model", ".1%")},
        summarised=True,
    )


def _table(
    analysis: Analysis, name: str, caption: str, columns: Columns, summarised: bool = False
) -> Iterator[Block]:
    """Means over the finished runs that have the first metric. If `summarised`, over tasks as well."""
    runs, first = analysis.runs, next(iter(columns))
    if first not in runs or (runs := runs[(runs["status"] == "ok") & runs[first].notna()]).empty:
        return
    if first == "uncompacted_rules" and "n_rules" in runs:
        runs = runs.assign(removed=1 - runs["n_rules"] / runs[first])
    columns = {metric: style for metric, style in columns.items() if metric in runs}
    by_task = runs.groupby(["task", "algorithm"], sort=False, observed=True)[list(columns)].mean()
    by_task = by_task.loc[runs["task"].unique()]
    table = _means(name, f"{caption} Means over finished runs.", by_task, columns)
    if not summarised or runs["task"].nunique() == 1:
        yield table
        return
    grouped = by_task.groupby("algorithm", sort=False, observed=True)
    overall = grouped.mean().assign(tasks=grouped.size())
    yield _means(
        f"{name}-means", f"{caption} Means over tasks.", overall, {"tasks": ("Tasks", ".0f")} | columns
    )
    yield Details("On each task", [table])


def _means(name: str, caption: str, means: pd.DataFrame, columns: Columns) -> Table:
    keys, data = [str(key) for key in means.index.names], means[list(columns)].reset_index()
    styles = [*("" for _ in keys), *(style for _, style in columns.values())]
    rows = [
        [
            Cell("–" if pd.isna(value) else format(value, style))
            for value, style in zip(row, styles, strict=True)
        ]
        for row in data.itertuples(index=False)
    ]
    header = [*map(str.capitalize, keys), *(heading for heading, _ in columns.values())]
    return Table(name, caption, header, rows, data, text_columns=len(keys))
