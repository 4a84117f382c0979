"""Sets of small numbers, such as the nodes of a graph, kept as the bits of one integer.

Python's own sets would take gigabytes for what each file reaches. The operators are those of a set, apart from the
difference, which is `one & ~other`.
"""

from collections.abc import Iterable
from itertools import accumulate
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:

    class BitSet:
        """A plain `int` when the program runs. mypy sees this class, and so never takes a set for a number."""

        def __or__(self, other: "BitSet") -> "BitSet": ...
        def __and__(self, other: "BitSet") -> "BitSet": ...
        def __xor__(self, other: "BitSet") -> "BitSet": ...
        def __invert__(self) -> "BitSet": ...
        def __lshift__(self, places: int) -> "BitSet": ...
        def __rshift__(self, places: int) -> "BitSet": ...
        def __bool__(self) -> bool: ...
        def bit_count(self) -> int: ...
        def bit_length(self) -> int: ...

else:
    BitSet = int

# A set in hexadecimal, with bit N for the number N. JSON has no room for so large an integer.
HexSet = str

NOTHING = cast(BitSet, 0)
EVERYTHING = ~NOTHING
_ZERO_ALONE = cast(BitSet, 1)
_FEW = 16


def only(member: int) -> BitSet:
    return _ZERO_ALONE << member


def all_below(count: int) -> BitSet:
    return ~(EVERYTHING << count)


def bit_set(numbers: Iterable[int]) -> BitSet:
    bits = NOTHING
    for number in numbers:
        bits |= _ZERO_ALONE << number
    return bits


def union(sets: Iterable[BitSet]) -> BitSet:
    bits = NOTHING
    for other in sets:
        bits |= other
    return bits


def has(bits: BitSet, member: int) -> bool:
    return bool(bits >> member & _ZERO_ALONE)


def members(bits: BitSet) -> list[int]:
    """The numbers in a set, in rising order."""
    if bits.bit_count() > _FEW:
        # The runs of zeros between the ones give the distance from each member to the next.
        gaps = f"{bits:b}"[::-1].split("1")[:-1]
        return list(accumulate([len(zeros) + 1 for zeros in gaps], initial=-1))[1:]
    found = []
    while bits:
        member = highest(bits)
        found.append(member)
        bits ^= _ZERO_ALONE << member
    return found[::-1]


def lowest(bits: BitSet) -> int:
    number = cast(int, bits)
    return (number & -number).bit_length() - 1


def highest(bits: BitSet) -> int:
    return bits.bit_length() - 1


def has_several(bits: BitSet) -> bool:
    return bits.bit_count() > 1


def at_least(bits: BitSet, floor: int) -> BitSet:
    """The members from `floor` upwards."""
    return bits >> floor << floor


def to_hex(bits: BitSet) -> HexSet:
    return f"{bits:x}" if bits else ""


def from_hex(text: HexSet) -> BitSet:
    return cast(BitSet, int(text or "0", 16))
