"""-E and -F: a pattern run by RE2 over the stored names and descriptions, line by line."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import islice, takewhile
from typing import Any

import re2
from pyroaring import BitMap

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.index.layout import ROW_END
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.index.texts import split_rows
from jp_enterprise_query.japanese.folding import fold
from jp_enterprise_query.search import patterns
from jp_enterprise_query.search.conditions import Condition, Verdict
from jp_enterprise_query.search.excerpts import around
from jp_enterprise_query.search.grammar import MAX_CHARACTERS
from jp_enterprise_query.search.page import Excerpt
from jp_enterprise_query.search.text import TextMatch

_THREADS = min(8, os.cpu_count() or 1)
_BLOCKS_PER_TASK = 16


def match_pattern(index: Index, pattern: str, *, literal: bool) -> TextMatch:
    if not 0 < len(pattern) <= MAX_CHARACTERS:
        raise BadRequest(f"A pattern has 1 to {MAX_CHARACTERS:,} characters.")
    scan = _Scan(index, pattern, literal)
    applied = {"literal" if literal else "regex": pattern}
    return TextMatch([Condition("the pattern", "", applied, scan.test)], scan.excerpt)


class _Scan:
    """RE2 sees as little as can be: only rows that hold what every match must hold."""

    def __init__(self, index: Index, pattern: str, literal: bool) -> None:
        self._index, self._thread = index, threading.local()
        self._scanned, self._matching = BitMap(), BitMap()
        if literal:
            pattern = "".join(c if c.isalnum() or not c.isascii() else f"\\{c}" for c in pattern)
        else:
            _compile(pattern)  # so that an error quotes what the user wrote
        self._regex = _compile(patterns.widen(pattern))
        required = patterns.required_text(pattern, patterns.has_one_form)
        self._required, self._is_all_required = required.encode(), required == pattern
        self._letters = fold(patterns.required_text(pattern, patterns.is_letter))
        # A block can be searched whole, unless the pattern looks at where a row ends.
        self._is_anchored = any(mark in pattern for mark in ("^", "$", "\\A", "\\z", "\\C"))

    def test(self, rows: BitMap) -> Verdict:
        """Only rows that the filters have left are read, and each at most once."""
        if unread := rows - self._scanned:
            self._scanned |= unread
            if len(self._letters) > 1:
                words = self._index.vocabulary.with_letters(self._letters)
                unread &= self._index.postings.counts((word,) for word in words).known
            for found in self._in_parallel(unread):
                self._matching.update(found)
        return rows & self._matching, BitMap()

    def _in_parallel(self, rows: BitMap) -> Iterator[list[int]]:
        blocks = self._index.texts.blocks(rows)
        running: deque[Future[list[int]]] = deque()
        with ThreadPoolExecutor(_THREADS) as threads:
            while task := list(islice(blocks, _BLOCKS_PER_TASK)):
                running.append(threads.submit(self._scan, task, rows))
                if len(running) > 2 * _THREADS:
                    yield running.popleft().result()
            yield from (future.result() for future in running)

    def _scan(self, blocks: list[tuple[int, int, bytes]], rows: BitMap) -> list[int]:
        if not hasattr(self._thread, "unpack"):
            self._thread.unpack = self._index.texts.unpacker()
        found: list[int] = []
        search, required = self._regex.search, self._required
        for first, end, data in blocks:
            block = self._thread.unpack(data)
            if required:
                found += (
                    row
                    for row, start, stop in _holding(block, first, partial(block.find, required))
                    if self._is_all_required or (row in rows and search(block[start:stop]))
                )
            elif self._is_anchored or rows.range_cardinality(first, end) * 4 < end - first:
                texts = split_rows(block)
                wanted = takewhile(end.__gt__, rows.iter_equal_or_larger(first))
                found += (row for row in wanted if search(texts[row - first]))
            else:
                found += (row for row, _, _ in _holding(block, first, partial(self._find, block)))
        return found

    def _find(self, block: bytes, start: int) -> int:
        found = self._regex.search(block, start)
        return int(found.start()) if found else -1

    def excerpt(self, text: str) -> Excerpt | None:
        spans = [found.span() for found in islice(self._regex.finditer(text), 10)]
        return around(text, spans, text.rfind("\n", 0, spans[0][0]) + 1) if spans else None


def _holding(block: bytes, row: int, find: Callable[[int], int]) -> Iterator[tuple[int, int, int]]:
    """Each row in which `find` stops, with its span in the block. Other rows are only counted."""
    start = 0
    while start < len(block) and (position := find(start)) >= 0:
        while (end := block.find(ROW_END, start)) < position and end >= 0:
            row, start = row + 1, end + 1
        if end >= 0:
            yield row, start, end
        row, start = row + 1, (end + 1) or len(block)


def _compile(pattern: str) -> Any:
    options = re2.Options()
    options.case_sensitive, options.never_nl, options.log_errors = False, True, False
    options.never_capture, options.max_mem = True, 64 * 2**20
    try:
        return re2.compile(f"(?m){pattern}", options)
    except (re2.error, UnicodeEncodeError) as error:
        reason = error.args[0]
        reason = reason.decode(errors="replace") if isinstance(reason, bytes) else reason
        raise BadRequest(
            f"The pattern is not valid RE2 ({reason.replace('(?m)', '')[:200]}). "
            "RE2 has no look-around or back-references; for plain text, use -F."
        ) from None
