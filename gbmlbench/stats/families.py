"""One score for each family on each task, never chosen by that score."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from gbmlbench.errors import InputError
from gbmlbench.stats.ranks import task_ranks


def representatives(
    scores: pd.DataFrame,
    families: Mapping[str, str],
    *,
    named: Collection[str] = (),
    groups: Mapping[str, str] | None = None,
    lower_is_better: bool = False,
) -> pd.DataFrame:
    """The algorithm that stands for each family (a column) on each task (a row).

    It is the member `named` beforehand, or else the one with the best mean rank within the family on the
    other tasks; the first in `scores` wins a tie. `groups` maps variants of one problem to a shared name,
    and they are held out together, unless no other task would be left.
    """
    members: dict[str, list[str]] = {}
    for algorithm in scores.columns:
        if algorithm in families:
            members.setdefault(families[algorithm], []).append(algorithm)
    problems = [("group", groups[task]) if groups and task in groups else task for task in scores.index]
    held_out = pd.factorize(pd.Series(problems))[0] if len(set(problems)) > 1 else np.arange(len(scores))
    chosen = {}
    for family, candidates in members.items():
        candidates = [algorithm for algorithm in candidates if algorithm in named] or candidates
        ranks = task_ranks(scores[candidates], lower_is_better=lower_is_better)
        elsewhere = ranks.sum() - ranks.groupby(held_out).transform("sum")
        chosen[family] = elsewhere.idxmin(axis=1)
    return pd.DataFrame(chosen, index=scores.index)


def by_family(table: pd.DataFrame, chosen: pd.DataFrame) -> pd.DataFrame:
    """The cells of `table` that belong to the `chosen` representatives."""
    rows = table.index.get_indexer(chosen.index)
    if (rows < 0).any():
        raise InputError("the representatives were chosen for other tasks than the table has")
    values = table.to_numpy()
    return chosen.apply(lambda names: pd.Series(values[rows, table.columns.get_indexer(names)], chosen.index))
