"""Name compiled code by everything that goes into it, so that a name can never mean other code."""

import hashlib
import sys
from collections.abc import Iterator, Sequence
from enum import Enum
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

_FOREIGN = sys.stdlib_module_names | {"numba", "numpy", "pandas", "scipy", "sklearn"}
_CONSTANTS = (bool, int, float, complex, str, bytes, type(None), np.generic, np.dtype, Enum)


class _Summary(NamedTuple):
    text: str
    uses: list[Any]  #: The functions and NamedTuple classes that it refers to.
    namespace: dict[str, Any]  #: A function's globals as they were when summarised.


def specialised(function: FunctionType, classes: Sequence[type]) -> FunctionType:
    """A copy of `function` whose name ends in a hash of all the code it can reach with these parts.

    Machine code is linked by name, so two classes called `Tournament`, or two edits of one, must not
    give one name. The copy keeps the globals that were hashed, whatever is rebound later.
    """
    reached: dict[Any, int] = {}
    waiting = [function, *classes]
    digest = hashlib.sha256(_own_source())
    for item in waiting:
        if item not in reached:
            reached[item] = len(reached)
            digest.update(_summary(item).text.encode())
            waiting += _summary(item).uses
        digest.update(b"%d," % reached[item])
    namespace = _summary(function).namespace
    copy = FunctionType(function.__code__, namespace, None, function.__defaults__, function.__closure__)
    copy.__qualname__ = f"{function.__qualname__}_{digest.hexdigest()[:24]}"
    return copy


@cache
def _own_source() -> bytes:
    return b"".join(
        hashlib.sha256(path.read_bytes()).digest() for path in sorted(Path(__file__).parent.glob("*.py"))
    )


@cache
def _summary(item: Any) -> _Summary:
    uses: list[Any] = []
    namespace = {}
    if isinstance(item, FunctionType):
        namespace = dict(item.__globals__)
        codes = list(_nested(item.__code__))
        names = [name for code in codes for name in code.co_names]
        values = [
            *((c.co_code, c.co_argcount, c.co_names, c.co_varnames, c.co_consts) for c in codes),
            item.__defaults__,
            *(cell.cell_contents for cell in item.__closure__ or ()),
            *(namespace.get(name) for name in names),
        ]
    else:
        names = []
        methods = [(name, value) for name, value in vars(item).items() if isinstance(value, FunctionType)]
        values = [item._fields, tuple(item._field_defaults.items()), *methods]
    text = _describe(tuple(values), names, uses)
    return _Summary(f"{item.__module__}.{item.__qualname__}{text}", uses, namespace)


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _describe(value: Any, names: list[str], uses: list[Any]) -> str:
    """Spell out a value that Numba freezes into the code; add any code it stands for to `uses`."""
    value = getattr(value, "py_func", value)
    if isinstance(value, _CONSTANTS):
        return repr(value)
    if isinstance(value, np.ndarray):
        return f"{value.dtype}{value.shape}{hashlib.sha256(value.tobytes()).hexdigest()}"
    if isinstance(value, tuple):
        return str([_describe(member, names, uses) for member in (type(value), *value)])
    if isinstance(value, ModuleType):
        if value.__name__.partition(".")[0] in _FOREIGN:
            return value.__name__
        members = vars(value)
        return str([_describe(members.get(n), [m for m in names if m != n], uses) for n in names])
    is_code = isinstance(value, FunctionType) or (isinstance(value, type) and hasattr(value, "_fields"))
    if is_code and str(value.__module__).partition(".")[0] not in _FOREIGN:
        uses.append(value)
    return str(getattr(value, "__name__", type(value).__name__))
