"""A number for each row, kept as one bitmap per binary digit."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, compress, zip_longest
from operator import eq
from typing import TYPE_CHECKING, Any

from pyroaring import BitMap

from jp_enterprise_query.corpus.fields.field import Split
from jp_enterprise_query.index.layout import Damaged
from jp_enterprise_query.messages import Message

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


@dataclass(frozen=True)
class BitSlicedColumn:
    """`known` holds the rows that have a number; `bits[0]` those whose number is odd, and so on."""

    known: BitMap
    bits: Sequence[BitMap]

    @classmethod
    def from_arrays(
        cls, rows: "NDArray[np.int64]", numbers: "NDArray[np.int64]"
    ) -> "BitSlicedColumn":
        width = int(numbers.max(initial=0)).bit_length()
        bits = [as_bitmap(rows[numbers >> bit & 1 == 1]) for bit in range(width)]
        return cls(as_bitmap(rows), bits)

    def at_least(self, bound: int, among: BitMap) -> BitMap:
        if bound <= 0:
            return among & self.known
        if bound >> len(self.bits):
            return BitMap()
        top, last_one = bound.bit_length(), (bound & -bound).bit_length() - 1
        above = [among & self.bits[bit] for bit in range(top, len(self.bits))]
        tied = among & self.bits[top - 1]
        for bit in range(top - 2, last_one - 1, -1):  # below that, any digits will do
            if bound >> bit & 1:
                tied &= self.bits[bit]
            else:
                above.append(tied & self.bits[bit])
        return tied.union(*above)

    def between(self, low: int, high: int | None, among: BitMap) -> BitMap:
        rows = self.at_least(low, among)
        return rows if high is None else rows - self.at_least(high + 1, rows)

    def lowest(self, among: BitMap) -> tuple[int, BitMap]:
        """The smallest number of these rows, which must all have one, and the rows that have it."""
        number = 0
        for bit in reversed(range(len(self.bits))):
            if without := among - self.bits[bit]:
                among = without
            else:
                number |= 1 << bit
        return number, among

    def splits(self, descending: bool = False) -> Iterator[Split]:
        """What puts rows in order of their numbers, with those that have none last."""
        yield self.known, True
        yield from ((self.bits[bit], descending) for bit in reversed(range(len(self.bits))))

    def with_rows(self, numbers: Mapping[int, int]) -> "BitSlicedColumn":
        """With more rows, which it does not have yet."""
        width = max(numbers.values(), default=0).bit_length()
        more = ([row for row, n in numbers.items() if n >> bit & 1] for bit in range(width))
        bits = [a | b for a, b in zip_longest(self.bits, map(BitMap, more), fillvalue=BitMap())]
        return BitSlicedColumn(self.known | BitMap(numbers), bits)

    def total(self) -> int:
        return sum(len(rows) << bit for bit, rows in enumerate(self.bits))

    def to_array(self, size: int, among: BitMap) -> "NDArray[np.int64]":
        """The numbers by row, filled in for the rows `among`."""
        import numpy as np

        numbers = np.zeros(size, np.int64)
        self.add_to(numbers, among)
        return numbers

    def add_to(self, numbers: "NDArray[np.signedinteger[Any]]", among: BitMap) -> None:
        import numpy as np

        for bit, rows in enumerate(self.bits):
            # With indices and addend of the right types, this takes half the time of `+=`.
            np.add.at(numbers, as_array(rows & among).astype(np.intp), numbers.dtype.type(1 << bit))


class Counts(BitSlicedColumn):
    """How often a term occurs in each row, less one: most rows then need no digit at all."""

    @classmethod
    def of(cls, occurrences: Iterable[int]) -> "Counts":
        """From the row of every occurrence."""
        rows = sorted(occurrences)
        by_extra = defaultdict(list)
        for row, extra in Counter(compress(rows, map(eq, rows, rows[1:]))).items():
            by_extra[extra].append(row)
        bits = [
            BitMap(list(chain(*(its for extra, its in by_extra.items() if extra >> bit & 1))))
            for bit in range(max(by_extra, default=0).bit_length())
        ]
        return cls(BitMap(rows), bits)

    @classmethod
    def each(cls, rows: BitMap, times: int) -> "Counts":
        """Where all these rows have it equally often."""
        width = (times - 1).bit_length()
        return cls(rows, [rows if times - 1 >> bit & 1 else BitMap() for bit in range(width)])

    def within(self, rows: BitMap) -> "Counts":
        return Counts(self.known & rows, [each & rows for each in self.bits])

    def equalling(self, other: "Counts") -> BitMap:
        """The rows that have both terms, and equally often."""
        digits = zip_longest(self.bits, other.bits, fillvalue=BitMap())
        return (self.known & other.known).difference(BitMap(), *(a ^ b for a, b in digits))

    def __add__(self, other: "Counts") -> "Counts":
        if not (self.known and other.known):
            return self if self.known else other
        carry = self.known & other.known  # each has left out one; the sum leaves out only one
        bits = []
        larger, smaller = (self, other) if len(self.known) > len(other.known) else (other, self)
        for many, few in zip_longest(larger.bits, smaller.bits, fillvalue=BitMap()):
            added = few ^ carry  # so that a large bitmap is copied once at most
            bits.append(many ^ added if added else many)
            carry = (few & carry) | (many & added)
        return Counts(self.known | other.known, [*bits, carry] if carry else bits)

    def to_bytes(self) -> bytes:
        parts = (rows.serialize() for rows in (self.known, *self.bits))
        return b"".join(len(part).to_bytes(4) + part for part in parts)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Counts":
        bitmaps: list[BitMap] = []
        start = 0
        while start < len(data) or not bitmaps:
            end = start + 4 + int.from_bytes(data[start : start + 4])
            bitmaps.append(decode_bitmap(data[start + 4 : end]))
            start = end
        return cls(bitmaps[0], bitmaps[1:])


def decode_bitmap(data: bytes) -> BitMap:
    try:
        return BitMap.deserialize(data)
    except (ValueError, TypeError, IndexError) as error:
        raise Damaged(Message("a bitmap is unreadable")) from error


def as_bitmap(rows: "NDArray[np.integer[Any]]") -> BitMap:
    from array import array

    return BitMap(array("I", rows.astype("uint32").tobytes()))


def as_array(rows: BitMap) -> "NDArray[np.uint32]":
    import numpy as np

    return np.frombuffer(rows.to_array(), np.uint32) if rows else np.zeros(0, np.uint32)
