"""Rows into Markdown files. All rows of one number reach the same converter, in order."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path

from jp_enterprise_query.corpus.change_log import Change, ChangeLog
from jp_enterprise_query.corpus.company import Company, Value
from jp_enterprise_query.corpus.document import Document, sole_source
from jp_enterprise_query.corpus.front_matter import BrokenFile
from jp_enterprise_query.corpus.loose import usual_file
from jp_enterprise_query.corpus.provenance import Provenance
from jp_enterprise_query.corpus.store import Store, TooLarge
from jp_enterprise_query.index.batch import Preparer, StoredDocument, have_same_words, revision_of
from jp_enterprise_query.ingest import events
from jp_enterprise_query.ingest.editions import Absent
from jp_enterprise_query.ingest.jobs import Job
from jp_enterprise_query.ingest.merge import create, field_headed, is_outdated, merge, prefecture_in
from jp_enterprise_query.ingest.records import Conflict, Record, Rejected, Skipped
from jp_enterprise_query.ingest.sources import source_named
from jp_enterprise_query.ingest.summary import Outcome
from jp_enterprise_query.locations import DataFolder
from jp_enterprise_query.messages import Message, joined
from jp_enterprise_query.textfiles import append_text


@dataclass(slots=True)
class _OpenCompany:
    """A company while a job's rows are merged into it."""

    file: str | None
    document: Document | None
    stamp: int = 0
    as_stored: tuple[dict[str, Value], Provenance] | None = None
    statuses: list[str] = field(default_factory=list)  # of its rows: written, merged or unchanged
    rows: list[bytes] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    set_aside: bool = False
    saved: StoredDocument | None = None

    def has_changed(self) -> bool:
        if self.as_stored is None or self.document is None:
            return (self.as_stored is None) != (self.document is None)
        return (self.document.values, self.document.provenance) != self.as_stored

    def has_same_words(self) -> bool:
        before, after = self.as_stored, self.document
        return bool(before and after and have_same_words(before[0], after.values))


_Companies = dict[str, _OpenCompany]  # by number


