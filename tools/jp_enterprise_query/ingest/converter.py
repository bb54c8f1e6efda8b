"""Rows into Markdown files. All rows of one number reach the same converter, in order."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from jp_enterprise_query.corpus.changes import Change, ChangeLog
from jp_enterprise_query.corpus.document import Document
from jp_enterprise_query.corpus.front_matter import BrokenFile
from jp_enterprise_query.corpus.sources import REGISTER
from jp_enterprise_query.corpus.store import Store, TooLarge, usual_file
from jp_enterprise_query.files.locations import DataFolder
from jp_enterprise_query.files.rows import Row
from jp_enterprise_query.index.batch import Batch, Filed, Preparer
from jp_enterprise_query.ingest import events
from jp_enterprise_query.ingest.inventory import Inventory
from jp_enterprise_query.ingest.merge import Conflict, create, is_outdated, merge, prefecture_in
from jp_enterprise_query.ingest.records import Record, Rejected, RowMapping, Skipped
from jp_enterprise_query.ingest.withdrawals import Withdrawals


class Job(NamedTuple):
    name: str
    mapping: RowMapping
    rows: list[Row]


class Reject(NamedTuple):
    file: str
    line: int
    reason: str
    text: str


@dataclass
class Outcome:
    rows: Counter[str] = field(default_factory=Counter)  # written, merged or unchanged
    skipped: Counter[str] = field(default_factory=Counter)  # by reason
    unread: Counter[str] = field(default_factory=Counter)  # by field
    rejects: list[Reject] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    set_aside: int = 0
    untouched: dict[str, tuple[str, int]] = field(default_factory=dict)  # file and stamp by number
    covered: set[tuple[str, str | None, str]] = field(default_factory=set)  # source, place, date
    batch: Batch = field(default_factory=Batch)


@dataclass(slots=True)
class _Draft:
    """A company while a job's rows are merged into it."""

    file: str | None
    document: Document | None
    stamp: int = 0
    as_stored: tuple[object, ...] | None = None
    rows: list[str] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    set_aside: bool = False
    taken: tuple[Row, ...] = ()

    def has_changed(self) -> bool:
        if self.as_stored is None:
            return self.document is not None
        return _state(self.document) != self.as_stored


class Converter:
    def __init__(
        self,
        folder: DataFolder,
        inventory: Inventory,
        today: str,
        *,
        known_sources: set[str],
        index: bool,
    ) -> None:
        self._folder, self._inventory, self._today = folder, inventory, today
        self._known_sources = known_sources  # a list's first import is its baseline, not news
        self._preparer = Preparer() if index else None
        self._store = Store(folder.companies)
        self._log = ChangeLog(folder.state)
        self._withdrawals = Withdrawals(folder.state)

    def __call__(self, job: Job) -> Outcome:
        outcome = Outcome()
        drafts: dict[str, _Draft] = {}
        missed: list[Change] = []
        for row in job.rows:
            try:
                if row.problem:
                    raise Rejected(row.problem)
                record = job.mapping.read(row, self._today)
                if (draft := drafts.get(record.number)) is None:
                    draft = drafts[record.number] = self._open(record)
                self._take(record, draft, outcome, missed)
                draft.taken += (row,)
            except Rejected as error:
                outcome.rejects.append(Reject(job.name, row.line, str(error), row.text))
            except Skipped as reason:
                outcome.skipped[str(reason)] += 1
        changed = {n: d for n, d in drafts.items() if d.has_changed()}
        # The log goes first: after a crash the files would no longer show what has changed.
        self._log.append([*missed, *(c for draft in changed.values() for c in draft.changes)])
        filed = []
        for number, draft in drafts.items():
            try:
                if saved := self._save(number, draft, number in changed, outcome):
                    filed.append(saved)
            except TooLarge as error:
                outcome.rejects += (
                    Reject(job.name, r.line, str(error), r.text) for r in draft.taken
                )
                continue
            for fate in draft.rows:
                outcome.rows[fate if number in changed else "unchanged"] += 1
        if self._preparer and filed:
            outcome.batch = self._preparer.prepare(filed)
        return outcome

    def _open(self, record: Record) -> _Draft:
        file = self._inventory.find(record.number, str(record.values.get("prefecture", "")))
        if file is None:
            return _Draft(None, None)
        stamp = self._store.stamp(file)
        try:
            document = self._store.read(file)
        except BrokenFile as error:
            raise Rejected(f"mend {file} first; line {error.line}: {error.reason}") from None
        return _Draft(file, document, stamp, _state(document))

    def _take(self, record: Record, draft: _Draft, outcome: Outcome, missed: list[Change]) -> None:
        document, filing = draft.document, record.filing
        if filing and filing.event == "withdrawn":
            self._withdraw(record, draft, missed)
            return
        if document is None:
            if self._withdrawals.bars(record):
                raise Skipped("a number that the register has withdrawn")
            if "name" not in record.values:
                raise Rejected("no company name")
            draft.document = document = create(record)
            draft.rows.append("written")
            if filing:
                draft.changes += events.announced(record)
            elif record.source in self._known_sources:
                draft.changes.append(events.first_seen(record))
            place = document.prefecture
        elif is_outdated(document, record):
            merge(document, record)
            if filing and not filing.is_correction:
                missed += (c for c in events.announced(record) if not self._log.has(c))
            raise Skipped("history, or older than the register's last word")
        else:
            self._merge(record, document, draft, outcome)
            place = prefecture_in(record, document)
        if record.unread:
            outcome.unread.update(record.unread)
        outcome.covered.add((record.source, place, record.date))

    def _merge(self, record: Record, document: Document, draft: _Draft, outcome: Outcome) -> None:
        state, before = _state(document), events.Before.of(document, record.source)
        outcome.conflicts += merge(document, record)
        if _state(document) == state:
            draft.rows.append("unchanged")
            return
        draft.rows.append("merged")
        has_baseline = record.source in self._known_sources
        draft.changes += events.news(record, before, document, has_baseline=has_baseline)

    def _withdraw(self, record: Record, draft: _Draft, missed: list[Change]) -> None:
        document = draft.document
        if self._withdrawals.add(record):
            missed += events.announced(record)
        if document is None or is_outdated(document, record):
            raise Skipped("the withdrawal of a number that is not here")
        draft.set_aside |= document.has_edits() or list(document.sources) != [REGISTER]
        draft.document = None
        draft.rows.append("merged")

    def _save(self, number: str, draft: _Draft, changed: bool, outcome: Outcome) -> Filed | None:
        store, document = self._store, draft.document
        if draft.set_aside and draft.file:
            store.copy(draft.file, self._folder.state / "set_aside")
            outcome.set_aside += 1
        if document is None:
            if draft.file:
                store.remove(draft.file)
                outcome.removed.append(number)
            return None
        # A file that no edit has touched needs no second look at its address.
        place = document.company().text("prefecture") if draft.file else document.prefecture
        file = usual_file(number, place)
        if draft.file not in (None, file) and store.exists(file):
            file = draft.file or file  # never over another file of the same number
        if not changed and file == draft.file:
            outcome.untouched[number] = file, draft.stamp
            return None
        if changed:
            store.write(draft.file or file, document)
        if draft.file and draft.file != file:  # written, then moved: never two files at once
            store.move(draft.file, file)
        self._inventory.add(number)
        return Filed(document, file, store.stamp(file))


def _state(document: Document | None) -> tuple[object, ...] | None:
    """What makes a file worth writing again. The day on which a list was re-read does not."""
    if document is None:
        return None
    return dict(document.values), set(document.sources), document.sources.get(REGISTER)
