"""Checking the index against itself and against every file."""

import zlib
from dataclasses import dataclass

from jp_enterprise_query.corpus.company import Company
from jp_enterprise_query.corpus.store import Problem, Store
from jp_enterprise_query.files.locations import DataFolder
from jp_enterprise_query.index.progress import Progress, silent
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.index.rows import completed
from jp_enterprise_query.index.texts import row_text
from jp_enterprise_query.wording import Message, joined

_FILES_BETWEEN_REPORTS = 1000


@dataclass(frozen=True)
class Verification:
    files: int
    companies: int
    problems: tuple[Problem, ...]


def verify(folder: DataFolder, progress: Progress = silent) -> Verification:
    """Read every file and compare its values with the index's. A damaged index raises NoIndex."""
    store, problems, files = Store(folder.companies), [], 0
    with Index(folder.db) as index, index.reading():
        progress(Message("Checking the database"), 0, None)
        index.check_integrity()
        if store.pack:
            progress(Message("Checking the pack"), 0, None)
            store.pack.check()
        rows = _Rows(index)
        for file in store.files():
            if files % _FILES_BETWEEN_REPORTS == 0:
                progress(Message("Comparing files"), files, min(1, files / max(1, len(index.live))))
            files += 1
            document, found = store.examine(file)
            problems += found
            if document and (reason := rows.tick_off(Company(completed(document, index.schema)))):
                problems.append(Problem(file, 1, reason))
        missing = index.files(rows.unseen)
        problems += (
            Problem(file, 1, Message("in the index, but no such file")) for file in missing
        )
        return Verification(files, len(index.live), tuple(sorted(problems, key=str)))


class _Rows:
    """The index's rows, each waiting for its file."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self.unseen = index.live.copy()
        # One block of text serves many files only in id order, so the texts are read beforehand.
        self._checksums = index.texts.checksums()

    def tick_off(self, company: Company) -> str | None:
        """Why the index does not hold this company as it is, if it does not."""
        row = self._index.rows_of([company.corporate_number]).get(company.corporate_number)
        if row is None:
            return Message("not in the index")
        if row not in self.unseen:
            return Message("another file has the same number")
        self.unseen.remove(row)
        [held] = self._index.companies_at([row])
        keys = {*company.values, *held.values} - {"description"}
        differing = sorted(key for key in keys if company[key] != held[key])
        if self._checksums[row] != zlib.crc32(row_text(company.values)):
            differing.append(Message("text"))
        return (
            Message("the index differs in {differing}", differing=joined(differing))
            if differing
            else None
        )
