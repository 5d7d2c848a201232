"""Take a module apart into statements, each with the names and the imports that it needs."""

import ast
import importlib.util
from dataclasses import dataclass, field

from gbmlbench.runner.modules import Source

Import = tuple[str, str | None]  #: A module, and one name in it or None for all of it.


@dataclass(frozen=True)
class Statement:
    rank: int  #: Its place among the statements that always count, since their order can matter.
    text: str
    names: frozenset[str]
    imports: tuple[Import, ...]


@dataclass
class Module:
    """Statements that count for any user of the module, and those that count once a name is mentioned."""

    always: list[Statement] = field(default_factory=list)
    on_mention: dict[str, list[Statement]] = field(default_factory=dict)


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


def parse(name: str, source: Source) -> Module:
    module = Module()
    package = name if source.is_package else name.rpartition(".")[0]
    for node in _without_docstrings(source).body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            _add_import(module, node, package, source.is_package)
        elif isinstance(node, ast.ClassDef | ast.FunctionDef) and _is_inert(node):
            module.on_mention.setdefault(node.name, []).append(_statement(-1, node, package))
        elif not ast.unparse(node).startswith(("__all__ ", "if TYPE_CHECKING:")):
            module.always.append(_statement(len(module.always), node, package))
    return module


def _add_import(module: Module, node: ast.Import | ast.ImportFrom, package: str, is_package: bool) -> None:
    """An imported name counts once it is mentioned; the imported module's own code always does."""
    for alias, needed in zip(node.names, _imports(node, package), strict=True):
        bound = alias.asname or alias.name.split(".")[0]
        statement = Statement(-1, f"{bound} = {needed}", frozenset(), (needed,))
        if bound == "*":
            module.always.append(statement)
        else:
            module.on_mention.setdefault(bound, []).append(statement)
            if not is_package:
                module.always.append(Statement(-1, "", frozenset(), ((needed[0], ""),)))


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


def _statement(rank: int, node: ast.stmt, package: str) -> Statement:
    names: set[str] = set()
    imports: list[Import] = []
    for child in ast.walk(node):
        if isinstance(child, ast.Name):
            names.add(child.id)
        elif isinstance(child, ast.Constant) and isinstance(child.value, str):
            names.add(child.value)  # a quoted annotation, or a look-up by name
        elif isinstance(child, ast.Import | ast.ImportFrom):
            imports += _imports(child, package)
    return Statement(rank, ast.unparse(node), frozenset(names), tuple(imports))
