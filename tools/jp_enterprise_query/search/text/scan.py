"""-E and -F: a pattern run by RE2 over the stored names and descriptions, line by line."""

import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any

import re2
from pyroaring import BitMap

from jp_enterprise_query.batches import Progress
from jp_enterprise_query.corpus.fields.field import Verdict
from jp_enterprise_query.errors import BadRequest, CompanyError
from jp_enterprise_query.index.layout import ROW_END
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.index.texts import some_rows
from jp_enterprise_query.japanese.folding import compose, fold
from jp_enterprise_query.messages import Message
from jp_enterprise_query.search.conditions import READS_ROWS, Condition, remembering
from jp_enterprise_query.search.page import Excerpt
from jp_enterprise_query.search.text import TextMatch, patterns
from jp_enterprise_query.search.text.excerpts import around
from jp_enterprise_query.search.text.grammar import MAX_CHARACTERS

_MANY_WORDS = 300  # a kanji in more words than this rules out too few rows
# In UTF-8: the two voicing marks, and the first bytes of the accents.
_COMBINING = ("\u3099".encode(), "\u309a".encode(), b"\xcc", b"\xcd")


MANY_ROWS = 3000  # fewer are scanned sooner than processes start
_FEWEST_PARTS, _LARGEST_PART = 16, 30_000  # rows

Scan = Callable[[BitMap], BitMap]

_inherited: list[Scan] = []  # in a child, the scan as its parent had it


def match_pattern(index: Index, pattern: str, progress: Progress, *, literal: bool) -> TextMatch:
    if not 0 < len(pattern) <= MAX_CHARACTERS:
        raise BadRequest("A pattern has 1 to {limit:,} characters.", limit=MAX_CHARACTERS)
    scan = _Scan(index, compose(pattern), literal, progress)
    applied = {"literal" if literal else "regex": pattern}
    return TextMatch(
        [Condition(Message("the pattern"), applied, remembering(scan.test), READS_ROWS)],
        scan.excerpt,
    )


