"""A whole suite, with its plugins imported, its data read and every setting checked."""

import re
from pathlib import Path
from typing import Any, Self

from gbmlbench import data, plugins
from gbmlbench.data.related import TaskGroups, in_group
from gbmlbench.data.task import Task
from gbmlbench.errors import InputError, unknown
from gbmlbench.report_keys import ReportKeys
from gbmlbench.suite import document
from gbmlbench.suite.document import MAX_RUNS, Table, check_tables, within
from gbmlbench.suite.entry import Entry, entry_of, override
from gbmlbench.suite.from_python import Entries, as_text
from gbmlbench.suite.main_metric import main_metrics
from gbmlbench.suite.variants import expand


class Suite:
    """Which algorithms meet which tasks. The arguments are the keys of a suite file.

    `algorithms` and `tasks` map labels to settings, or are lists of names. Paths are relative to `base`.
    A task may have `data`, such as a DataFrame, in the place of `path`.
    """

    def __init__(
        self,
        algorithms: Entries,
        tasks: Entries,
        *,
        name: str = "suite",
        base: str | Path = ".",
        **keys: Any,
    ) -> None:
        text, in_memory = as_text(algorithms, tasks, keys)
        self._read(text, name, Path(base), in_memory)

    @classmethod
    def load(cls, suite: str | Path) -> Self:
        """Read a built-in suite by name, or a TOML file."""
        path = document.locate(suite)
        text = document.read_text(path)
        try:
            return cls.from_text(text, name=path.stem, base=path.parent)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    @classmethod
    def from_text(cls, text: str, *, name: str = "suite", base: str | Path = ".") -> Self:
        """Read TOML whose paths are relative to `base`."""
        suite = cls.__new__(cls)
        suite._read(text, name, Path(base), {})
        return suite

    @property
    def n_runs(self) -> int:
        """Algorithms times tasks times seeds times folds."""
        return len(self.algorithms) * self.keys.seeds * sum(len(task.folds) for task in self.tasks.values())

    def __repr__(self) -> str:
        return f"<Suite {self.name!r}: {len(self.algorithms)} algorithms, {len(self.tasks)} tasks>"

    def _read(self, text: str, name: str, base: Path, in_memory: dict[str, Table]) -> None:
        self.name, self.text, self.base = name, text, base
        self.keys = document.parse(text)
        self.plugins: dict[Path, bytes] = {}  #: Each file as it was when imported.
        self.algorithms: dict[str, Entry] = {}
        self.tasks: dict[str, Task] = {}
        self._tasks_of: dict[str, list[str]] = {}  # a glob or a grid gives an entry several tasks
        self._groups = TaskGroups()
        with within("plugins"):
            for file in self.keys.plugins:
                self._add_plugin(base / Path(file).expanduser())
        for label, table in self.keys.algorithms.items():
            with within("algorithms", label):
                for variant in expand(table, "grid"):
                    _add(self.algorithms, variant.label(label), entry_of(label, variant, base))
        with within("representatives"):
            self._check_representatives()
        for label, table in self.keys.tasks.items():
            with within("tasks", label):
                self._add_tasks(label, table | in_memory.get(label, {}))
        self._join_named_groups()
        # An override that names one task beats one that names its whole entry.
        for label in sorted(self.keys.overrides, key=lambda label: label in self.tasks):
            with within("overrides", label):
                self._add_overrides(label, self.keys.overrides[label])
        with within("report"):
            ReportKeys.of(self.keys.report).check(self.algorithms, self.tasks)
        with within("metric"):
            kinds = {task.info.kind for task in self.tasks.values()}
            #: By kind of task, where the key `metric` applies.
            self.main_metrics = main_metrics(self.keys.metric, kinds, self.algorithms)

    def _add_plugin(self, path: Path) -> None:
        if any(other.stem == path.stem and other != path.resolve() for other in self.plugins):
            raise InputError(f"two files are called {path.name}; rename one")
        plugins.load_plugin(path)
        self.plugins[path.parent.resolve() / path.name] = plugins.sources[path.stem]

    def _check_representatives(self) -> None:
        by_family: dict[str, str] = {}
        for label in self.keys.representatives:
            if label not in self.algorithms:
                raise InputError(unknown("algorithm", label, self.algorithms))
            family = self.algorithms[label].family
            if by_family.setdefault(family, label) != label:
                raise InputError(f"{by_family[family]!r} and {label!r} are both {family}; name one")

    def _add_tasks(self, entry: str, table: Table) -> None:
        for variant in expand(table, "grid"):
            for label, task in data.load_tasks(
                entry, variant.settings, self.base, self.keys.folds, self._groups
            ).items():
                _add(self.tasks, variant.label(label), task)
                self._tasks_of.setdefault(entry, []).append(variant.label(label))
            if self.n_runs > MAX_RUNS:
                raise InputError(
                    f"the suite has more than {MAX_RUNS:,} runs; split it, and merge the reports"
                )

    def _join_named_groups(self) -> None:
        """`task_group = "wine"` means the group of `wine`, whose own name ends in a hash of its labels."""
        named = {
            self.tasks[label].info.group
            for entry, table in self.keys.tasks.items()
            if "task_group" in table
            for label in self._tasks_of[entry]
        }
        for label, task in self.tasks.items():
            if (group := re.sub(r" \([0-9a-f]{6}\)$", "", task.info.group or "")) in named:
                self.tasks[label] = in_group(task, group)

    def _add_overrides(self, task_label: str, tables: Table) -> None:
        tasks = [task_label] if task_label in self.tasks else self._tasks_of.get(task_label)
        if tasks is None:
            raise InputError(unknown("task", task_label, {*self.tasks, *self._tasks_of}))
        check_tables(tables)
        for label in sorted(tables, key=lambda label: label in self.algorithms):
            with within(label):
                for entry in self._entries_called(label):
                    for task in tasks:
                        override(entry, task, tables[label], self.base)

    def _entries_called(self, label: str) -> list[Entry]:
        entries = [entry for own, entry in self.algorithms.items() if label in (own, entry.written_as)]
        if not entries:
            raise InputError(unknown("algorithm", label, {*self.algorithms, *self.keys.algorithms}))
        return entries


def _add(entries: dict[str, Any], label: str, entry: Any) -> None:
    if label in entries:
        raise InputError(f"the label {label!r} is used twice")
    entries[label] = entry
