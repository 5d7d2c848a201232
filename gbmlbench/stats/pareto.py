"""Quality against cost."""

import numpy as np
import pandas as pd

from gbmlbench.stats.ranks import best_first, oriented


def pareto_front(
    points: pd.DataFrame, quality: str, cost: str, *, lower_is_better: bool = False
) -> "pd.Series[bool]":
    """For each row, whether no other is as good in both columns and better in one. A lower cost is better."""
    gains = np.hstack([oriented(points[[quality]], lower_is_better), oriented(points[[cost]], True)])
    ranks = best_first(gains.T).T
    no_worse, better = (ranks[:, None] <= ranks).all(axis=2), (ranks[:, None] < ranks).any(axis=2)
    return pd.Series(~(no_worse & better).any(axis=0), index=points.index)
