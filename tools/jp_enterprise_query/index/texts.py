"""Names and descriptions as written, in compressed blocks of neighbouring rows."""

import zlib
from array import array
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import takewhile
from typing import Any

import apsw
import zstandard
from pyroaring import BitMap

from jp_enterprise_query.index.layout import NAME_END, ROW_END, Damaged
from jp_enterprise_query.messages import Message

_BLOCK_BYTES = 64 * 1024  # an excerpt costs unpacking one block
_LEVEL = 7
# A dictionary of common phrases saves a third, once there is enough text to learn one from.
_DICTIONARY_BYTES, _TRAINING_BYTES = 800_000, 1_000_000


def row_text(values: Mapping[str, Any]) -> bytes:
    name: bytes = values["name"].encode().replace(NAME_END, b" ")
    return NAME_END.join([name, values.get("description", "").encode()])


class Packer:
    def __init__(self) -> None:
        self._compressor: zstandard.ZstdCompressor | None = None  # one that has a dictionary

    def pack(self, texts: list[bytes]) -> tuple[tuple[int, bytes] | None, list[tuple[int, bytes]]]:
        """The dictionary and its id, if it is new; and the blocks, each with its first row."""
        learnt = None
        if self._compressor is None and sum(map(len, texts)) >= _TRAINING_BYTES:
            with suppress(zstandard.ZstdError):  # a few long texts are too few samples
                dictionary = zstandard.train_dictionary(_DICTIONARY_BYTES, [*texts], k=2000, d=8)
                self._compressor = zstandard.ZstdCompressor(_LEVEL, dictionary, write_checksum=True)
                learnt = dictionary.dict_id(), dictionary.as_bytes()
        compressor = self._compressor or zstandard.ZstdCompressor(_LEVEL, write_checksum=True)
        blocks, block, first = [], bytearray(), 0
        for end, text in enumerate(texts, 1):
            block += text + ROW_END
            if len(block) >= _BLOCK_BYTES or end == len(texts):
                blocks.append((first, compressor.compress(block)))
                block, first = bytearray(), end
        return learnt, blocks


def split_rows(block: bytes) -> list[bytes]:
    return block.split(ROW_END)[:-1]


def some_rows(block: bytes, row: int, wanted: Iterable[int]) -> Iterator[tuple[int, bytes]]:
    """These rows, ascending, of a block that starts at `row`. `index` outruns `split` by far."""
    start = 0
    for each in wanted:
        for _ in range(each - row):
            start = block.index(ROW_END, start) + 1
        row = each
        yield row, block[start : block.index(ROW_END, start)]


class Texts:
    def __init__(self, db: apsw.Connection) -> None:
        self._db = db
        self._unpackers = {0: zstandard.ZstdDecompressor()}  # by dictionary

    def descriptions(self, rows: Iterable[int]) -> dict[int, str]:
        wanted, found = BitMap(rows), dict[int, str]()
        for first, end, block in self.blocks(wanted):
            try:
                texts = list(
                    some_rows(
                        block, first, takewhile(end.__gt__, wanted.iter_equal_or_larger(first))
                    )
                )
            except ValueError:
                raise Damaged(Message("texts are missing")) from None
            found |= {row: text.partition(NAME_END)[2].decode() for row, text in texts}
        return found

    def blocks(self, rows: BitMap) -> Iterator[tuple[int, int, bytes]]:
        """The blocks that hold any of these rows, each with the range of its rows."""
        row = rows.min() if rows else None
        while row is not None:
            first, data, end = self._db.execute(
                """SELECT *, (SELECT min(first_id) FROM texts WHERE first_id > ?1)
                   FROM texts WHERE first_id <= ?1 ORDER BY first_id DESC LIMIT 1""",
                (row,),
            ).get or (0, b"", None)  # which is damage, and does not unpack
            yield first, end or rows.max() + 1, self._unpack(data)
            row = next(rows.iter_equal_or_larger(end), None) if end else None

    def checksums(self) -> "array[int]":
        """The CRC-32 of every row's text, by id."""
        packed = self._db.execute("SELECT zstd FROM texts ORDER BY first_id")
        blocks = (self._unpack(data) for (data,) in packed)
        return array("I", (zlib.crc32(text) for block in blocks for text in split_rows(block)))

    def _unpack(self, data: bytes) -> bytes:
        try:
            if (key := zstandard.get_frame_parameters(data).dict_id) not in self._unpackers:
                stored = self._db.execute("SELECT zstd FROM dictionaries WHERE id = ?", (key,))
                dictionary = zstandard.ZstdCompressionDict(stored.get or b"")
                self._unpackers[key] = zstandard.ZstdDecompressor(dictionary)
            return self._unpackers[key].decompress(data)
        except zstandard.ZstdError as error:
            raise Damaged(str(error)) from error
