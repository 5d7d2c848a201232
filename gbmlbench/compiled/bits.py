"""Bitsets of any length, as arrays of 64-bit words."""

from typing import Any

import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

from gbmlbench.compiled.arrays import Ints, Words
from gbmlbench.compiled.decorators import compiled, compiled_for

_WORD = (1 << 64) - 1


def words_for(members: int) -> int:
    return (members + 63) // 64


def pack(members: NDArray[np.bool_]) -> Words:
    """The bitsets whose members are true along the last axis."""
    packed = np.zeros((*members.shape[:-1], 8 * words_for(members.shape[-1])), np.uint8)
    packed[..., : (members.shape[-1] + 7) // 8] = np.packbits(members, axis=-1, bitorder="little")
    return packed.view(np.int64)


def unpack(words: Words, size: int) -> NDArray[np.bool_]:
    """The inverse of `pack`."""
    octets = np.ascontiguousarray(words).view(np.uint8)
    return np.unpackbits(octets, axis=-1, count=size, bitorder="little").view(np.bool_)


@intrinsic  # type: ignore[untyped-decorator]
def _ctpop(_: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@compiled_for(lambda word: (int(word) & _WORD).bit_count())
def popcount(word: int) -> Any:
    return _ctpop(word)


@compiled_for(lambda word: np.uint64(int(word) & (int(word) - 1) & _WORD).astype(np.int64))
def without_lowest(word: int) -> int:
    return word & (word - 1)


@compiled_for(lambda word: (int(word) & -int(word)).bit_length() - 1)
def lowest_bit(word: int) -> Any:
    """The position of the lowest set bit of a word that has one."""
    return _ctpop(~word & (word - 1))


@compiled
def bit(member: int) -> Any:
    """The word that holds only `member`'s bit."""
    return np.int64(1) << (member & 63)


@compiled
def has(words: Words, member: int) -> bool:
    """Whether it holds a member."""
    return bool(words[member >> 6] & bit(member))


@compiled
def add(words: Words, member: int) -> None:
    """Put a member in."""
    words[member >> 6] |= bit(member)


@compiled
def discard(words: Words, member: int) -> None:
    """Take a member out."""
    words[member >> 6] &= ~bit(member)


@compiled
def add_range(words: Words, start: int, stop: int) -> None:
    """Add the members from `start` up to `stop`."""
    while start < stop:
        end = min(stop, (start | 63) + 1)
        words[start >> 6] |= (np.int64(-1) << (start & 63)) & ~(np.int64(-2) << ((end - 1) & 63))
        start = end


@compiled
def count(words: Words) -> int:
    """How many members it has."""
    total = 0
    for i in range(len(words)):
        total += popcount(words[i])
    return total


@compiled
def count_common(first: Words, second: Words) -> int:
    """How many members two bitsets share."""
    total = 0
    for i in range(len(first)):
        total += popcount(first[i] & second[i])
    return total


@compiled
def is_subset(part: Words, whole: Words) -> bool:
    for i in range(len(part)):  # noqa: SIM110 (compiled code has no generators)
        if part[i] & ~whole[i]:
            return False
    return True


@compiled
def intersect(target: Words, other: Words) -> None:
    """Keep in `target` only the members of `other`."""
    for i in range(len(target)):
        target[i] &= other[i]


@compiled
def subtract(target: Words, other: Words) -> None:
    """Take the members of `other` out of `target`."""
    for i in range(len(target)):
        target[i] &= ~other[i]


@compiled
def members(words: Words, out: Ints) -> int:
    """List the members in `out`, in order, and return how many there are."""
    size = 0
    for i in range(len(words)):
        word = words[i]
        while word:
            out[size] = 64 * i + lowest_bit(word)
            size += 1
            word = without_lowest(word)
    return size


@compiled
def nth(words: Words, position: int) -> int:
    """The member that has `position` smaller members."""
    i = 0
    while position >= popcount(words[i]):
        position -= popcount(words[i])
        i += 1
    word = words[i]
    for _ in range(position):
        word = without_lowest(word)
    return int(64 * i + lowest_bit(word))


@compiled
def next_with(words: Words, start: int, stop: int, present: bool) -> int:
    """The first position from `start` that is (or is not) a member, or `stop` if none comes before it."""
    while start < stop:
        word = (words[start >> 6] if present else ~words[start >> 6]) & (np.int64(-1) << (start & 63))
        if word:
            return int(min(stop, (start & ~63) + lowest_bit(word)))
        start = (start | 63) + 1
    return stop


def _plain_any_in_fields(word: int, tops: int) -> Any:
    word, tops = int(word), int(tops)
    return np.uint64(((word & ~tops) + ~tops | word) & tops & _WORD).astype(np.int64)


@compiled_for(_plain_any_in_fields)
def any_in_fields(word: int, tops: int) -> Any:
    """`tops` has the top bit of each field of a word. Keep those of the fields that are not 0."""
    below = np.uint64(~tops)
    return (np.int64((np.uint64(word) & below) + below) | word) & tops


@compiled
def holds_row(rows: Words, member_of: Ints, row: int) -> bool:
    """Whether a bitset holds the training row of this number. `member_of` gives each row's member, or -1."""
    if not 0 <= row < len(member_of):
        raise IndexError("no such training row; or rows are not kept, as the part that asks has no `prepare`")
    return bool(member_of[row] >= 0) and has(rows, member_of[row])
