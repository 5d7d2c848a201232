"""Write a suite given as Python values as TOML, so that it is checked and stored like any other."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from pathlib import Path
from typing import Any

import tomli_w

from gbmlbench.errors import InputError
from gbmlbench.suite.document import Table, within

Entries = Mapping[str, Mapping[str, Any]] | Sequence[str]


def as_text(algorithms: Entries, tasks: Entries, keys: Mapping[str, Any]) -> tuple[str, dict[str, Table]]:
    """The TOML, and by task the rows and folds that stay in memory."""
    written, in_memory = _set_data_aside(_tables(tasks))
    given = {key: value for key, value in keys.items() if value is not None}
    return tomli_w.dumps(_as_toml(given | {"algorithms": _tables(algorithms), "tasks": written})), in_memory


def _tables(entries: Entries) -> Mapping[str, Any]:
    if isinstance(entries, Mapping):
        return entries
    return {name: {} for name in ([entries] if isinstance(entries, str) else entries)}


def _set_data_aside(tasks: Mapping[str, Any]) -> tuple[Table, dict[str, Table]]:
    """The tasks with a note in the place of rows and folds held in memory, and those values by task."""
    written, in_memory = dict(tasks), {}
    for label, table in tasks.items():
        if isinstance(table, Mapping):
            in_memory[label] = {
                key: value
                for key, value in table.items()
                if key in ("data", "test", "folds") and not isinstance(value, str | Path | Integral | Mapping)
            }
            notes = {
                key: f"<{type(value).__name__} given in Python>" for key, value in in_memory[label].items()
            }
            written[label] = {**table, **notes}
    return written, in_memory


def _as_toml(value: Any) -> Any:
    if isinstance(value, Mapping):
        table = {}
        for key, item in value.items():
            with within(str(key)):
                table[str(key)] = _as_toml(item)
        return table
    if hasattr(value, "dtype") and hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, list | tuple | range):
        return [_as_toml(item) for item in value]
    if isinstance(value, type):
        return f"{value.__module__}:{value.__qualname__}"
    if isinstance(value, Path):
        return str(value)
    if isinstance(value, str | int | float):
        return value
    raise InputError(
        f"a suite holds only what TOML can, not {type(value).__name__}; leave a setting out to get its "
        'default, and give an estimator as {"use": Class, "setting": value}'
    )
