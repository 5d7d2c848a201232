"""Eight words at a time, as one value with `& | ^ ~ + * >>`: a vector register, or in Python an array.

The compiler vectorises long loops by itself, but its checks cost more than a rule's few words do.
Nothing here checks an index.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

from gbmlbench.compiled.arrays import Floats, Words
from gbmlbench.compiled.decorators import compiled, compiled_for

WIDTH = 8
Lanes = NDArray[np.int64]

_WORD, _INDEX = ir.IntType(64), ir.IntType(32)
_VECTOR = ir.VectorType(_WORD, WIDTH)


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_LANES = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _define(operation: Callable[..., Any], instruction: str, operands: int) -> None:
    def unary(only: Any) -> Any:
        return _LANES if only == _LANES else None

    def binary(left: Any, right: Any) -> Any:
        return _LANES if left == right == _LANES else None

    type_callable(operation)(lambda _: unary if operands == 1 else binary)
    lower_builtin(operation, *[_LanesType] * operands)(
        lambda context, builder, signature, values: getattr(builder, instruction)(*values)
    )


_define(operator.invert, "not_", 1)
for _name in ("and_", "or_", "xor", "add", "mul", "rshift"):
    _define(getattr(operator, _name), _name.replace("rshift", "ashr"), 2)


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(builder.module.globals.get(name) or ir.Function(builder.module, kind, name), values)


def _address(context: Any, builder: Any, kind: Any, array: Any, start: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [start]), _VECTOR.as_pointer())


def _is_flat(array: Any) -> bool:
    return bool(array.ndim == 1 and array.layout == "C" and array.dtype.bitwidth == 64)


def _repeated(builder: Any, word: Any) -> Any:
    first = builder.insert_element(_VECTOR(None), word, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, WIDTH)(None))


@intrinsic  # type: ignore[untyped-decorator]
def _load(_: Any, array: Any, start: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, *values), align=8, typ=_VECTOR)

    return (_LANES(array, types.int64), build) if _is_flat(array) else None


@intrinsic  # type: ignore[untyped-decorator]
def _load_some(_: Any, array: Any, start: Any, count: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        wanted = builder.icmp_signed("<", _VECTOR(list(range(WIDTH))), _repeated(builder, values[2]))
        address = _address(context, builder, array, *values[:2])
        return _call(builder, "llvm.masked.load.v8i64.p0", _VECTOR, address, _INDEX(8), wanted, _VECTOR(None))

    return (_LANES(array, types.int64, types.int64), build) if _is_flat(array) else None


@intrinsic  # type: ignore[untyped-decorator]
def _store(_: Any, array: Any, start: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _address(context, builder, array, *values[:2]), align=8)
        return context.get_dummy_value()

    return (types.none(array, types.int64, _LANES), build) if _is_flat(array) else None


@intrinsic  # type: ignore[untyped-decorator]
def _repeat(_: Any, word: Any) -> Any:
    return _LANES(types.int64), lambda context, builder, signature, values: _repeated(builder, *values)


@intrinsic  # type: ignore[untyped-decorator]
def _popcounts(_: Any, lanes: Any) -> Any:
    return _LANES(_LANES), lambda _, builder, __, values: _call(builder, "llvm.ctpop.v8i64", _VECTOR, *values)


@intrinsic  # type: ignore[untyped-decorator]
def _total(_: Any, lanes: Any) -> Any:
    name = "llvm.vector.reduce.add.v8i64"
    return types.int64(_LANES), lambda _, builder, __, values: _call(builder, name, _WORD, *values)


@intrinsic  # type: ignore[untyped-decorator]
def _nonzero(_: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        flags = builder.icmp_signed("!=", values[0], _VECTOR(None))
        return builder.zext(builder.bitcast(flags, ir.IntType(WIDTH)), _WORD)

    return types.int64(_LANES), build


@intrinsic  # type: ignore[untyped-decorator]
def _move(_: Any, source: Any, target: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        old, new = (
            context.make_array(k)(context, builder, v) for k, v in zip(signature.args, values, strict=True)
        )
        ends = (builder.bitcast(array.data, _WORD.as_pointer()) for array in (new, old))
        size, is_volatile = builder.mul(old.nitems, _WORD(8)), ir.IntType(1)(0)
        _call(builder, "llvm.memmove.p0.p0.i64", ir.VoidType(), *ends, size, is_volatile)
        return context.get_dummy_value()

    is_alike = _is_flat(source) and _is_flat(target) and source.dtype == target.dtype
    return (types.none(source, target), build) if is_alike else None


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch(_: Any, array: Any, start: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        for_reading = _INDEX(0), _INDEX(3), _INDEX(1)
        _call(
            builder,
            "llvm.prefetch.p0",
            ir.VoidType(),
            _address(context, builder, array, *values),
            *for_reading,
        )
        return context.get_dummy_value()

    return (types.none(array, types.int64), build) if _is_flat(array) else None


def padded(words: int) -> int:
    """The next multiple of the width."""
    return -(-words // WIDTH) * WIDTH


def zeros(*shape: int) -> Words:
    """An array that starts on a cache line, so that no load straddles two."""
    size = int(np.prod(shape))
    room = np.zeros(size + WIDTH, np.int64)
    start = -(room.ctypes.data // 8) % WIDTH
    return room[start : start + size].reshape(shape)


@compiled_for(lambda words, start: words[start : start + WIDTH].reshape(WIDTH).view(np.int64).copy())
def load(words: Words | Floats, start: int) -> Any:
    """Eight words, or the bits of eight floats."""
    return _load(words, start)


def _plain_load_some(values: Floats, start: int, count: int) -> Lanes:
    lanes, count = np.zeros(WIDTH, np.int64), min(count, WIDTH)
    lanes[:count] = values[start : start + count].view(np.int64)
    return lanes


@compiled_for(_plain_load_some)
def load_some(values: Floats, start: int, count: int) -> Any:
    """The bits of up to `count` values, and then zeros."""
    return _load_some(values, start, count)


@compiled_for(lambda words, start, lanes: np.copyto(words[start : start + WIDTH], lanes))
def store(words: Words, start: int, lanes: Lanes) -> None:
    _store(words, start, lanes)


@compiled_for(lambda word: np.full(WIDTH, word, np.int64))
def repeat(word: int) -> Any:
    return _repeat(word)


@compiled_for(lambda lanes: np.bitwise_count(lanes.view(np.uint64)).astype(np.int64))
def popcounts(lanes: Lanes) -> Any:
    return _popcounts(lanes)


@compiled_for(lambda lanes: int(lanes.sum()))
def total(lanes: Lanes) -> Any:
    return _total(lanes)


@compiled_for(lambda lanes: int(np.packbits(lanes != 0, bitorder="little")[0]))
def nonzero(lanes: Lanes) -> Any:
    """A bit for each lane that is not 0."""
    return _nonzero(lanes)


@compiled_for(lambda source, target: np.copyto(target[: len(source)], source))
def move(source: NDArray[Any], target: NDArray[Any]) -> None:
    """As `arrays.copy`, by the C library, which is quicker for hundreds of genes."""
    _move(source, target)


@compiled_for(lambda values: None)
def prefetch(values: NDArray[Any]) -> None:
    """Start to bring the first values into the processor's cache."""
    i = 0
    while i < min(len(values), 32 * WIDTH):
        _prefetch(values, i)
        i += WIDTH


@compiled
def count_common(first: Words, second: Words, start: int, stop: int) -> int:
    """The members that two padded bitsets share in these words."""
    counts = repeat(0)
    for i in range(start, stop, WIDTH):
        counts = counts + popcounts(load(first, i) & load(second, i))
    return int(total(counts))
