"""Expand `{ grid = [...] }` and `{ tune = [...] }`, at any depth of a table of settings."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from gbmlbench.errors import InputError, SettingError
from gbmlbench.suite.document import Table

MAX_VARIANTS = 1_000

KeyPath = tuple[str | int, ...]


@dataclass(frozen=True)
class Variant:
    """Settings with one value in the place of each list of choices."""

    settings: Table
    choices: dict[str, Any]  #: The value taken, by dotted name, such as "selection.size".

    def label(self, entry: str) -> str:
        """Such as `xcs[population_size=400]`."""
        return f"{entry}[{spell_table(self.choices)}]" if self.choices else entry


def expand(settings: Table, marker: str) -> list[Variant]:
    """Every combination of the choices that `marker` lists, in the order written."""
    variants = list(islice(_combinations(Variant(settings, {}), marker), MAX_VARIANTS + 1))
    if len(variants) > MAX_VARIANTS:
        raise InputError(f"`{marker}` gives more than {MAX_VARIANTS:,} combinations")
    return variants


def _combinations(variant: Variant, marker: str) -> Iterator[Variant]:
    found = _find(variant.settings, marker, ())
    if found is None:
        yield variant
        return
    path, table = found
    name = ".".join(map(str, path))
    for value in _choices(name or marker, table, marker, is_entry=not path):
        settings = _replace(variant.settings, path, value)
        yield from _combinations(Variant(settings, variant.choices | {name: value}), marker)


def _find(value: Any, marker: str, path: KeyPath) -> tuple[KeyPath, Table] | None:
    """The first table that has the marker, and the keys that lead to it."""
    if isinstance(value, dict) and marker in value:
        return path, value
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return next(filter(None, (_find(item, marker, (*path, key)) for key, item in items)), None)


def _choices(name: str, table: Table, marker: str, is_entry: bool) -> list[Any]:
    values = table[marker]
    if is_entry or len(table) > 1 or not isinstance(values, list) or not values:
        raise SettingError(name, f"write a list of choices as setting = {{ {marker} = [first, second] }}")
    seen = set()
    for text in map(spell, values):
        if text in seen:
            raise SettingError(name, f"`{marker}` lists {text} twice")
        seen.add(text)
    return values


def _replace(value: Any, path: KeyPath, new: Any) -> Any:
    if not path:
        return new
    copy = value.copy()
    copy[path[0]] = _replace(value[path[0]], path[1:], new)
    return copy


def spell(value: Any) -> str:
    """A setting's value as it reads in a label."""
    if isinstance(value, dict):
        rest = spell_table({key: item for key, item in value.items() if key != "use"})
        return f"{spell(value.get('use', ''))}({rest})"
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"), default=str)


def spell_table(table: Table) -> str:
    """Such as `population_size=400,beta=0.1`."""
    return ",".join(f"{key}={spell(value)}" for key, value in table.items())
