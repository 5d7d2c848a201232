"""Find the source code that a learner uses, by following names through imports, and hash it.

Comments, docstrings and layout do not count. Nor does a class that nothing mentions, so two parts or two
learners can share a file. An installed third-party package counts by its version.
"""

import hashlib
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from gbmlbench.runner.modules import (
    Source,
    entry_point_modules,
    file_of,
    installed_version,
    is_installed,
    read_source,
)
from gbmlbench.runner.statements import Import, Module, parse

#: Code that decides which runs are done and how they are shown, but changes no result.
_BYSTANDERS = {"api", "cli", "errors", "plugins", "registry", "report", "stats", "store", "suite"}
#: Recorded with the results instead: a routine upgrade should not redo a week of runs.
_FOUNDATIONS = {"numba", "numpy", "pandas", "pydantic", "scipy"}


@dataclass
class Code:
    """What some classes use."""

    statements: set[tuple[str, int, str]] = field(default_factory=set)  #: Module, rank, normalised text.
    modules: dict[str, Source] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)  #: Of third-party packages.

    def digest(self) -> str:
        """Equal for equal code, wherever it is installed."""
        content = (sorted(self.statements), sorted(self.versions.items()))
        return hashlib.sha256(repr(content).encode()).hexdigest()


class CodeFinder:
    """Reads each module once. `plugins` gives the text of modules whose files may have changed."""

    def __init__(self, plugins: Mapping[str, bytes]) -> None:
        self._sources: dict[str, Source | None] = {name: Source(text) for name, text in plugins.items()}
        self._parsed: dict[str, Module] = {}
        self._followed = {"gbmlbench", *plugins, *(name.split(".")[0] for name in entry_point_modules())}

    def find(self, roots: Iterable[Import]) -> Code:
        """Everything that can be reached from the roots."""
        code, queue = Code(), list(roots)
        seen = set(queue)
        for module, _ in queue:
            self._note_version(module, code)
        while queue:
            module, name = queue.pop()
            for needed in self._visit(module, name, code):
                if needed not in seen and not _is_bystander(needed[0]):
                    seen.add(needed)
                    queue.append(needed)
                    if not module.startswith("gbmlbench."):
                        self._note_version(needed[0], code)
        return code

    def _visit(self, module: str, name: str | None, code: Code) -> Iterator[Import]:
        """Take in one name of a module, and yield what that needs. The name "" is the module's own code."""
        source = self._source(module)
        if source is None:
            return
        code.modules[module] = source
        if module not in self._parsed:
            self._parsed[module] = parse(module, source)
        parsed = self._parsed[module]
        yield module, ""
        if name is None:
            exported = getattr(sys.modules.get(module), "__all__", ())
            yield from ((module, each) for each in (*parsed.on_mention, *exported))
            return
        for statement in parsed.on_mention.get(name, []) if name else parsed.always:
            code.statements.add((module, statement.rank, statement.text))
            yield from statement.imports
            yield from ((module, each) for each in statement.names if each in parsed.on_mention)
        if name and source.is_package and name not in parsed.on_mention:
            yield from _found_by_running(module, name)

    def _source(self, module: str) -> Source | None:
        if module not in self._sources:
            top = module.split(".")[0]
            is_followed = top in self._followed or not (top in sys.stdlib_module_names or is_installed(top))
            self._sources[module] = read_source(module) if is_followed else None
        return self._sources[module]

    def _note_version(self, module: str, code: Code) -> None:
        top = module.split(".")[0]
        if top not in self._followed | _FOUNDATIONS and is_installed(top):
            code.versions[top] = installed_version(top)


def _is_bystander(module: str) -> bool:
    top, *rest = module.split(".")
    return top == "gbmlbench" and (not rest or rest[0] in _BYSTANDERS)


def _found_by_running(package: str, name: str) -> Iterator[Import]:
    """A submodule, or a name that the package supplies through `__getattr__`."""
    if file_of(f"{package}.{name}"):
        yield f"{package}.{name}", None
    elif home := getattr(getattr(sys.modules.get(package), name, None), "__module__", None):
        yield home, name
