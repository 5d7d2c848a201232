"""Hash data together with the code that works on it."""

import ast
import hashlib
import inspect
import pickle
import sys
from collections.abc import Iterator, Mapping
from functools import cache, cached_property, partial
from textwrap import dedent
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
import pandas as pd

_LIBRARIES = {*sys.stdlib_module_names, "numba", "numpy", "pandas", "pydantic", "scipy", "sklearn"}


def fingerprint(*things: object) -> str:
    """A hash of values, tables, objects and functions.

    A function counts with the functions, classes and constants that it names, except those of libraries.
    Comments, docstrings, layout and the rest of its file do not count.
    """
    digest = hashlib.sha256()
    for piece in _pieces(things, set()):
        content = piece.encode("utf-8", "surrogatepass") if isinstance(piece, str) else piece
        digest.update(b"%d:" % len(content))
        digest.update(content)
    return digest.hexdigest()


def _pieces(thing: Any, seen: set[int]) -> Iterator[str | bytes]:
    if thing is None or isinstance(thing, str | bytes | int | float | range | np.generic):
        yield repr(thing)
    elif isinstance(thing, np.ndarray) and thing.dtype != object:
        yield f"{thing.dtype.str}{thing.shape}"
        yield thing.tobytes()
    elif isinstance(thing, list | tuple | np.ndarray):
        yield f"[{len(thing)}"
        for item in thing:
            yield from _pieces(item, seen)
    elif id(thing) not in seen:
        if isinstance(thing, FunctionType | type) or _is_own(type(thing)):
            seen.add(id(thing))
        yield from _pieces(_contents(thing), seen)


def _contents(thing: Any) -> object:
    """A simpler thing that determines `thing`."""
    match thing:
        case pd.DataFrame():
            return [column for _, column in thing.items()]
        case pd.Series() if isinstance(thing.dtype, pd.CategoricalDtype):
            return thing.name, list(thing.cat.categories), thing.cat.codes.to_numpy()
        case pd.Series() if thing.dtype == np.float64:  # NaN has many bit patterns, and 0 has two.
            return thing.name, np.where(thing.isna(), np.nan, thing.to_numpy() + 0.0)
        case Mapping():
            return list(thing.items())
        case set() | frozenset():
            return sorted(map(fingerprint, thing))
        case property():
            return thing.fget
        case cached_property():
            return thing.func
        case partial():
            return thing.func, thing.args, thing.keywords
        case MethodType():
            return thing.__func__, thing.__self__
        case ModuleType():
            return thing.__name__
        case type() if _is_own(thing):
            return thing.__bases__, {name: value for name, value in vars(thing).items() if _counts(name)}
        case _ if hasattr(thing, "__wrapped__"):
            return thing.__wrapped__
        case FunctionType() if _is_own(thing):
            return _source(thing.__code__), thing.__defaults__, thing.__kwdefaults__, _named_by(thing)
        case _ if _is_own(type(thing)):
            return type(thing), thing.__getstate__()
        case _ if callable(thing):
            return getattr(thing, "__name__", type(thing).__name__)
    try:
        return pickle.dumps(thing, protocol=5)
    except (TypeError, pickle.PicklingError):  # A lock or an open file holds no rows.
        return type(thing).__name__


def _counts(member: str) -> bool:
    """What a constructor does shows in the object's state, and the other special members are Python's."""
    return member == "__call__" or not member.startswith(("__", "_abc_"))


def _is_own(thing: Any) -> bool:
    module = thing.__name__ if isinstance(thing, ModuleType) else thing.__module__
    return str(module).partition(".")[0] not in _LIBRARIES


def _named_by(function: FunctionType) -> list[object]:
    names = sorted(_names(function.__code__))
    found = [function.__globals__[name] for name in names if name in function.__globals__]
    modules = [module for module in found if isinstance(module, ModuleType) and _is_own(module)]
    members = [vars(module)[name] for module in modules for name in names if name in vars(module)]
    return [*found, *members, *(cell.cell_contents for cell in function.__closure__ or ())]


def _names(code: CodeType) -> set[str]:
    return set(code.co_names).union(*(_names(inner) for inner in code.co_consts if inspect.iscode(inner)))


@cache
def _source(code: CodeType) -> object:
    try:
        tree = ast.parse(dedent(inspect.getsource(code)))
    except (OSError, SyntaxError):  # Typed at a prompt, or a lambda in the middle of a statement.
        constants = [_source(item) if inspect.iscode(item) else item for item in code.co_consts]
        return code.co_code, code.co_names, constants
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef) and ast.get_docstring(node):
            del node.body[0]
    return ast.unparse(tree)
