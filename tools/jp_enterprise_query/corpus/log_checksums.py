"""Checksums of the change log, which show when lines have gone from it.

They are kept in state/, so a backup brings its own. One that fails is kept beside the new ones,
until the file is put back or the user accepts the loss.
"""

import json
import zlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from jp_enterprise_query.files.atomic import write_text
from jp_enterprise_query.wording import Message, some_of

_FILE = "changes.checksums.json"
_MARKED_BYTES = 256  # at the end of a file, which an index's mark covers
_BLOCK = 1 << 20


class _Checksum(NamedTuple):
    month: str
    start: int
    end: int
    crc32: int
    mtime: int = 0


class LogChecksums:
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