class _Scan:
    """RE2 sees as little as can be: only rows that hold what every match must hold."""

    def __init__(self, index: Index, pattern: str, literal: bool, progress: Progress) -> None:
        self._index, self._progress = index, progress
        if literal:
            pattern = patterns.escape(pattern)
        else:
            _compile(pattern)  # so that an error quotes what the user wrote
        self._bounded = None  # tried on the rows that match without the boundaries
        if (loose := patterns.without_boundaries(pattern)) != pattern:
            self._bounded = _compile(patterns.for_marked_text(patterns.widen(pattern)))
        self._regex = _compile(patterns.widen(pattern := loose))
        required = patterns.required_text(pattern, patterns.has_one_form)
        self._required, self._is_all_required = required.encode(), required == pattern
        self._letters = fold(patterns.required_text(pattern, patterns.is_letter))
        self._halves = None
        if halves := patterns.split_after_gap(pattern):
            head, tail = map(patterns.widen, halves)
            self._halves = _compile(rf"{head}\z"), _compile(tail)  # RE2 reads the first backwards
        # A block can be searched whole, unless the pattern looks at where a row ends.
        self._is_anchored = any(mark in pattern for mark in ("^", "$", "\\A", "\\z", "\\C"))

    def test(self, rows: BitMap) -> Verdict:
        """Only rows that the filters have left are read."""
        if not rows:
            return rows, BitMap()
        possible = rows
        for words in self._required_words(len(rows)):
            possible = possible & self._index.postings.counts((word,) for word in words).known
        return rows & on_every_core(self._scan, possible, self._progress), BitMap()

    def _required_words(self, rows: int) -> Iterator[list[str]]:
        """Lists of words, of each of which a matching row has one. They spare unpacking it."""
        vocabulary = self._index.vocabulary
        if len(self._letters) > 1:
            yield vocabulary.with_letters(self._letters)
        kanji = {c for c in fold(self._required.decode()) if "一" <= c <= "\u9fff"}
        if kanji and rows * 10 > len(self._index.live):
            rarest = sorted(vocabulary.with_kanji(kanji), key=len)[:2]
            yield from (words for words in rarest if len(words) < _MANY_WORDS)

    def _scan(self, rows: BitMap) -> BitMap:
        found: list[int] = []
        for first, end, block in self._index.texts.blocks(rows):
            if any(mark in block for mark in _COMBINING):
                block = _composed(block)
            some = self._in_block(block, first, end, rows)
            if self._bounded:
                texts = some_rows(block, first, [row for row in some if row in rows])
                marked = ((r, patterns.with_boundaries_marked(text.decode())) for r, text in texts)
                some = [row for row, text in marked if self._bounded.search(text.encode())]
            found += some
        return BitMap(found)

    def _in_block(self, block: bytes, first: int, end: int, rows: BitMap) -> list[int]:
        if self._halves:
            return _rows_where(partial(self._next_after_gap, block), block, first)
        if self._required:
            some = _rows_where(partial(block.find, self._required), block, first)
            return some if self._is_all_required else self._tested(block, first, some, rows)
        if self._is_anchored or rows.range_cardinality(first, end) * 4 < end - first:
            return self._tested(block, first, range(first, end), rows)
        return _rows_where(partial(self._next_match, block), block, first)

    def _tested(self, block: bytes, first: int, some: Iterable[int], rows: BitMap) -> list[int]:
        wanted = some_rows(block, first, [row for row in some if row in rows])
        return [row for row, text in wanted if self._regex.search(text)]

    def _next_match(self, block: bytes, start: int) -> int:
        found = self._regex.search(block, start)
        return found.start() if found and found.start() < len(block) else -1

    def _next_after_gap(self, block: bytes, start: int) -> int:
        """The next place where the pattern's tail follows its head."""
        assert self._halves
        head, tail = self._halves
        while found := tail.search(block, start):
            if head.search(memoryview(block)[: found.start()]):
                return int(found.start())
            start = found.start() + 1
        return -1

    def excerpt(self, text: str) -> Excerpt | None:
        text = compose(text)
        if self._bounded:
            matches, width = self._bounded.finditer(patterns.with_boundaries_marked(text)), 3
        else:
            matches, width = self._regex.finditer(text), 1
        spans = [(found.start() // width, found.end() // width) for found in islice(matches, 10)]
        return around(text, spans, text.rfind("\n", 0, spans[0][0]) + 1) if spans else None


def _composed(block: bytes) -> bytes:
    return ROW_END.join(
        compose(text.decode()).encode() if any(mark in text for mark in _COMBINING) else text
        for text in block.split(ROW_END)
    )


def _rows_where(find: Callable[[int], int], block: bytes, row: int) -> list[int]:
    """The rows in which `find` lands. It is called once for each, and for none between them."""
    rows, start = [], 0
    while (position := find(start)) >= 0:
        while start <= position:  # `index` is several times faster a byte than `count`
            start, row = block.index(ROW_END, start) + 1, row + 1
        rows.append(row - 1)
    return rows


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
            "The pattern is not valid RE2 ({reason}). RE2 has no look-around or back-references; "
            "for plain text, use <fixed_strings>.",
            reason=reason.replace("(?m)", "")[:200],
        ) from None


def on_every_core(scan: Scan, rows: BitMap, progress: Progress) -> BitMap:
    """The union of `scan` over parts of the rows."""
    if len(rows) < MANY_ROWS:
        return scan(rows)
    size = min(len(rows) // _FEWEST_PARTS + 1, _LARGEST_PART)
    parts = [rows[start : start + size] for start in range(0, len(rows), size)]
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    found = BitMap()
    for done, part in enumerate(_forked(scan, parts) if can_fork else map(scan, parts), 1):
        found |= part
        progress(Message("Reading the texts"), min(done * size, len(rows)), done / len(parts))
    return found


def _forked(scan: Scan, parts: list[BitMap]) -> Iterator[BitMap]:
    """A child inherits the open index, so it reads the same state even if the file is replaced."""
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    from jp_enterprise_query.index.workers import worker_count

    cores, fork = worker_count(), multiprocessing.get_context("fork")
    try:
        with ProcessPoolExecutor(cores, fork, _inherited.append, (scan,)) as pool:
            yield from pool.map(_scan_part, parts)
    except BrokenProcessPool:
        raise CompanyError("A process died while scanning. Run the search again.") from None


def _scan_part(rows: BitMap) -> BitMap:
    return _inherited[0](rows)
