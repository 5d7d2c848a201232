"""One score for each family on each task, never chosen by that score."""

from collections import Counter
from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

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
    earlier tasks, in an order that no score affects. The first task then only serves to choose, and has no
    row. `groups` maps variants of one problem to a shared name; none of them is earlier than another.

    Choosing on all the other tasks would tie every choice to every score, and a test across tasks would then
    reject far too often.
    """
    members: dict[str, list[str]] = {}
    for algorithm in scores.columns:
        if algorithm in families:
            members.setdefault(families[algorithm], []).append(algorithm)
    turn = _turns(list(scores.index), groups or {})
    chosen, choosing = {}, False
    for family, candidates in members.items():
        candidates = sorted([algorithm for algorithm in candidates if algorithm in named] or candidates)
        ranks = task_ranks(scores[candidates], lower_is_better=lower_is_better).groupby(turn).sum()
        chosen[family] = (ranks.cumsum() - ranks).idxmin(axis=1).to_numpy()[turn]
        choosing |= len(candidates) > 1
    table = pd.DataFrame(chosen, index=scores.index)
    return table[turn > 0] if choosing else table


def _turns(tasks: list[str], groups: Mapping[str, str]) -> NDArray[np.intp]:
    """Each task's place in the order: problems with fewer variants first, then by name."""
    problems = [(task in groups, groups.get(task, task)) for task in tasks]
    if len(set(problems)) == 1:
        problems = [(False, task) for task in tasks]
    sizes = Counter(problems)
    order = sorted(sizes, key=lambda problem: (sizes[problem], problem[1], problem))
    place = {problem: position for position, problem in enumerate(order)}
    return np.array([place[problem] for problem in problems], dtype=np.intp)


def by_family(table: pd.DataFrame, chosen: pd.DataFrame) -> pd.DataFrame:
    """The cells of `table` that belong to the `chosen` representatives."""
    rows = table.index.get_indexer(chosen.index)
    if (rows < 0).any():
        raise InputError("the representatives were chosen for other tasks than the table has")
    values = table.to_numpy()
    return chosen.apply(lambda names: pd.Series(values[rows, table.columns.get_indexer(names)], chosen.index))
