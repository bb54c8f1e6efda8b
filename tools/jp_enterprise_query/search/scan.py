"""-E and -F: a pattern run by RE2 over the stored names and descriptions, line by line."""

import os
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import Any

import re2
from pyroaring import BitMap

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.index.texts import split_rows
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
    def __init__(self, index: Index, pattern: str, literal: bool) -> None:
        self._index = index
        self._scanned, self._matching = BitMap(), BitMap()
        if literal:
            runs = "".join(c if patterns.has_one_form(c) else " " for c in pattern).split()
            required = max(runs, key=len, default="")
            self._regex = _compile(patterns.widen_literal(pattern))
        else:
            _compile(pattern)  # so that an error quotes what the user wrote
            required = patterns.required_text(pattern)
            self._regex = _compile(patterns.widen(pattern))
        self._required = required.encode()
        self._is_all_required = required == pattern
        # A whole block can be ruled out at once, unless the pattern looks at where a row ends.
        self._is_anchored = not literal and any(
            mark in pattern for mark in ("^", "$", "\\A", "\\z")
        )

    def test(self, rows: BitMap) -> Verdict:
        """Only rows that the filters have left are read, and each at most once."""
        if unread := rows - self._scanned:
            for found in self._in_parallel(unread):
                self._matching.update(found)
            self._scanned |= unread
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

    def _scan(self, blocks: list[tuple[int, bytes]], rows: BitMap) -> list[int]:
        found: list[int] = []
        unpack = self._index.texts.unpacker()
        required, search = self._required, self._regex.search
        for first, data in blocks:
            block = unpack(data)
            if not (required or self._is_anchored or search(block)):
                continue
            texts = [(n, t) for n, t in enumerate(split_rows(block), first) if required in t]
            found += (
                n for n, text in texts if self._is_all_required or (n in rows and search(text))
            )
        return found

    def excerpt(self, text: str) -> Excerpt | None:
        spans = [found.span() for found in islice(self._regex.finditer(text), 10)]
        return around(text, spans, text.rfind("\n", 0, spans[0][0]) + 1) if spans else None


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
