"""Names for algorithms, tasks and parts. Built-in ones register exactly as a plugin's do."""

import importlib
import pkgutil
from collections.abc import Callable
from importlib.metadata import entry_points
from typing import Any, TypeVar

from gbmlbench.errors import InputError, unknown

T = TypeVar("T", bound=Callable[..., Any])


class Registry:
    """The classes or functions of one kind, by name. The first look-up imports `package`."""

    def __init__(self, what: str, package: str) -> None:
        self.what = what
        self._package = package
        self._entries: dict[str, Any] = {}
        self._discovered = False

    def register(self, name: str) -> Callable[[T], T]:
        """Decorate a class or function to make it available as `name`."""

        def add(entry: T) -> T:
            earlier = self._entries.get(name, entry)
            if earlier.__module__ != entry.__module__:
                raise InputError(
                    f"the {self.what} name {name!r} is used by both {earlier.__module__} and "
                    f"{entry.__module__}; rename one"
                )
            self._entries[name] = entry
            return entry

        return add

    def all(self) -> dict[str, Any]:
        """Everything registered, sorted by name."""
        if not self._discovered:
            _import_all(self._package)
            for entry_point in entry_points(group="gbmlbench.plugins"):
                entry_point.load()
            self._discovered = True
        return dict(sorted(self._entries.items()))

    def get(self, name: str) -> Any:
        """The entry called `name`, or an InputError that offers the nearest name."""
        entries = self.all()
        if name not in entries:
            raise InputError(unknown(self.what, name, entries))
        return entries[name]


def _import_all(package: str) -> None:
    path = importlib.import_module(package).__path__
    for module in pkgutil.walk_packages(path, f"{package}."):
        importlib.import_module(module.name)


algorithms = Registry("algorithm", "gbmlbench.algorithms")
tasks = Registry("task", "gbmlbench.tasks")

representations = Registry("representation", "gbmlbench.rules")
credits = Registry("credit", "gbmlbench.credit")
selections = Registry("selection", "gbmlbench.ga")
crossovers = Registry("crossover", "gbmlbench.ga")
mutations = Registry("mutation", "gbmlbench.ga")
replacements = Registry("replacement", "gbmlbench.ga")

#: The registries of parts, by the name of the setting that picks one.
parts = {r.what: r for r in (representations, credits, selections, crossovers, mutations, replacements)}
