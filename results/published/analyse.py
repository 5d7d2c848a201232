"""From the study's scores, write its reports to a folder, and print the tables and tests of the findings.

python results/published/analyse.py results/study
"""

import sys
from functools import cache
from pathlib import Path

import pandas as pd

from gbmlbench import Suite, stats, write_report

HERE = Path(__file__).parent
METRICS = {"standard": "accuracy", "imbalanced": "auc", "regression": "rmse"}
#: A task whose name starts so chose defaults, or was cut from a set that did.
CHOSE_DEFAULTS = (
    *("abalone", "bupa", "cleveland", "digits", "german", "glass", "haberman", "iris", "libras", "pima"),
    *("saheart", "satimage", "splice", "tae", "vehicle", "wine "),
    *("sine", "four-sines", "diagonal-sine", "crossed-ridge", "peak", "friedman"),
)
FAMILIES = ["michigan", "pittsburgh", "irl", "gccl"]
NAMES = {"ripper": "RIPPER", "c45": "C4.5", "forest": "Forest", "accuracy": "Accuracy", "auc": "AUC"}
#: Those in the README's figure, and in the table by kind of data.
SHOWN = ["xcs", "ucs", "exstracs", "gassist", "mplcs", "biohel", "sia", "regal", "boosted-rules"]
OURS = ["boosted-rules", "boosted-unlimited"]


@cache
def all_runs(suite: str) -> pd.DataFrame:
    return pd.read_csv(HERE / f"{suite}.csv.gz")


def runs_of(suite: str, *, chose_defaults: bool = False) -> pd.DataFrame:
    runs = all_runs(suite)
    return runs[(runs["task"] + " ").str.startswith(CHOSE_DEFAULTS) == chose_defaults]


def by_problem(runs: pd.DataFrame, metric: str) -> pd.DataFrame:
    """A problem a row and a learner a column. Related tasks are averaged."""
    means = runs.pivot_table(metric, "task", "algorithm", sort=False)
    return stats.by_problem(means, dict(runs[["task", "task_group"]].dropna().to_numpy()))


def genetic(runs: pd.DataFrame) -> list[str]:
    return list(runs.loc[runs["family"].isin([*FAMILIES, "hybrid"]), "algorithm"].unique())


def against(scores: pd.DataFrame, learners: list[str], control: str) -> pd.DataFrame:
    """Each learner's test against the control."""
    comparison = stats.compare(scores[[control, *learners]], stats.Plan(control=control))
    return comparison.both_ways().xs(control, level="b")


def leaders() -> list[str]:
    """The published learner of each family with the best mean rank on the sets that chose defaults."""
    runs = runs_of("standard", chose_defaults=True)
    ranks = stats.compare(by_problem(runs, "accuracy")).mean_ranks.drop(OURS)
    return list(ranks.groupby(runs.groupby("algorithm")["family"].first()).idxmin()[FAMILIES])


def signed(points: float) -> str:
    return f"{points:+z.1f}".replace("-", "−")


def main_table(suite: str, controls: list[str]) -> pd.DataFrame:
    """By mean rank. A cell under a control has the mean lead in points, and `*` if that is significant."""
    runs, metric = runs_of(suite), METRICS[suite]
    scores = by_problem(runs, metric)
    ranks = stats.compare(scores, lower_is_better=metric == "rmse").mean_ranks
    table = pd.DataFrame({"Rank": ranks.map("{:.1f}".format)})
    if metric != "rmse":
        table[NAMES[metric]] = scores.mean().map("{:.3f}".format)
    for control in controls:
        tests = against(scores, genetic(runs), control)
        marks = tests["significant"].map({True: "\\*", False: ""})
        table[f"Lead over {NAMES[control]}"] = (100 * tests["mean_advantage"]).map(signed) + marks
    table["Rules"] = by_problem(runs, "n_rules").mean().map("{:,.0f}".format)
    table["Seconds"] = by_problem(runs, "fit_seconds").mean().map("{:.2f}".format)
    return table.fillna("").rename(index="`{}`".format)


def by_kind_of_data() -> pd.DataFrame:
    """Each learner's mean lead in points over the better of RIPPER and C4.5 on that kind."""
    runs, tasks = runs_of("standard"), Suite.load("standard").tasks
    divisions = {
        ("Two classes", "More classes"): lambda info: len(info.classes) == 2,
        ("Under 1,000 rows", "More rows"): lambda info: info.rows < 1000,
        ("Only numeric inputs", "Some nominal inputs"): lambda info: not info.nominal,
        ("No class has 80%", "One class has 80%"): lambda info: max(info.classes.values()) < 0.8 * info.rows,
    }
    rows = {}
    for names, holds in divisions.items():
        is_first = runs["task"].map({name: holds(task.info) for name, task in tasks.items()})
        for name, some in zip(names, (runs[is_first], runs[~is_first]), strict=True):
            scores = 100 * by_problem(some, "accuracy")
            rows[f"{name} ({len(scores)})"] = scores.mean() - scores[["ripper", "c45"]].mean().max()
    return pd.DataFrame(rows).T[SHOWN].map(signed).rename(columns="`{}`".format)


def shares_of_the_trees_gain() -> pd.DataFrame:
    """A learner's lead over the majority class as a share of the tree's, where that is 5 points or more."""
    scores = all_runs("standard").pivot_table("accuracy", "task", "algorithm")
    gains = scores.sub(scores["majority"], axis=0).query("tree >= 0.05")
    shares = gains.div(gains["tree"], axis=0)[SHOWN].rename(columns="`{}`".format)
    rows = {f"Median over {len(shares)} sets": shares.median(), "Least": shares.min()}
    table = pd.DataFrame(rows).map(lambda share: f"{share:.2f}".replace("-", "−"))
    return table.assign(**{"Its set": shares.idxmin().map("`{}`".format)}).T


def markdown(table: pd.DataFrame) -> str:
    rows = [["", *table.columns], ["---", *["--:"] * table.shape[1]], *table.reset_index().to_numpy()]
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows)


def tables() -> list[str]:
    """As the manual has them."""
    standard, imbalanced = (
        main_table("standard", ["ripper", "c45", "forest"]),
        main_table("imbalanced", ["ripper", "c45"]),
    )
    frames = standard, by_kind_of_data(), imbalanced, main_table("regression", []), shares_of_the_trees_gain()
    return [markdown(frame) for frame in frames]


def main(out: Path) -> None:
    print(*tables(), f"Leaders: {', '.join(leaders())}", sep="\n\n")
    runs, columns = runs_of("standard"), ["wins", "ties", "losses", "p_adjusted"]
    scores = by_problem(runs, "accuracy")
    for control in ("ripper", "c45", "forest"):
        print(f"\nAgainst {control}", against(scores, genetic(runs), control)[columns], sep="\n")
    representatives = list(runs.loc[runs["representative"], "algorithm"].unique())
    print(stats.compare(scores[representatives]).pairs[["a", "b", *columns]])
    for suite, metric in METRICS.items():
        tasks = list(runs_of(suite)["task"].unique())
        write_report([HERE / f"{suite}.csv.gz"], out / suite, metric=metric, tasks=tasks)
    shown, tasks = [*SHOWN, "boosted-unlimited", "ripper", "c45"], list(runs["task"].unique())
    names = {"boosted-unlimited": "Boosted rules, no cap"}
    write_report([HERE / "standard.csv.gz"], out / "readme", algorithms=shown, tasks=tasks, names=names)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
