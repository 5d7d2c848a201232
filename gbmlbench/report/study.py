"""The runs that a report is about, whatever they were read from."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from gbmlbench.data.task import TaskInfo
from gbmlbench.stats.metrics import MAIN_METRICS
from gbmlbench.store import AlgorithmInfo, Results

UNKNOWN_KIND = ""  #: Of a task known only from a CSV file whose metric belongs to no kind.
UNNAMED_METRIC = "score"  #: What a wide CSV file holds, unless the user or another source names it.


@dataclass(frozen=True)
class Study:
    """One source, or several merged. A CSV file fills only the first few fields."""

    name: str
    #: algorithm, task, status, message, the metrics, and whichever of repeat, seed and fold are known.
    runs: pd.DataFrame
    kinds: dict[str, str]  #: By task.
    main_metrics: dict[str, str]  #: By kind.
    notes: list[str] = field(default_factory=list)  #: What the reader had to decide.
    families: dict[str, str] = field(default_factory=dict)  #: By algorithm.
    representatives: set[str] = field(default_factory=set)  #: Named beforehand to stand for their family.
    groups: dict[str, str] = field(default_factory=dict)  #: By task: the problem that it is a variant of.
    curves: pd.DataFrame = field(default_factory=pd.DataFrame)
    traces: dict[str, pd.DataFrame] = field(default_factory=dict)
    algorithms: dict[str, AlgorithmInfo] = field(default_factory=dict)
    tasks: dict[str, TaskInfo] = field(default_factory=dict)
    #: Each suite's name, keys and environment.
    suites: list[tuple[str, dict[str, Any], dict[str, str]]] = field(default_factory=list)
    example_rules: list[Callable[[str, str], list[str] | None]] = field(default_factory=list)

    @property
    def kinds_by_size(self) -> list[str]:
        """The kind with most tasks first."""
        return [kind for kind, _ in Counter(self.kinds.values()).most_common()]


def study_of(results: Results, folder: Path) -> Study:
    kinds = {task: info.kind for task, info in results.tasks.items()}
    return Study(
        name=results.name or folder.name,
        runs=results.runs,
        kinds=kinds,
        main_metrics={kind: MAIN_METRICS[kind] for kind in kinds.values()},
        families={label: info.family for label, info in results.algorithms.items()},
        representatives={label for label, info in results.algorithms.items() if info.representative},
        groups={task: info.group for task, info in results.tasks.items() if info.group},
        curves=results.curves,
        traces=results.traces,
        algorithms=results.algorithms,
        tasks=results.tasks,
        suites=[(results.name, results.suite, results.environment)],
        example_rules=[_rules_if_known(results)],
    )


def _rules_if_known(results: Results) -> Callable[[str, str], list[str] | None]:
    def rules(algorithm: str, task: str) -> list[str] | None:
        known = algorithm in results.algorithms and task in results.tasks
        return results.example_rules(algorithm, task) if known else None

    return rules
