"""Read a results folder, also while a driver writes to it.

Each query covers one algorithm on one task and is fetched whole, so the driver never waits long.
"""

import json
import sqlite3
import sys
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, MutableSequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gbmlbench.errors import InputError, unknown
from gbmlbench.store.database import StoreError, connect, is_blank
from gbmlbench.store.design import Design
from gbmlbench.store.outcome import Outcome
from gbmlbench.store.results import Results

RunId = tuple[int, int]  #: Seed and fold.

_RUN = ["algorithm", "task", "seed", "fold"]
_ALWAYS = ("accuracy", "n_rules", "fit_seconds")  # scripts rely on these columns, whatever has finished


@dataclass(frozen=True)
class StoredRun:
    """One run with everything that it left behind."""

    algorithm: str
    task: str
    seed: int
    fold: int
    key: str
    outcome: Outcome

    def lines(self) -> list[str] | None:
        """Its rules as IF-THEN lines, or None if the learner has none."""
        if (lines := self.outcome.attached("lines")) is not None:
            return list(json.loads(lines))
        if (rules := self.outcome.attached("rules")) is None:
            return None
        from gbmlbench.rules import RuleSet  # may load Numba, so a task's first run keeps its lines

        return list(RuleSet.from_json(rules).lines())

    def predictions(self) -> pd.DataFrame | None:
        """One row a test row: `row` (its position in the data, if it has one), `truth` and `predicted`."""
        text = self.outcome.attached("predictions")
        return None if text is None else pd.DataFrame(json.loads(text))


def read_design(folder: str | Path) -> Design:
    """The suite that last ran in the folder."""
    with connect(Path(folder)) as connection:
        rows = connection.execute("SELECT design FROM sessions ORDER BY id DESC LIMIT 1").fetchall()
    if not rows:
        raise StoreError(f"{folder}: no suite has run here yet")
    return Design.from_json(rows[0][0])


def read_progress(folder: Path, keys: Iterable[str]) -> Iterator[dict[RunId, list[Any]]]:
    """For each key, the status and the wall-clock seconds of each run's last attempt."""
    if is_blank(folder):
        yield from ({} for _ in keys)
        return
    with connect(folder) as connection:
        yield from (_last_attempts(connection, key, "status, seconds") for key in keys)


def _last_attempts(
    connection: sqlite3.Connection, key: str, columns: str, seeds: tuple[int, int] = (0, sys.maxsize)
) -> dict[RunId, list[Any]]:
    query = f"SELECT seed, fold, {columns} FROM attempts WHERE key = ? AND seed BETWEEN ? AND ? ORDER BY id"
    return {(seed, fold): rest for seed, fold, *rest in connection.execute(query, (key, *seeds)).fetchall()}


def _planned_attempts(
    connection: sqlite3.Connection, key: str, columns: str, runs: list[RunId]
) -> Iterator[tuple[RunId, list[Any]]]:
    """Each run with its last attempt, a thousand at a time to keep memory flat."""
    for start in range(0, len(runs), 1_000):
        some = runs[start : start + 1_000]
        attempts = _last_attempts(connection, key, columns, (some[0][0], some[-1][0]))
        yield from ((run, attempts.get(run, _PENDING)) for run in some)


def read_results(folder: str | Path, *, curves: bool = True) -> Results:
    """The runs of the suite that last ran in the folder. Those not yet done are `pending`."""
    folder = Path(folder)
    design = read_design(folder)
    runs, points, sessions = _Columns(), _Columns(), set()
    traces: dict[str, _Columns] = defaultdict(_Columns)
    columns = f"session, status, message, n_train, n_test, metrics, details, {'curve' if curves else 'NULL'}"
    with connect(folder) as connection:
        for algorithm, keys in design.keys.items():
            for task, key in keys.items():
                for ids, (session, *attempt) in _planned_attempts(
                    connection, key, columns, design.runs_of(task)
                ):
                    run = dict(zip(_RUN, (algorithm, task, *ids), strict=True))
                    sessions.add(session)
                    _add_attempt(run, attempt, runs, points, traces if curves else None)
        environment = _environment(connection, sessions)
    return Results(
        name=design.name,
        runs=runs.frame([*_RUN, "status", "message", "n_train", "n_test"], numeric=_ALWAYS),
        curves=points.frame(_RUN, numeric=["matches"]),
        algorithms=design.algorithms,
        tasks=design.tasks,
        suite=design.suite,
        environment=environment,
        example_rules=partial(_example_rules, folder.resolve(), design),
        traces={name: table.frame(_RUN, numeric=[]) for name, table in traces.items()},
    )


_PENDING = [None, "pending", "", None, None, "{}", "{}", None]


