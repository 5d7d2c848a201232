"""A whole suite, with its plugins imported, its data read and every setting checked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from pathlib import Path
from typing import Any, Self

from gbmlbench import data, plugins
from gbmlbench.data.task import Task
from gbmlbench.errors import InputError, SettingError, unknown
from gbmlbench.suite import document
from gbmlbench.suite.document import MAX_RUNS, Table, check_tables, within
from gbmlbench.suite.recipe import Recipe, class_at, is_rule_learner, make_recipe
from gbmlbench.suite.variants import Variant, expand


@dataclass
class Entry:
    """One labelled algorithm: an entry of `[algorithms]`, or one variant of its grid."""

    written_as: str  #: The label in the file.
    use: str
    settings: Table
    factors: dict[str, Any]  #: This variant's value of each `grid` setting.
    recipe: Recipe
    family: str
    citation: str
    overrides: dict[str, Table] = field(default_factory=dict)  #: By task.
    overridden: dict[str, Recipe] = field(default_factory=dict)  #: By task.

    def recipe_for(self, task: str) -> Recipe:
        """The recipe on one task, with its overrides."""
        return self.overridden.get(task, self.recipe)


class Suite:
    """Which algorithms meet which tasks. The arguments are the keys of a suite file.

    `algorithms` and `tasks` map labels to settings, or are lists of names. Paths are relative to `base`.
    A task may have `data`, such as a DataFrame, in the place of `path`.
    """

    def __init__(
        self,
        algorithms: Mapping[str, Mapping[str, Any]] | Sequence[str],
        tasks: Mapping[str, Mapping[str, Any]] | Sequence[str],
        *,
        name: str = "suite",
        base: str | Path = ".",
        **keys: Any,
    ) -> None:
        written, in_memory = _set_data_aside(_tables(tasks))
        text = document.write(keys | {"algorithms": _tables(algorithms), "tasks": written})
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
        with within("plugins"):
            for file in self.keys.plugins:
                self._add_plugin(base / Path(file).expanduser())
        for label, table in self.keys.algorithms.items():
            with within("algorithms", label):
                for variant in expand(table, "grid"):
                    _add(self.algorithms, variant.label(label), _entry(label, variant))
        with within("representatives"):
            self._check_representatives()
        for label, table in self.keys.tasks.items():
            with within("tasks", label):
                self._add_tasks(label, table | in_memory.get(label, {}))
        # An override that names one task beats one that names its whole entry.
        for label in sorted(self.keys.overrides, key=lambda label: label in self.tasks):
            with within("overrides", label):
                self._add_overrides(label, self.keys.overrides[label])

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
            for label, task in data.load_tasks(entry, variant.settings, self.base, self.keys.folds).items():
                _add(self.tasks, variant.label(label), task)
                self._tasks_of.setdefault(entry, []).append(variant.label(label))
            if self.n_runs > MAX_RUNS:
                raise InputError(
                    f"the suite has more than {MAX_RUNS:,} runs; split it, and merge the reports"
                )

    def _add_overrides(self, task_label: str, tables: Table) -> None:
        tasks = [task_label] if task_label in self.tasks else self._tasks_of.get(task_label)
        if tasks is None:
            raise InputError(unknown("task", task_label, {*self.tasks, *self._tasks_of}))
        check_tables(tables)
        for label in sorted(tables, key=lambda label: label in self.algorithms):
            with within(label):
                for entry in self._entries_called(label):
                    for task in tasks:
                        _override(entry, task, tables[label])

    def _entries_called(self, label: str) -> list[Entry]:
        entries = [entry for own, entry in self.algorithms.items() if label in (own, entry.written_as)]
        if not entries:
            raise InputError(unknown("algorithm", label, {*self.algorithms, *self.keys.algorithms}))
        return entries


def _tables(entries: Mapping[str, Any] | Sequence[str]) -> Mapping[str, Any]:
    if isinstance(entries, Mapping):
        return entries
    return {name: {} for name in ([entries] if isinstance(entries, str) else entries)}


def _set_data_aside(tasks: Mapping[str, Any]) -> tuple[Table, dict[str, Table]]:
    """The tasks with a note in the place of rows and folds held in memory, and those values by task."""
    written, in_memory = dict(tasks), {}
    for label, table in tasks.items():
        if isinstance(table, Mapping):
            in_memory[label] = {
                key: value
                for key, value in table.items()
                if key in ("data", "test", "folds") and not isinstance(value, str | Path | Integral | Mapping)
            }
            notes = {
                key: f"<{type(value).__name__} given in Python>" for key, value in in_memory[label].items()
            }
            written[label] = {**table, **notes}
    return written, in_memory


def _add(entries: dict[str, Any], label: str, entry: Any) -> None:
    if label in entries:
        raise InputError(f"the label {label!r} is used twice")
    entries[label] = entry


def _entry(label: str, variant: Variant) -> Entry:
    settings = dict(variant.settings)
    use = settings.pop("use", label)
    recipe = make_recipe(use, settings)
    cls = class_at(recipe.target)
    family = cls.family if is_rule_learner(cls) else "plain"
    return Entry(label, use, settings, variant.choices, recipe, family, str(getattr(cls, "citation", "")))


def _override(entry: Entry, task: str, table: Table) -> None:
    if "use" in table:
        raise SettingError("use", "an override changes settings, not the algorithm")
    for name in expand(table, "grid")[0].choices:
        raise SettingError(name, "`grid` belongs in [algorithms], where each value gets a label")
    for name in entry.factors:
        if _sets(table, name.split(".")):
            raise SettingError(name, "this is set by `grid`, and an override would make the label untrue")
    overrides = entry.overrides[task] = _merged(entry.overrides.get(task, {}), table)
    entry.overridden[task] = make_recipe(entry.use, _merged(entry.settings, overrides))


def _amends(value: Any) -> bool:
    """A part's table without `use` changes settings of the part in force; any other value replaces."""
    return isinstance(value, dict) and not value.keys() & {"use", "tune"}


def _sets(table: Table, path: list[str]) -> bool:
    if path[0] not in table:
        return False
    return len(path) == 1 or not _amends(table[path[0]]) or _sets(table[path[0]], path[1:])


def _merged(settings: Table, changes: Table) -> Table:
    merged = settings | changes
    for key in settings.keys() & changes.keys():
        old = {"use": settings[key]} if isinstance(settings[key], str) else settings[key]
        if _amends(changes[key]) and isinstance(old, dict):
            merged[key] = _merged(old, changes[key])
    return merged
