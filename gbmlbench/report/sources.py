"""Read results folders and CSV files, and merge them unless they conflict."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from gbmlbench.errors import InputError
from gbmlbench.report.gaps import with_absent_cells
from gbmlbench.report.score_file import read_scores
from gbmlbench.report.study import UNKNOWN_KIND, UNNAMED_METRIC, Study, study_of
from gbmlbench.report.wording import listing, visible
from gbmlbench.stats.within import RUN_IDS
from gbmlbench.store import read_results

_CELL = ["algorithm", "task"]


def read_sources(paths: Sequence[Path], metric: str | None) -> Study:
    if not paths:
        raise InputError("name a results folder or a CSV file of scores")
    studies = {
        path: study_of(read_results(path), path) if path.is_dir() else read_scores(path, metric)
        for path in {path.resolve(): path for path in paths}.values()
    }
    study = _merge(studies, metric) if len(studies) > 1 else next(iter(studies.values()))
    _refuse_two_spellings(study, list(studies))
    return study


def _merge(studies: dict[Path, Study], metric: str | None) -> Study:
    studies = _with_common_metric(studies)
    parts = list(studies.values())
    kinds, main_metrics = _kinds(parts)
    compared = list(dict.fromkeys([metric] if metric else main_metrics.values()))
    conflicts = [
        f"{path} has no {main_metrics[kind]} for {task}; choose a metric that all sources have with --metric"
        for path, study in studies.items()
        for kind, task in {kinds[task]: task for task in study.kinds}.items()
        if metric is None and not study.suites and main_metrics[kind] not in study.runs
    ]
    for (first, one), (second, other) in combinations(studies.items(), 2):
        found = [*_design_conflicts(one, other), *_run_conflicts(one.runs, other.runs, compared)]
        conflicts += [f"{first} and {second}: {conflict}" for conflict in found]
    if conflicts:
        raise InputError("\n  ".join(["the sources conflict", *map(visible, conflicts)]))
    parts_by_priority = sorted(parts, key=lambda study: not study.suites)
    return Study(
        name=listing(study.name for study in parts),
        runs=_merged_runs(parts_by_priority),
        kinds=kinds,
        main_metrics=main_metrics,
        notes=[note for study in parts for note in study.notes],
        families={
            label: family for study in parts_by_priority[::-1] for label, family in study.families.items()
        },
        representatives={label for study in parts for label in study.representatives},
        groups={task: group for study in parts_by_priority[::-1] for task, group in study.groups.items()},
        curves=pd.concat([study.curves for study in parts if len(study.curves)] or [pd.DataFrame()]),
        traces={
            name: pd.concat([study.traces[name] for study in parts if name in study.traces]).drop_duplicates()
            for name in {name for study in parts for name in study.traces}
        },
        algorithms={label: info for study in parts for label, info in study.algorithms.items()}
        | {
            label: replace(info, overrides=info.overrides | other.algorithms[label].overrides)
            for study, other in combinations(parts, 2)
            for label, info in study.algorithms.items()
            if label in other.algorithms
        },
        tasks={label: info for study in parts for label, info in study.tasks.items()},
        suites=[suite for study in parts for suite in study.suites],
        example_rules=[source for study in parts for source in study.example_rules],
    )


def _with_common_metric(studies: dict[Path, Study]) -> dict[Path, Study]:
    """A wide file does not name its metric, so it takes the name that the other sources use."""
    names = [study.main_metrics[study.kinds_by_size[0]] for study in studies.values()]
    common = next((name for name in names if name != UNNAMED_METRIC), UNNAMED_METRIC)
    return {
        path: replace(
            study,
            runs=study.runs.rename(columns={UNNAMED_METRIC: common}),
            main_metrics={UNKNOWN_KIND: common},
            notes=[*study.notes, f"The scores in {path.name} are taken to be {common}."],
        )
        if name == UNNAMED_METRIC != common
        else study
        for (path, study), name in zip(studies.items(), names, strict=True)
    }


def _kinds(studies: list[Study]) -> tuple[dict[str, str], dict[str, str]]:
    """Each task's kind and each kind's metric. A results folder knows better than a CSV file."""
    ordered = sorted(studies, key=lambda study: (not study.suites, UNKNOWN_KIND in study.main_metrics))
    usual = ordered[0].kinds_by_size[0]
    kinds: dict[str, str] = {}
    metrics: dict[str, str] = {}
    for study in ordered:
        for task, kind in study.kinds.items():
            own = usual if kind == UNKNOWN_KIND else kind
            metrics.setdefault(kinds.setdefault(task, own), study.main_metrics[kind])
    return kinds, metrics


def _design_conflicts(one: Study, other: Study) -> Iterator[str]:
    shared_tasks = [task for task in one.tasks if task in other.tasks]
    for task in shared_tasks:
        if one.tasks[task] != other.tasks[task]:
            yield f"the task {task} has other data or another protocol"
    for label in (label for label in one.algorithms if label in other.algorithms):
        first, second = one.algorithms[label], other.algorithms[label]
        budgets = {suite.get("budget") for _, suite, _ in one.suites + other.suites}
        overrides_differ = any(
            first.overrides.get(task) != second.overrides.get(task) for task in shared_tasks
        )
        if (
            (first.use, first.settings) != (second.use, second.settings)
            or overrides_differ
            or len(budgets) > 1
        ):
            yield (
                f"the algorithm {label} has other settings or another budget; give one of them another label"
            )


def _run_conflicts(one: pd.DataFrame, other: pd.DataFrame, metrics: list[str]) -> Iterator[str]:
    """A run may be in both only with the same score. Runs that cannot be told apart conflict too."""
    ids = [column for column in RUN_IDS if column in one and column in other]
    comparable = all((column in one) == (column in other) for column in RUN_IDS)
    for metric in (metric for metric in metrics if metric in one and metric in other):
        first, second = (
            runs.loc[~runs["status"].isin(["pending", "skipped"]), [*_CELL, *ids, metric]]
            for runs in (one, other)
        )
        if comparable:
            both = _as_text(first, ids).merge(
                _as_text(second, ids), on=[*_CELL, *ids], suffixes=("", " again")
            )
            both = both[
                ~np.isclose(both[metric], both[f"{metric} again"], rtol=1e-10, atol=0, equal_nan=True)
            ]
        else:
            both = first[_CELL].drop_duplicates().merge(second[_CELL].drop_duplicates())
        cause = (
            f"have different {metric} for the same run"
            if comparable
            else "both have runs, numbered differently"
        )
        for algorithm, tasks in both.groupby("algorithm")["task"].unique().items():
            yield f"{algorithm} on {listing(tasks, most=None)}: they {cause}"
        if _in_other_units(first, second, metric):
            yield f"one has {metric} as a fraction and the other in percent"


def _in_other_units(one: pd.DataFrame, other: pd.DataFrame, metric: str) -> bool:
    small, large = sorted((one[metric], other[metric]), key=lambda scores: scores.max())
    related = "accuracy" in metric or (
        metric == UNNAMED_METRIC and one["task"].isin(other["task"].unique()).any()
    )
    return bool(related and small.max() <= 1 and large.median() > 10 and large.max() <= 100)


def _as_text(runs: pd.DataFrame, ids: list[str]) -> pd.DataFrame:
    return runs.astype(dict.fromkeys(ids, str))


def _merged_runs(studies: list[Study]) -> pd.DataFrame:
    ids = [column for column in RUN_IDS if any(column in study.runs for study in studies)]
    filled = [
        study.runs.assign(**{column: -1 for column in ids if column not in study.runs}) for study in studies
    ]
    runs = pd.concat(filled, ignore_index=True)
    source = pd.Series(np.repeat(range(len(filled)), [len(part) for part in filled]))
    # What one source has not run gives way to what another has.
    idle = runs["status"].isin(["pending", "skipped"])
    run_by = source.mask(idle).groupby([runs["algorithm"], runs["task"]]).transform("min")
    runs = runs[~((runs["status"] == "skipped") & run_by.notna() & (run_by != source))]
    preferred = runs.iloc[np.argsort(idle[runs.index], kind="stable")]
    repeated = _as_text(preferred[[*_CELL, *ids]], ids).duplicated()
    kept = runs.drop(index=repeated.index[repeated])
    return with_absent_cells(kept, "skipped", "not run in any source")


def _refuse_two_spellings(study: Study, paths: list[Path]) -> None:
    """`XCS` on some tasks and `xcs` on the others is one algorithm, which would be penalised as two."""
    scored = study.runs[study.runs["status"].isin(["ok", ""])]
    for role, other in (_CELL, _CELL[::-1]):
        cells = scored[[role, other]].drop_duplicates()
        for _, alike in cells.groupby(cells[role].str.casefold()):
            names = alike[role].unique()
            labels = set(names) <= {*study.algorithms, *study.tasks} and len(paths) == 1
            if len(names) > 1 and not alike[other].duplicated().any() and not labels:
                spellings = listing(map(repr, names))
                raise InputError(
                    f"{listing(map(str, paths))}: the {role}s {spellings} differ only in letter case"
                )