class _Columns:
    """A table built a few rows at a time, whose columns are not known beforehand."""

    def __init__(self) -> None:
        self._columns: dict[str, MutableSequence[Any]] = defaultdict(partial(array, "d"))
        self._columns.update({name: [] for name in _RUN})
        self._rows = 0

    def extend(self, rows: int, columns: dict[str, list[Any]]) -> None:
        for name, values in columns.items():
            if name not in self._columns and any(isinstance(value, str | bool) for value in values):
                self._columns[name] = []  # numbers are packed; anything else needs a list
            self._padded(name).extend(values)
        self._rows += rows

    def _padded(self, name: str) -> MutableSequence[Any]:
        column = self._columns[name]
        if len(column) < self._rows:
            column.extend([np.nan] * (self._rows - len(column)))
        return column

    def frame(self, first: list[str], numeric: Iterable[str]) -> pd.DataFrame:
        names = dict.fromkeys([*first, *sorted(self._columns, key=_column_order), *numeric])
        return pd.DataFrame({name: _as_column(self._padded(name)) for name in names}).astype(
            dict.fromkeys(numeric, float)
        )


def _as_column(values: MutableSequence[Any]) -> Any:
    return np.frombuffer(values) if isinstance(values, array) else values


def _column_order(name: str) -> tuple[int, str]:
    usual = ["accuracy", "balanced_accuracy", "kappa", "train_accuracy", "n_rules", "n_conditions", "matches"]
    return (usual.index(name) if name in usual else len(usual), name)


def _add_attempt(
    run: dict[str, Any],
    attempt: list[Any],
    runs: _Columns,
    points: _Columns,
    traces: dict[str, _Columns] | None,
) -> None:
    status, message, n_train, n_test, metrics, details, curve = attempt
    row = run | {"status": sys.intern(status), "message": message} | json.loads(metrics)
    if n_train is not None:
        row |= {"n_train": n_train, "n_test": n_test}
    details = json.loads(details)
    if tuned := details.get("tuned"):
        row["tuned"] = json.dumps(tuned)
    runs.extend(1, {name: [value] for name, value in row.items()})
    if curve and (columns := json.loads(curve)):
        _add_rows(points, run, columns)
    if traces is not None:
        for name, columns in details.get("traces", {}).items():
            _add_rows(traces[name], run, columns)


def _add_rows(table: _Columns, run: dict[str, Any], columns: dict[str, list[Any]]) -> None:
    length = len(next(iter(columns.values())))
    table.extend(length, {name: [value] * length for name, value in run.items()} | columns)


def _environment(connection: sqlite3.Connection, sessions: set[int | None]) -> dict[str, str]:
    """The versions and hardware behind the results. Where machines differ, every value is listed."""
    hosts = connection.execute("SELECT session, environment FROM hosts").fetchall()
    driver = connection.execute("SELECT environment FROM sessions ORDER BY id DESC LIMIT 1").fetchone()
    values = defaultdict(set)
    for text in {text for session, text in hosts if session in sessions} or driver:
        for name, value in json.loads(text).items():
            values[name].add(value)
    return {name: "; ".join(sorted(seen)) for name, seen in values.items()}


def read_run(
    folder: str | Path, algorithm: str, task: str, seed: int | None = None, fold: int | None = None
) -> StoredRun:
    """The last attempt at one run. Without `seed` or `fold`, the first run that is ok, or else the first."""
    run = _find_run(Path(folder), read_design(folder), algorithm, task, seed, fold)
    if run is None:
        raise InputError(f"{folder}: no such run of {algorithm} on {task} has finished yet")
    return run


def check_run(design: Design, algorithm: str, task: str, seed: int | None, fold: int | None) -> None:
    """Refuse a run that is no part of the suite."""
    if algorithm not in design.algorithms:
        raise InputError(unknown("algorithm", algorithm, design.algorithms))
    if task not in design.tasks:
        raise InputError(unknown("task", task, design.tasks))
    for name, value, valid in (
        ("seed", seed, range(design.suite["seeds"])),
        ("fold", fold, design.folds[task]),
    ):
        if value is not None and value not in valid:
            raise InputError(f"{task} has no {name} {value}; its {name}s go from {valid[0]} to {valid[-1]}")


def _find_run(
    folder: Path, design: Design, algorithm: str, task: str, seed: int | None, fold: int | None
) -> StoredRun | None:
    check_run(design, algorithm, task, seed, fold)
    key = design.keys[algorithm][task]
    with connect(folder) as connection:
        attempts = _last_attempts(connection, key, "id, status")
        wanted = [run for run in design.runs_of(task) if seed in (None, run[0]) and fold in (None, run[1])]
        found = sorted((run for run in wanted if run in attempts), key=lambda run: attempts[run][1] != "ok")
        if not found:
            return None
        return StoredRun(algorithm, task, *found[0], key, _outcome(connection, attempts[found[0]][0]))


def _outcome(connection: sqlite3.Connection, attempt: int) -> Outcome:
    query = "SELECT status, message, n_train, n_test, metrics, curve, details, seconds, host FROM attempts"
    [(*plain, metrics, curve, details, seconds, host)] = connection.execute(
        f"{query} WHERE id = ?", (attempt,)
    )
    files = connection.execute("SELECT name, content FROM attachments WHERE attempt = ?", (attempt,))
    fields: list[Any] = [*plain, *map(json.loads, (metrics, curve, details)), dict(files), seconds, host]
    return Outcome(*fields)


def _example_rules(folder: Path, design: Design, algorithm: str, task: str) -> list[str] | None:
    run = _find_run(folder, design, algorithm, task, None, None)
    return run.lines() if run else None
