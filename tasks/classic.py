"""Classic data sets that follow from their definitions, so that they need no file."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gbmlbench.data import Attributes, Cases, Concept, Dataset, dataset_from
from gbmlbench.registry import tasks

_SQUARES = [
    f"{row}-{column}" for row in ("top", "middle", "bottom") for column in ("left", "middle", "right")
]
_LINES = (0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)


@tasks.register("monk")
@dataclass(frozen=True)
class Monk(Concept):
    """MONK's problems (Thrun et al., 1991): all 432 cases, without noise."""

    problem: Literal[1, 2, 3] = 1
    group = "monk"
    usual_sizes = (1, 2, 3)

    def attributes(self) -> Attributes:
        return {f"a{number}": tuple("1234"[:size]) for number, size in enumerate((3, 3, 2, 3, 4, 2), 1)}

    def classify(self, cases: Cases) -> NDArray[Any]:
        values = cases + 1
        a1, a2, _, a4, a5, _ = values.T
        concepts = {
            1: (a1 == a2) | (a5 == 1),
            2: (values == 1).sum(axis=1) == 2,
            3: ((a5 == 3) & (a4 == 1)) | ((a5 != 4) & (a2 != 3)),
        }
        return np.asarray(concepts[self.problem])


@tasks.register("tic-tac-toe")
def tic_tac_toe() -> Dataset:
    """Tic-tac-toe endgames (Aha, 1991): whether x, who starts, has won on each of the 958 final boards."""
    playing, finished = {"b" * 9}, set()
    for player in "xoxoxoxox":
        boards = {
            board[:at] + player + board[at + 1 :] for board in playing for at in range(9) if board[at] == "b"
        }
        finished |= {board for board in boards if _has_won(board, player) or "b" not in board}
        playing = boards - finished
    rows = [[*board, "positive" if _has_won(board, "x") else "negative"] for board in sorted(finished)]
    return replace(dataset_from(pd.DataFrame(rows, columns=[*_SQUARES, "class"])), exhaustive=True)


def _has_won(board: str, player: str) -> bool:
    return any(board[a] == board[b] == board[c] == player for a, b, c in _LINES)


@tasks.register("balance-scale")
def balance_scale() -> Dataset:
    """Balance scale (Siegler, 1976): the side with the larger weight times distance goes down."""
    names = ["left-weight", "left-distance", "right-weight", "right-distance"]
    cases = np.array(list(product(range(1, 6), repeat=4)))
    tilt = np.sign(cases[:, 0] * cases[:, 1] - cases[:, 2] * cases[:, 3])
    labels = np.array(["right", "balanced", "left"])[tilt + 1]
    return replace(dataset_from((pd.DataFrame(cases, columns=names), labels)), exhaustive=True)
