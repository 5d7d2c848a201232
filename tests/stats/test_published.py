"""Every value in the published tables' `*_expected.csv` files."""

from decimal import Decimal
from functools import cache

import pandas as pd
import pytest

from gbmlbench import stats
from gbmlbench.stats.pairwise import pairwise

OMNIBUS = {
    "friedman_plain": lambda scores: stats.friedman(scores, tie_correction=False),
    "friedman_tie_corrected": stats.friedman,
    "iman_davenport_plain": lambda scores: stats.iman_davenport(scores, tie_correction=False),
    "iman_davenport_tie_corrected": stats.iman_davenport,
    "aligned_ranks": stats.aligned_ranks,
    "quade_plain": lambda scores: stats.quade(scores, tie_correction=False),
    "quade_tie_corrected": stats.quade,
}
WILCOXON = {
    "dropzeros_normal": {"distribution": "normal"},
    "dropzeros_normal_continuity": {"distribution": "normal-continuity"},
    "splitzeros_normal": {"zeros": "split", "distribution": "normal"},
}
BAYES = {"first_better": "a_better", "rope": "equivalent", "second_better": "b_better"}


def across_tasks(scores, lower_is_better):
    """Our value for every (quantity, subject) that the tables can ask for."""
    n, k = scores.shape
    values = {}

    def record(quantity, pairs, column):
        for a, b, value in zip(pairs["a"], pairs["b"], column, strict=True):
            values[quantity, f"{a} vs {b}"] = value

    def post_hoc(**plan):
        return pairwise(scores, stats.Plan(**plan), lower_is_better=lower_is_better)

    default = stats.compare(scores, lower_is_better=lower_is_better)
    values |= {("mean_rank", name): rank for name, rank in default.mean_ranks.items()}
    for name, test in OMNIBUS.items():
        values[f"{name}_stat", ""], values[f"{name}_p", ""] = test(scores).statistic, test(scores).p
    for test in ("nemenyi", "bonferroni-dunn"):
        for alpha in (0.05, 0.1):
            name = test.replace("-", "_")
            values[f"{name}_q_{alpha:.2f}", ""] = stats.critical_value(test, k, alpha)
            values[f"{name}_cd_{alpha:.2f}", ""] = stats.critical_difference(test, k, n, alpha)

    pairs = post_hoc(post_hoc="nemenyi")
    record("allpairs_raw_p", pairs, pairs["p"])
    record("allpairs_nemenyi_range_p", pairs, pairs["p_adjusted"])
    for adjust in ("bonferroni", "holm", "shaffer", "bergmann-hommel"):
        pairs = post_hoc(post_hoc="mean-ranks", adjust=adjust)
        record(f"allpairs_{adjust.split('-')[0]}_p", pairs, pairs["p_adjusted"])
    pairs = post_hoc(post_hoc="bonferroni-dunn", control=scores.columns[0])
    record("control_z", pairs, pairs["statistic"].abs())
    record("control_raw_p", pairs, pairs["p"])
    record("control_bonferroni_p", pairs, pairs["p_adjusted"])
    for adjust in ("holm", "hochberg", "hommel", "finner", "li"):
        pairs = post_hoc(post_hoc="mean-ranks", adjust=adjust, control=scores.columns[0])
        record(f"control_{adjust}_p", pairs, pairs["p_adjusted"])

    pairs = default.pairs
    record("wilcoxon_dropzeros_exact_p", pairs, pairs["p"])
    record("wilcoxon_dropzeros_exact_holm_p", pairs, pairs["p_adjusted"])
    record("win_tie_loss", pairs, [f"{row.wins}/{row.ties}/{row.losses}" for row in pairs.itertuples()])
    for name, variant in WILCOXON.items():
        p = [stats.wilcoxon(scores[row.a], scores[row.b], **variant).p for row in pairs.itertuples()]
        record(f"wilcoxon_{name}_p", pairs, p)
        record(f"wilcoxon_{name}_holm_p", pairs, stats.adjust(p))
    return values


@cache
def computed(folder, name):
    def read(stem):
        return pd.read_csv(folder / f"{stem}.csv", index_col=0)

    if name == "demsar2006_ranks":
        auc = read("demsar2006")  # Demšar's signed-rank example is on the scores.
        sums = stats.wilcoxon(auc["C4.5+m"], auc["C4.5"], zeros="split")
        return across_tasks(read(name), True) | {
            ("wilcoxon_splitzeros_R+", "C4.5+m vs C4.5"): sums.positive,
            ("wilcoxon_splitzeros_R-", "C4.5+m vs C4.5"): sums.negative,
        }
    if name != "benavoli2017":
        return across_tasks(read(name), False)
    means = read("benavoli2017_means")
    values = across_tasks(means, False)
    for row in stats.bayesian_signed_rank(means, 0.01).to_dict("records"):
        values |= {(f"bayes_signed_rank_{k}", f"{row['a']} vs {row['b']}"): row[v] for k, v in BAYES.items()}
    for task, runs in read("benavoli2017_folds").groupby("task"):
        (row,) = stats.within_task(runs, "accuracy", rope=0.01).to_dict("records")
        subject = f"{task}: {row['a']} vs {row['b']}"
        values |= {(f"bayes_correlated_t_{k}", subject): row[v] for k, v in BAYES.items()}
        values["corrected_t_p", subject] = row["p"]
        values["corrected_t_abs_stat", subject] = abs(row["statistic"])
        values["a12_second_over_first", subject] = 1 - row["a12"]
    return values


def expectation(row):
    if row.quantity == "win_tie_loss":
        return row.value
    if row.source.startswith("[computed"):
        return pytest.approx(float(row.value), rel=1e-5, abs=1e-9)
    if row.quantity.startswith("bayes"):
        return pytest.approx(float(row.value), abs=0.01 if "signed_rank" in row.quantity else 0.0005)
    if "_R" in row.quantity:
        return float(row.value)
    return pytest.approx(float(row.value), rel=0, abs=2 * 10.0 ** Decimal(row.value).as_tuple().exponent)


def test_every_expected_value_is_reproduced(external):
    folder = external / "reference" / "stats"
    files = sorted(folder.glob("*_expected.csv"))
    assert len(files) >= 5
    wrong = []
    for path in files:
        values = computed(folder, path.stem.removesuffix("_expected"))
        for row in pd.read_csv(path, dtype=str, keep_default_na=False).itertuples():
            ours = values.get((row.quantity, row.subject))
            if ours != expectation(row):
                wrong.append(f"{path.name}: {row.quantity} {row.subject}: {ours}, not {row.value}")
    assert not wrong, "\n".join(wrong)
