"""The record of what happened to companies, in state/changes/: a JSON Lines file for each month."""

import json
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from json.encoder import encode_basestring
from pathlib import Path
from typing import BinaryIO, NamedTuple

from jp_enterprise_query.corpus.freshness import REGISTER
from jp_enterprise_query.messages import Message, labels, some_of
from jp_enterprise_query.textfiles import append_text, replacing, write_text

KIND_LABELS = labels(
    "new", "renamed", "moved", "closed", "merged", "absorbed", "revived", "withdrawn"
)
KINDS = tuple(KIND_LABELS)

Marks = dict[str, list[int]]  # by month: its file's size, and a checksum of its last bytes
_MARKED_BYTES = 256

_decode = json.JSONDecoder().decode


_FILE = "changes.checksums.json"
_BLOCK = 1 << 20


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
    return change.before is not None and change.source != REGISTER


class _Checksum(NamedTuple):
    month: str
    start: int
    end: int
    crc32: int
    mtime: int = 0


class LogChecksums:
    """They show when lines have gone from the log.

    They are kept in state/, so a backup brings its own. One that fails is kept beside the new ones,
    until the file is put back or the user accepts the loss.
    """

    def __init__(self, state: Path, marks: Mapping[str, Sequence[int]] | None = None) -> None:
        """The index's `marks` stand in where the folder has no checksums."""
        self._state = state
        self._accepted: list[str] = []  # the months whose loss the user knows of
        self._checksums = [
            _Checksum(month, max(0, size - _MARKED_BYTES), size, crc32)
            for month, (size, crc32) in (marks or {}).items()
        ]
        self._saved = b""
        with suppress(OSError, ValueError, TypeError, KeyError):
            self._saved = (state / _FILE).read_bytes()
            saved = json.loads(self._saved)
            self._checksums = [_Checksum(*each) for each in saved["checksums"]]
            self._accepted = saved["accepted"]

    def file(self, month: str) -> Path:
        return self._state / "changes" / f"{month}.jsonl"

    def damaged(self, first: str = "", last: str = "9999", *, thorough: bool = False) -> list[str]:
        """The months that have lost lines. Unless `thorough`, an untouched file is not read."""
        among = (each for each in self._checksums if first <= each.month <= last)
        return sorted({each.month for each in among if not self._holds(each, thorough)})

    def notes(self, first_day: str = "", last_day: str = "9999") -> list[str]:
        """On the losses in this period, be they accepted or not."""
        first, last = first_day[:7], last_day[:7]
        if damaged := self.damaged(first, last):
            return [self.describe(damaged)]
        if lost := [month for month in self._accepted if first <= month <= last]:
            return [Message("Changes of {months} were lost from the log.", months=some_of(lost, 3))]
        return []

    def describe(self, months: Sequence[str]) -> str:
        return Message(
            "The change log of {months} is missing, cut or altered, so changes are lost. Put those "
            "files of {folder} back from a backup, or go on without them: `company verify "
            "--accept-loss`.",
            months=some_of(months, 3),
            folder=self._state / "changes",
        )

    def update(self) -> None:
        """Take in what was appended. Like the two below, it is for the folder's one writer."""
        untouched = {each.month: each for each in self._checksums if self._is_untouched(each)}
        months = sorted(path.stem for path in self._state.glob("changes/*.jsonl"))
        failed = [each for each in self._checksums if not self._holds(each)]
        self._save([*failed, *(untouched.get(month) or self._of(month) for month in months)])

    def release(self, month: str) -> None:
        """Call this before rewriting a month's file. A loss that it already has stays known."""
        self._save([c for c in self._checksums if c.month != month or not self._holds(c, True)])

    def accept_loss(self) -> list[str]:
        """Returns the months that were damaged."""
        damaged = self.damaged(thorough=True)
        self._accepted = sorted({*self._accepted, *damaged})
        self._checksums = [each for each in self._checksums if each.month not in damaged]
        self.update()
        return damaged

    def _save(self, checksums: list[_Checksum]) -> None:
        self._checksums = checksums
        text = json.dumps({"checksums": checksums, "accepted": self._accepted}) + "\n"
        if text.encode() != self._saved:
            write_text(self._state / _FILE, text)
            self._saved = text.encode()

    def _of(self, month: str) -> _Checksum:
        status = self.file(month).stat()
        crc32 = self._crc32(month, 0, status.st_size)
        return _Checksum(month, 0, status.st_size, crc32, status.st_mtime_ns)

    def _is_untouched(self, checksum: _Checksum) -> bool:
        with suppress(FileNotFoundError):
            status = self.file(checksum.month).stat()
            return (status.st_size, status.st_mtime_ns) == (checksum.end, checksum.mtime)
        return False

    def _holds(self, checksum: _Checksum, thorough: bool = False) -> bool:
        if not thorough and self._is_untouched(checksum):
            return True
        with suppress(FileNotFoundError):
            return self._crc32(checksum.month, checksum.start, checksum.end) == checksum.crc32
        return False

    def _crc32(self, month: str, start: int, end: int) -> int:
        crc32 = 0
        with self.file(month).open("rb") as file:
            for offset in range(file.seek(start), end, _BLOCK):
                crc32 = zlib.crc32(file.read(min(_BLOCK, end - offset)), crc32)
        return crc32