class Converter:
    def __init__(
        self,
        folder: DataFolder,
        store: Store,
        today: str,
        *,
        known_sources: set[str],
        index: bool,
    ) -> None:
        self._folder, self._store, self._today = folder, store, today
        self._known_sources = known_sources  # a list's first import is its baseline, not news
        self._preparer = Preparer() if index else None
        self._log = ChangeLog(folder.state)
        self._withdrawals = Withdrawals(folder.state)

    def __call__(self, job: Job) -> Outcome:
        outcome = Outcome(companies=len(job.numbers))
        companies: _Companies = {}
        with self._store.batch(f"{number:013}" for number in job.numbers):
            self._convert(job, companies, outcome)
        if self._preparer:
            new, revised, old_stamps = [], [], []
            for company in companies.values():
                if company.saved and company.has_same_words():
                    revised.append(company.saved)
                    old_stamps.append(company.stamp)
                elif company.saved:
                    new.append(company.saved)
            outcome.batch = self._preparer.prepare(new) if new else outcome.batch
            outcome.revision = revision_of(revised, old_stamps) if revised else None
        return outcome

    def _convert(self, job: Job, companies: _Companies, outcome: Outcome) -> None:
        log_only: list[Change] = []  # events that are logged though no file shows them
        if job.absent:
            self._merge_absent(job.absent, job.numbers, companies, outcome)
        for rows in job.companies:
            record, rows, conflicts = self._read(job, rows, companies, outcome)
            if record is None:
                continue
            outcome.days.add(record.date)
            rows = job.own_rows(rows)
            try:
                _place_in_edition(record, job)
                company = self._open(record, companies)
                status = self._apply(job, record, company, outcome, log_only)
            except (Rejected, Skipped) as reason:
                outcome.skip_or_reject(job, rows, reason)
                continue
            outcome.conflicts += conflicts
            company.statuses += [status] if rows else ()
            if len(rows) > 1:
                company.statuses += ["merged" if status == "written" else status] * (len(rows) - 1)
            company.rows += rows
            if record.unread:
                outcome.unread.update(record.unread)
        changed = {number: each for number, each in companies.items() if each.has_changed()}
        # The log goes first: after a crash, what is already saved would not count as news again.
        self._log.append([*log_only, *(c for company in changed.values() for c in company.changes)])
        self._withdrawals.save()
        for number, company in companies.items():
            try:
                company.saved = self._save(number, company, number in changed, outcome)
            except TooLarge as error:
                outcome.skip_or_reject(job, company.rows, error)
                continue
            for status in company.statuses:
                outcome.rows[status if number in changed else "unchanged"] += 1
        outcome.unlisted = len(changed) if job.absent else 0

    def _read(
        self, job: Job, rows: list[bytes], companies: _Companies, outcome: Outcome
    ) -> tuple[Record | None, list[bytes], Sequence[Conflict]]:
        """One company's record, those of its rows that went into it, and where they disagree."""
        if len(rows) == 1 and not source_named(job.source).per_topic:
            return self._read_row(job, rows[0], companies, outcome), rows, ()
        used: list[bytes] = []

        def records() -> Iterator[Record]:
            for row in rows:
                if record := self._read_row(job, row, companies, outcome):
                    used.append(row)
                    yield record

        if not (first := next(every := records(), None)):
            return None, used, ()
        record, conflicts = source_named(job.source).combine(chain([first], every))
        if conflicts:
            table, lines = job.row(used[0])[0], (str(job.row(row)[2].line) for row in used[:10])
            reason = Message(
                "rows of {table} that disagree, on lines {lines}", table=table, lines=joined(lines)
            )
            conflicts = [conflict._replace(reason=reason) for conflict in conflicts]
        return record, used, conflicts

    def _read_row(
        self, job: Job, marshalled: bytes, companies: _Companies, outcome: Outcome
    ) -> Record | None:
        (_, reader, row), source = job.row(marshalled), source_named(job.source)
        try:
            source.screen(row)
            if row.problem:
                raise Rejected(row.problem)
            record = reader.read(row)
            if not source.creates_companies and (held := self._open(record, companies).document):
                source.check(record, Company(held.values))
        except (Rejected, Skipped) as reason:
            outcome.skip_or_reject(job, [marshalled], reason)
            return None
        if record.date > self._today and not record.filing:
            record.date = ""  # a mistyped future date must not outrank every later import
        return record

    def _merge_absent(
        self, absent: Absent, numbers: Sequence[int], companies: _Companies, outcome: Outcome
    ) -> None:
        source = source_named(absent.source)
        for number in map(str, numbers):
            with suppress(Rejected):  # a build reports the broken file
                nothing = Record(number, {}, source.name, "")
                if not (document := self._open(nothing, companies).document):
                    continue
                if source.put_right(document, nothing):
                    outcome.put_right.add(number)
                is_covered = source.covers_everyone or source.name in document.provenance.sources
                if absent.only_repairs or not is_covered:
                    continue
                if record := source.absent(document, absent.date, absent.scope):
                    merge(document, record, self._today)

    def _open(self, record: Record, companies: _Companies) -> _OpenCompany:
        if company := companies.get(record.number):
            return company
        file = self._store.find(record.number, str(record.values.get("prefecture", "")))
        if file is None:
            return companies.setdefault(record.number, _OpenCompany(None, None))
        stamp = self._store.stamp(file)
        try:
            document = self._store.read(file, partial(_as_first_imported, record))
        except BrokenFile as error:
            raise Rejected(
                Message(
                    "fix {file} first; line {line}: {reason}",
                    file=file,
                    line=error.line,
                    reason=error.reason,
                )
            ) from None
        company = companies[record.number] = _OpenCompany(file, document, stamp, _copy_of(document))
        return company

    def _apply(
        self,
        job: Job,
        record: Record,
        company: _OpenCompany,
        outcome: Outcome,
        log_only: list[Change],
    ) -> str:
        """Apply a record, and return the status of its row."""
        document, filing = company.document, record.filing
        if filing and filing.event == "withdrawn":
            self._withdraw(record, company, log_only)
            return "merged"
        if document is None:
            company.document = document = self._create(record, company, job.limited_to)
            outcome.prefectures.add(document.prefecture or "")
            return "written"
        outcome.prefectures.add(prefecture_in(record, document))
        if is_outdated(document, record):
            merge(document, record, self._today)
            if filing and not filing.is_correction:
                log_only += (c for c in events.announced(record) if not self._log.has(c))
            raise Skipped(Message("older than what the register already says"))
        return self._merge(record, document, company, outcome)

    def _create(self, record: Record, company: _OpenCompany, limited_to: Sequence[str]) -> Document:
        if self._withdrawals.is_withdrawn(record):
            raise Skipped(Message("a number that the register has withdrawn"))
        if not source_named(record.source).creates_companies:
            raise Skipped(Message("a company that is not here"))
        if "name" not in record.values:
            raise Rejected(Message("no company name"))
        document = create(record, self._today)
        if limited_to and document.prefecture not in limited_to:
            raise Skipped(Message("a company outside this folder's prefectures"))
        if record.filing:
            company.changes += events.announced(record)
        elif record.source in self._known_sources and not source_named(record.source).only_fills:
            company.changes.append(events.first_seen(record, self._today))
        return document

    def _merge(
        self, record: Record, document: Document, company: _OpenCompany, outcome: Outcome
    ) -> str:
        values, provenance = _copy_of(document)
        source = source_named(record.source)
        if source.put_right(document, record):
            outcome.put_right.add(record.number)
        not_applied = merge(document, record, self._today)
        outcome.conflicts += not_applied.conflicts
        if not_applied.outranked or not_applied.too_small:
            outcome.outranked.update(not_applied.outranked)
            outcome.too_small.update(not_applied.too_small)
        sources = document.provenance.sources
        # A later date for the same values is written down, but only a filing's counts as new.
        is_later_filing = record.filing and sources != provenance.sources
        if (
            values == document.values
            and record.source in provenance.sources
            and not is_later_filing
        ):
            return "unchanged"
        if source.only_fills:
            return "merged"
        before = events.Before.of(values, provenance, record.source)
        has_baseline = record.source in self._known_sources
        news = events.news(record, before, document, self._today, has_baseline=has_baseline)
        is_read_again = record.filing and not is_later_filing  # by a reader that knows more
        company.changes += (c for c in news if not (is_read_again and self._log.has(c)))
        return "merged"

    def _withdraw(self, record: Record, company: _OpenCompany, log_only: list[Change]) -> None:
        document = company.document
        if self._withdrawals.add(record):
            log_only += events.announced(record)
        if document is None or is_outdated(document, record):
            raise Skipped(Message("the withdrawal of a number that is not here"))
        has_others = list(document.provenance.sources) != [record.source]
        company.set_aside |= has_others or document.has_edits()
        company.document = None

    def _save(
        self, number: str, company: _OpenCompany, changed: bool, outcome: Outcome
    ) -> StoredDocument | None:
        store, document, old_file = self._store, company.document, company.file
        if company.set_aside and old_file:
            store.copy(old_file, self._folder.state / "set_aside")
            outcome.set_aside += 1
        if document is None:
            if old_file:
                store.remove(number, old_file)
                outcome.removed.append(number)
            return None
        # A new file has no hand edits, so its address need not be parsed again.
        place = (document.searchable_values() if old_file else document.values).get("prefecture")
        file = usual_file(number, place)
        if old_file not in (None, file) and store.exists(file):
            file = old_file or file  # never over another file of the same number
        if not changed and file == old_file:
            outcome.untouched[number] = file, company.stamp
            return None
        stamp = store.write(old_file or file, document) if changed else 0
        if old_file and old_file != file:  # written, then moved: never two files at once
            stamp = store.move(old_file, file)
        return StoredDocument(document, file, stamp)


