"""What a folder holds so far, also while a driver writes to it.

Each query covers one algorithm on one task and is fetched whole, so the driver never waits long.
"""

import sqlite3
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from gbmlbench.store.database import StoreError, connect, is_blank
from gbmlbench.store.design import Design, RunId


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
        yield from (last_attempts(connection, key, "status, seconds") for key in keys)


def last_attempts(
    connection: sqlite3.Connection, key: str, columns: str, seeds: tuple[int, int] = (0, sys.maxsize)
) -> dict[RunId, list[Any]]:
    """Some columns of each run's last attempt, between two seeds."""
    query = f"SELECT seed, fold, {columns} FROM attempts WHERE key = ? AND seed BETWEEN ? AND ? ORDER BY id"
    return {(seed, fold): rest for seed, fold, *rest in connection.execute(query, (key, *seeds)).fetchall()}
