"""Read anybody's CSV file of scores, wide or long."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from gbmlbench.data.delimited import Table, read_table
from gbmlbench.errors import InputError
from gbmlbench.report.faults import Faults
from gbmlbench.report.gaps import with_absent_runs
from gbmlbench.report.score_columns import Columns, find_columns
from gbmlbench.report.study import UNKNOWN_KIND, UNNAMED_METRIC, Study
from gbmlbench.report.wording import listing
from gbmlbench.stats.aggregation import STATUSES
from gbmlbench.stats.metrics import MAIN_METRICS
from gbmlbench.stats.within import RUN_IDS

LIMITS = {"algorithm": 200, "task": 10_000}
MAX_CELLS = 100_000
MAX_NAME = 200

_BLANK = ("", "nan", "na", "#n/a", "null")
_SUMMARY = r"(?i)((overall|grand) )?(mean|average|avg\.?|median|total|sum|(mean |average |avg\.? )?ranks?):?"
_KIND_OF = {metric: kind for kind, metric in reversed(MAIN_METRICS.items())}


def read_scores(path: Path, metric: str | None) -> Study:
    """`metric` picks a column of a long file, and names the scores of a wide one."""
    table = read_table(path)
    columns = find_columns(table, metric)
    _check_size(table, columns)
    table, rows = _without_summary_rows(table, columns)
    columns, others = _without_other_columns(table, columns)
    notes = [f"Ignored in {path.name}: {listing(rows + others)}."] if rows + others else []
    faults = Faults(path)
    keys, scores = _keys(table, columns, faults), _scores(table, columns, faults)
    skipped = table.cells[list(columns.scores.values())].apply(lambda cells: cells.str.lower() == "skipped")
    if "algorithm" in columns.roles:
        metrics = list(columns.scores)
        runs = _long_runs(table, columns, keys.join(scores), skipped.iloc[:, 0], faults)
    else:
        metrics = [metric or UNNAMED_METRIC]
        runs = pd.concat(
            keys.assign(algorithm=name, status=skipped[name].map({True: "skipped", False: ""})).join(
                scores[name].rename(metrics[0])
            )
            for name in scores.columns
        )
    faults.refuse()
    kinds = _kinds(runs, metrics)
    families = _families(runs, path)
    main_metrics = {kind: MAIN_METRICS.get(kind, metrics[0]) for kind in kinds.values()}
    return Study(path.name, with_absent_runs(runs), kinds, main_metrics, notes, families)


def _without_summary_rows(table: Table, columns: Columns) -> tuple[Table, list[str]]:
    """A row of means would count as one more task."""
    tasks = table.cells[columns.roles["task"]]
    names = tasks.mask(tasks == "", table.cells.iloc[:, 0])
    rows = names.str.fullmatch(_SUMMARY)
    if rows.all():
        raise InputError(
            f"{table.path}: every row is a summary, such as {names.iloc[0]!r}; give each task's scores"
        )
    return Table(table.path, table.cells[~rows]), [
        f"the summary row {name!r}" for name in names[rows].unique()
    ]


def _without_other_columns(table: Table, columns: Columns) -> tuple[Columns, list[str]]:
    """In a wide file, a column of means or of remarks would count as one more algorithm."""
    if "algorithm" in columns.roles or table.cells.duplicated(list(columns.roles.values())).any():
        return columns, []
    remarks = [name for name in columns.scores if _holds_remarks(table.cells[name])]
    plain = [name for name in columns.scores if name not in remarks and not re.fullmatch(_SUMMARY, name)]
    if not plain:
        return columns, []
    means = [
        name for name in columns.scores if name not in plain + remarks and _summarises(table, name, plain)
    ]
    kept = Columns(columns.roles, {name: name for name in columns.scores if name not in remarks + means})
    return kept, [f"the text column {name!r}" for name in remarks] + [
        f"the summary column {name!r}" for name in means
    ]


def _holds_remarks(cells: "pd.Series[str]") -> bool:
    """Words only, and none of them a failed attempt at a score."""
    filled = cells[~cells.str.lower().isin(_BLANK)]
    attempts = filled.str.contains(
        r"(?i)^\W*(?:\d|$)|^\W?(?:inf|infinity|n/a|skipped|pending|failed|timeout|error)$"
    )
    return len(filled) > 0 and not attempts.any()


def _summarises(table: Table, header: str, others: list[str]) -> bool:
    """A baseline may well be called `mean`, so the numbers decide."""
    if len(others) < 2:
        return False
    values = pd.concat([table.numbers(other) for other in others], axis=1)
    column = table.numbers(header)
    summaries = (values.mean(axis=1), values.median(axis=1), values.sum(axis=1))
    return any(np.allclose(column, summary, rtol=0.006, equal_nan=True) for summary in summaries)


def _check_size(table: Table, columns: Columns) -> None:
    roles, cells = columns.roles, 1
    for role, limit in LIMITS.items():
        size = table.cells[roles[role]].nunique() if role in roles else len(columns.scores)
        if size > limit:
            raise InputError(f"{table.path}: the file has {size:,} {role}s; the limit is {limit:,}")
        cells *= size
    if cells > MAX_CELLS:
        raise InputError(f"{table.path}: tasks times algorithms is {cells:,}; the limit is {MAX_CELLS:,}")
    if longest := [name for name in columns.scores if len(name) > MAX_NAME]:
        raise InputError(f"{table.path}: the name {longest[0][:30]!r}... has over {MAX_NAME} characters")


def _keys(table: Table, columns: Columns, faults: Faults) -> pd.DataFrame:
    """What tells one row from another."""
    roles = [role for role in ("algorithm", "task", *RUN_IDS) if role in columns.roles]
    keys = pd.DataFrame({role: table.cells[columns.roles[role]] for role in roles})
    for role in roles:
        cells = keys[role]
        if role not in RUN_IDS:
            faults.add(cells[cells == ""] + f"the {role} has no name")
            faults.add(cells[cells.str.len() > MAX_NAME].str[:30] + f"... has over {MAX_NAME} characters")
        elif pd.Series(cells.unique()).str.fullmatch(r"(\d{1,18}([.,]0)?)?").all():
            keys[role] = cells.str.replace(r"[.,]0$", "", regex=True).replace("", "-1").astype("int64")
    repeated = keys[keys.duplicated(keep=False)]
    first = repeated.assign(line=repeated.index).groupby(roles)["line"].transform("first")
    again = repeated[first != repeated.index]
    described = [
        ", ".join(f"{role} {value!r}" for role, value in row.items()) for row in again.to_dict("records")
    ]
    causes = (
        "duplicate of line " + first[again.index].astype(str) + " (" + pd.Series(described, again.index, str)
    )
    faults.add(causes + ")", "Each run needs its own row, told apart by a 'seed' or 'fold' column.")
    return keys


def _scores(table: Table, columns: Columns, faults: Faults) -> pd.DataFrame:
    cells = table.cells[list(columns.scores.values())]
    empty = cells.apply(lambda column: column.str.lower().isin([*_BLANK, "skipped"]))
    percent = (cells.apply(lambda column: column.str.endswith("%")) | empty).all()
    if "algorithm" not in columns.roles:
        percent[:] = percent.all()  # 85% beside 85 could mean either.
    plain = cells.apply(lambda column: column.str.replace("−", "-"))
    for header in percent.index[percent]:
        plain[header] = plain[header].str.rstrip("% \u00a0")
    readable, scores = Table(table.path, plain), {}
    for name, header in columns.scores.items():
        scores[name] = readable.numbers(header) / (100 if percent[header] else 1)
        bad = cells[header][scores[name].isna() & ~empty[header]]
        infinite = bad.str.fullmatch(r"(?i)[-+−]?(inf(inity)?|∞|[\d.]+e\+?\d+)")
        cause = infinite.map({True: "is infinite", False: "is not a number"}).astype(str)
        faults.add(
            bad.str[:40].map(repr).astype(str) + f" in column {header!r} " + cause,
            "A score is one finite number. Leave it blank for a failed run, or write 'skipped' if it does "
            "not apply.",
        )
        if "algorithm" not in columns.roles and len(bad) == len(cells):
            faults.add(bad[:1].str[:0] + f"if column {header!r} names the algorithms, call it 'algorithm'")
    return pd.DataFrame(scores)


def _long_runs(
    table: Table, columns: Columns, runs: pd.DataFrame, skipped: "pd.Series[bool]", faults: Faults
) -> pd.DataFrame:
    extra = {
        role: table.cells[columns.roles[role]] for role in ("message", "family") if role in columns.roles
    }
    status = pd.Series("", index=runs.index)
    if "status" in columns.roles:
        status = table.cells[columns.roles["status"]].str.lower()
        strange = status[~status.isin(["", *STATUSES])].map(repr).astype(str)
        faults.add("unknown status " + strange, f"A status is one of {', '.join(STATUSES)}.")
    if "censored" in columns.roles:
        runs["censored"] = (
            table.cells[columns.roles["censored"]].str.lower().isin(["true", "yes", "1", "1.0"])
        )
    runs = runs.assign(status=status.mask(skipped, "skipped"), **extra)
    return runs.sort_values([role for role in ("task", "algorithm", *RUN_IDS) if role in runs])


def _kinds(runs: pd.DataFrame, metrics: list[str]) -> dict[str, str]:
    """A task is of the first kind whose main metric it has scores for."""
    main = [metric for metric in dict.fromkeys(MAIN_METRICS.values()) if metric in metrics]
    if not main:
        return dict.fromkeys(runs["task"].unique(), UNKNOWN_KIND)
    scored = runs.groupby("task", sort=False)[main].count() > 0
    usual = str(scored.sum().idxmax())
    metric = scored.idxmax(axis=1).astype(str).where(scored.any(axis=1), usual)
    return {str(task): _KIND_OF[name] for task, name in metric.items()}


def _families(runs: pd.DataFrame, path: Path) -> dict[str, str]:
    if "family" not in runs:
        return {}
    named = runs.loc[runs["family"] != "", ["algorithm", "family"]].drop_duplicates()
    if twice := named["algorithm"][named["algorithm"].duplicated()].tolist():
        raise InputError(f"{path}: more than one family is given for {listing(map(repr, twice))}")
    return dict(zip(named["algorithm"], named["family"], strict=True))
