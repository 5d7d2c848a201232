"""The effect of one setting in a grid of variants."""

import json
from collections.abc import Mapping
from typing import Any

import pandas as pd


def level_name(value: Any) -> str:
    """A setting's value as a suite spells it, without the quotes around a name."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def factor_scores(
    scores: pd.DataFrame, variants: Mapping[str, Mapping[str, Any]], factor: str
) -> pd.DataFrame:
    """Each level's score on each task, averaged over the grid's other settings.

    `variants` gives each algorithm's settings. A combination of the other settings counts only if `scores`
    has it at every level, so that no level gains from the company it keeps.
    """
    rows: dict[str, dict[str, list[str]]] = {}
    for algorithm, settings in variants.items():
        if algorithm in scores and factor in settings:
            # A grid nested in one level, such as `selection.size`, is part of that level.
            others = {
                key: settings[key] for key in sorted(settings) if not f"{key}.".startswith(f"{factor}.")
            }
            rows.setdefault(level_name(others), {}).setdefault(level_name(settings[factor]), []).append(
                algorithm
            )
    levels = list(dict.fromkeys(level for row in rows.values() for level in row))
    complete = [row for row in rows.values() if len(row) == len(levels)]
    members = {level: [name for row in complete for name in row[level]] for level in levels if complete}
    return pd.DataFrame({level: scores[names].mean(axis=1) for level, names in members.items()}, scores.index)
