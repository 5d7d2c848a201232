"""Print the figures of docs/findings.md that are not in the two reports."""

import json
import tempfile
from pathlib import Path

import pandas as pd

import gbmlbench

KINDS = {
    "measurements": "iris wine breast-cancer digits",
    "many-valued": "balance-scale tic-tac-toe monk1 monk2 monk3",
    "Boolean": "mux11 mux20 hidden-parity10 carry8 majority7 count-ones11 position8",
    "regions": "real-mux6 checkerboard checkerboard-3d",
    "noise": "noisy-carry10 led7 led24 waveform21 waveform40",
}


def means(runs: pd.DataFrame, metric: str) -> pd.DataFrame:
    return runs.pivot_table(index="task", columns="algorithm", values=metric, sort=False)


def differences(scores: pd.DataFrame) -> list[str]:
    """The significant pairs under the default tests, the better first."""
    with tempfile.TemporaryDirectory() as folder:
        scores.rename_axis("task").to_csv(Path(folder, "scores.csv"))
        gbmlbench.write_report([Path(folder, "scores.csv")], Path(folder, "report"))
        pairs = json.loads(Path(folder, "report/summary.json").read_text())["pairs"]
    ranks = scores.rank(axis=1, ascending=False).mean()
    return [
        " > ".join(sorted((pair["a"], pair["b"]), key=ranks.get)) for pair in pairs if pair["significant"]
    ]


standard, real = (pd.read_csv(Path(__file__).parent / name / "runs.csv.gz") for name in ("standard", "real"))
scores = means(standard, "accuracy")
print("Accuracy by kind of task")
print(pd.DataFrame({kind: 100 * scores.loc[tasks.split()].mean() for kind, tasks in KINDS.items()}).round(1))

print("Median rules over tasks")
print(
    pd.DataFrame(
        {"standard": means(standard, "n_rules").median(), "real": means(real, "n_rules").median()}
    ).round()
)

problems = scores.groupby(standard.groupby("task")["task_group"].first()).mean()
print(
    f"With the variants of each problem averaged, on {len(problems)} problems:",
    *differences(problems),
    sep="\n  ",
)
