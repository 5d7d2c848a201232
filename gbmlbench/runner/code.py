"""Find the source code that a learner uses, by following names through imports, and hash it.

Comments, docstrings and layout do not count. Nor does a class that nothing mentions, so two parts or two
learners can share a file. An installed third-party package counts by its version.
"""

import ast
import hashlib
import importlib.util
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from pathlib import Path

#: Code that decides which runs are done and how they are shown, but changes no result.
_BYSTANDERS = {"api", "cli", "errors", "plugins", "registry", "report", "stats", "store", "suite"}
#: Recorded with the results instead: a routine upgrade should not redo a week of runs.
_FOUNDATIONS = {"numba", "numpy", "pandas", "pydantic", "scipy"}

Import = tuple[str, str | None]  #: A module, and one name in it or None for all of it.


@dataclass(frozen=True)
class Source:
    """One module's file."""

    text: bytes
    is_package: bool = False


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


@dataclass(frozen=True)
class _Statement:
    rank: int  #: Its place among the statements that always count, since their order can matter.
    text: str
    names: frozenset[str]
    imports: tuple[Import, ...]


@dataclass
class _Module:
    always: list[_Statement] = field(default_factory=list)
    on_mention: dict[str, list[_Statement]] = field(default_factory=dict)


class CodeFinder:
    """Reads each module once. `plugins` gives the text of modules whose files may have changed."""

    def __init__(self, plugins: Mapping[str, bytes]) -> None:
        self._sources: dict[str, Source | None] = {name: Source(text) for name, text in plugins.items()}
        self._parsed: dict[str, _Module] = {}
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
            self._parsed[module] = _parse(module, source)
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
            is_followed = top in self._followed or not (top in sys.stdlib_module_names or _is_installed(top))
            self._sources[module] = read_source(module) if is_followed else None
        return self._sources[module]

    def _note_version(self, module: str, code: Code) -> None:
        top = module.split(".")[0]
        if top not in self._followed | _FOUNDATIONS and _is_installed(top):
            code.versions[top] = installed_version(top)


def entry_point_modules() -> list[str]:
    """The modules that installed packages offer as plugins."""
    return sorted({point.module for point in metadata.entry_points(group="gbmlbench.plugins")})


def _is_bystander(module: str) -> bool:
    top, *rest = module.split(".")
    return top == "gbmlbench" and (not rest or rest[0] in _BYSTANDERS)


def _found_by_running(package: str, name: str) -> Iterator[Import]:
    """A submodule, or a name that the package supplies through `__getattr__`."""
    if _origin(f"{package}.{name}"):
        yield f"{package}.{name}", None
    elif home := getattr(getattr(sys.modules.get(package), name, None), "__module__", None):
        yield home, name


def _origin(module: str) -> Path | None:
    try:
        spec = importlib.util.find_spec(module)
    except (ImportError, ValueError):
        return None
    return Path(spec.origin) if spec and spec.origin else None


def read_source(module: str) -> Source | None:
    """The file that importing the module would run here, if it is Python."""
    origin = _origin(module)
    if origin is None or origin.suffix != ".py" or not origin.is_file():
        return None
    return Source(origin.read_bytes(), origin.name == "__init__.py")


def _is_installed(package: str) -> bool:
    origin = _origin(package)
    return origin is not None and not {"site-packages", "dist-packages"}.isdisjoint(origin.parts)


@cache
def installed_version(package: str) -> str:
    """The version of whatever installed a top-level package."""
    try:
        return metadata.version({"sklearn": "scikit-learn"}.get(package, package))
    except metadata.PackageNotFoundError:
        owners = metadata.packages_distributions().get(package, [])  # slow, so not tried first
        return " ".join(sorted(set(map(metadata.version, owners)))) or "none"


def normalised(source: Source) -> str:
    """The module without comments, docstrings and layout."""
    return ast.unparse(_without_docstrings(source))


def _without_docstrings(source: Source) -> ast.Module:
    tree = ast.parse(source.text)
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [s for s in node.body if not _is_docstring(s)] or [ast.Pass()]
    return tree


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _parse(name: str, source: Source) -> _Module:
    module = _Module()
    package = name if source.is_package else name.rpartition(".")[0]
    for node in _without_docstrings(source).body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            _add_import(module, node, package, source.is_package)
        elif isinstance(node, ast.ClassDef | ast.FunctionDef) and _is_inert(node):
            module.on_mention.setdefault(node.name, []).append(_statement(-1, node, package))
        elif not ast.unparse(node).startswith(("__all__ ", "if TYPE_CHECKING:")):
            module.always.append(_statement(len(module.always), node, package))
    return module


def _add_import(module: _Module, node: ast.Import | ast.ImportFrom, package: str, is_package: bool) -> None:
    """An imported name counts once it is mentioned; the imported module's own code always does."""
    for alias, needed in zip(node.names, _imports(node, package), strict=True):
        bound = alias.asname or alias.name.split(".")[0]
        statement = _Statement(-1, f"{bound} = {needed}", frozenset(), (needed,))
        if bound == "*":
            module.always.append(statement)
        else:
            module.on_mention.setdefault(bound, []).append(statement)
            if not is_package:
                module.always.append(_Statement(-1, "", frozenset(), ((needed[0], ""),)))


def _imports(node: ast.Import | ast.ImportFrom, package: str) -> list[Import]:
    if isinstance(node, ast.Import):
        return [(alias.name, None) for alias in node.names]
    module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
    if module == "gbmlbench":
        return [(f"gbmlbench.{alias.name}", None) for alias in node.names]
    return [(module, None if alias.name == "*" else alias.name) for alias in node.names]


def _is_inert(node: ast.ClassDef | ast.FunctionDef) -> bool:
    """Whether defining it changes nothing for code that never mentions it."""
    decorators = [ast.unparse(decorator) for decorator in node.decorator_list]
    if any(".register('" in decorator for decorator in decorators):
        return True
    return isinstance(node, ast.ClassDef) and all(d.startswith(("dataclass", "part")) for d in decorators)


def _statement(rank: int, node: ast.stmt, package: str) -> _Statement:
    names: set[str] = set()
    imports: list[Import] = []
    for child in ast.walk(node):
        if isinstance(child, ast.Name):
            names.add(child.id)
        elif isinstance(child, ast.Constant) and isinstance(child.value, str):
            names.add(child.value)  # a quoted annotation, or a look-up by name
        elif isinstance(child, ast.Import | ast.ImportFrom):
            imports += _imports(child, package)
    return _Statement(rank, ast.unparse(node), frozenset(names), tuple(imports))