def _place_in_edition(record: Record, job: Job) -> None:
    """Raises Skipped if a newer edition has left it nothing to say."""
    source = source_named(record.source)
    record.has_siblings, record.is_repeated = job.has_siblings, job.is_repeated
    if source.creates_companies or source.dates_records:
        record.edition = job.edition
    newer = job.superseded.items()
    if newer and (scopes := {scope for scope, its in newer if int(record.number) in its}):
        record.is_superseded, record.topics = True, record.topics - scopes
        for key in [key for key in record.values if field_headed(key) in source.replaces]:
            if record.topics:
                record.values[key] = tuple(sorted(record.topics))
            else:
                del record.values[key]
        if not (record.values or (record.by_topic and record.topics)):
            raise Skipped(Message("an older edition than the one that is loaded"))


def _as_first_imported(record: Record, data: bytes) -> Document | None:
    """A guess at the stored document, which saves parsing it when the row has not changed."""
    source, date = sole_source(data) or ("", "")
    return create(record, date) if source == record.source and record.date in ("", date) else None


def _copy_of(document: Document) -> tuple[dict[str, Value], Provenance]:
    return dict(document.values), document.provenance.copy()


class Withdrawals:
    def __init__(self, state: Path) -> None:
        self._path = state / "withdrawn.tsv"
        text = self._path.read_text("utf-8", "replace") if self._path.exists() else ""
        lines = sorted(line.partition("\t") for line in text.splitlines())
        self._dates = {number: date for number, _, date in lines}
        self._unsaved: list[str] = []

    def add(self, record: Record) -> bool:
        """False if this withdrawal was known."""
        if self._dates.get(record.number, "") >= record.date:
            return False
        self._unsaved.append(f"{record.number}\t{record.date}\n")
        self._dates[record.number] = record.date
        return True

    def save(self) -> None:
        if self._unsaved:
            append_text(self._path, "".join(self._unsaved))
            self._unsaved.clear()

    def is_withdrawn(self, record: Record) -> bool:
        """Only a later row of the register itself can bring a number back."""
        date = self._dates.get(record.number)
        return date is not None and not (record.filing and record.date > date)
