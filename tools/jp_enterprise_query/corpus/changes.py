"""The record of what happened to companies, in state/changes/: a JSON Lines file for each month."""

import json
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from json.encoder import encode_basestring
from pathlib import Path
from typing import BinaryIO, NamedTuple

from jp_enterprise_query.corpus.freshness import FORMAT_1_REGISTER
from jp_enterprise_query.corpus.log_checksums import LogChecksums
from jp_enterprise_query.files.atomic import append_text, replacing
from jp_enterprise_query.wording import labels

KIND_LABELS = labels(
    "new", "renamed", "moved", "closed", "merged", "absorbed", "revived", "withdrawn"
)
KINDS = tuple(KIND_LABELS)

Marks = dict[str, list[int]]  # by month: its file's size, and a checksum of its last bytes
_MARKED_BYTES = 256

_decode = json.JSONDecoder().decode


class Change(NamedTuple):
    date: str  # when the register published it, or another source was imported
    kind: str
    corporate_number: str
    effective: str  # when it happened, as far as the source says
    source: str
    before: str | None = None
    after: str | None = None


class ChangeLog:
    def __init__(self, state: Path) -> None:
        self._folder = state / "changes"
        self._logged: dict[str, set[int]] = {}

    def append(self, changes: Iterable[Change]) -> None:
        months = defaultdict(list)
        for change in changes:
            cells = ["null" if cell is None else encode_basestring(cell) for cell in change]
            months[change.date[:7]].append(f"[{','.join(cells)}]")  # thrice json.dumps's speed
        for month, lines in months.items():
            append_text(self._folder / f"{month}.jsonl", "\n".join(lines) + "\n")

    def retract(self, is_false: Callable[[Change], bool]) -> None:
        for month in self._sizes():
            with self._open(month) as file:
                lines = file.readlines()
            kept = [line for line in lines if not ((its := _parsed(line)) and is_false(its))]
            if len(kept) < len(lines):
                LogChecksums(self._folder.parent).release(month)
                with replacing(self._folder / f"{month}.jsonl") as temporary:
                    temporary.write_bytes(b"".join(kept))

    def has(self, change: Change) -> bool:
        """Whether an earlier import recorded this."""
        month = change.date[:7]
        if month not in self._logged:
            self._logged[month] = {hash(c[:3]) for _, c in self.read(month)}
        return hash(change[:3]) in self._logged[month]

    def marks(self) -> Marks:
        return {month: self._mark(month, size) for month, size in self._sizes().items()}

    def continues(self, marks: Marks) -> bool:
        """Whether the log has only been appended to since the marks were taken."""
        sizes = self._sizes()
        return all(
            sizes.get(month, -1) >= size and self._mark(month, size) == [size, checksum]
            for month, (size, checksum) in marks.items()
        )

    def grown(self, marks: Marks) -> dict[str, int]:
        """The months that have lines past their marks, each with where those start."""
        spans = ((month, marks.get(month, [0])[0], size) for month, size in self._sizes().items())
        return {month: start for month, start, end in spans if start < end}

    def read(self, month: str, offset: int = 0) -> Iterator[tuple[int, Change]]:
        """Each change with its offset. It has repeats where an import was run again."""
        with suppress(FileNotFoundError), self._open(month) as lines:
            lines.seek(offset)
            for line in lines:
                if change := _parsed(line):
                    yield offset, change
                offset += len(line)

    def read_at(self, month: str, offsets: Iterable[int]) -> Iterator[Change | None]:
        with self._open(month) as lines:
            for offset in offsets:
                lines.seek(offset)
                yield _parsed(lines.readline())

    def _open(self, month: str) -> BinaryIO:
        return open(f"{self._folder}/{month}.jsonl", "rb")

    def _sizes(self) -> dict[str, int]:
        return {path.stem: path.stat().st_size for path in sorted(self._folder.glob("*.jsonl"))}

    def _mark(self, month: str, size: int) -> list[int]:
        with self._open(month) as file:
            start = file.seek(max(0, size - _MARKED_BYTES))
            return [size, zlib.crc32(file.read(size - start))]


def _parsed(line: bytes) -> Change | None:
    try:
        return Change(*_decode(line.decode().removeprefix("\ufeff")))
    except (ValueError, TypeError):
        return None  # cut short by a full disk; the next import wrote it again


def without_repeats(logged: Iterable[Change]) -> list[Change]:
    """An event may be logged again by a correction, or by an import that was run twice.

    The newest come first.
    """
    seen: set[tuple[str, ...]] = set()
    kept = []
    logged = sorted(logged, key=lambda change: (change.before is None, change.date))
    times = Counter(filter(_is_from_a_list, logged))
    for change in logged:
        # What a list changed and changed back on one day did not happen.
        if (n := times[change]) and n <= times[
            change._replace(before=change.after, after=change.before)
        ]:
            continue
        event = change.corporate_number, change.kind, change.after or ""
        keys = {(*event, "published", change.date), (*event, "effective", change.effective)}
        if seen.isdisjoint(keys):
            kept.append(change)
        seen |= keys
    return newest_first(kept)


def newest_first(changes: Iterable[Change]) -> list[Change]:
    ordered = sorted(changes, key=lambda c: (c.corporate_number, KINDS.index(c.kind)))
    return sorted(ordered, key=lambda change: change.date, reverse=True)


def _is_from_a_list(change: Change) -> bool:
    return change.before is not None and change.source != FORMAT_1_REGISTER
