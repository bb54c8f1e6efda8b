"""Names and descriptions as written, in compressed blocks of neighbouring rows."""

import zlib
from array import array
from collections.abc import Iterable, Iterator

import apsw
import zstandard
from pyroaring import BitMap

from jp_enterprise_query.corpus.company import Company
from jp_enterprise_query.index.layout import NAME_END, ROW_END, Damaged


class Texts:
    def __init__(self, db: apsw.Connection) -> None:
        self._db = db

    def descriptions(self, rows: Iterable[int]) -> dict[int, str]:
        texts: list[bytes] = []
        found, first = {}, 0
        for row in sorted(rows):
            if row - first >= len(texts):
                first, data = self._db.execute(
                    "SELECT * FROM texts WHERE first_id <= ? ORDER BY first_id DESC LIMIT 1", (row,)
                ).get
                texts = split_rows(unpack(data))
            found[row] = texts[row - first].partition(NAME_END)[2].decode()
        return found

    def blocks(self, rows: BitMap) -> Iterator[tuple[int, bytes]]:
        """The packed blocks that hold any of these rows, each with its first row."""
        starts = [first for (first,) in self._db.execute("SELECT first_id FROM texts")]
        for first, end in zip(starts, [*starts[1:], 2**32 - 1], strict=False):
            if rows.range_cardinality(first, end):
                yield (
                    first,
                    self._db.execute("SELECT zstd FROM texts WHERE first_id = ?", (first,)).get,
                )

    def checksums(self) -> "array[int]":
        """The CRC-32 of every row's text, by id."""
        blocks = self._db.execute("SELECT zstd FROM texts ORDER BY first_id")
        return array("I", (zlib.crc32(t) for (data,) in blocks for t in split_rows(unpack(data))))


def row_text(company: Company) -> bytes:
    name = company.name.encode().replace(NAME_END, b" ")
    return name + NAME_END + company.text("description").encode()


def unpack(data: bytes) -> bytes:
    try:
        return zstandard.decompress(data)
    except zstandard.ZstdError as error:
        raise Damaged(str(error)) from error


def split_rows(block: bytes) -> list[bytes]:
    return block.split(ROW_END)[:-1]
