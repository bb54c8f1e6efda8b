"""The register of those who may issue qualified invoices. It has no header."""

import re
import time
from collections.abc import Iterable
from itertools import chain

from jp_enterprise_query.corpus.company import Company, Value
from jp_enterprise_query.corpus.document import Document
from jp_enterprise_query.ingest.records import (
    Candidate,
    Conflict,
    Edition,
    Input,
    Record,
    Rejected,
    Skipped,
    is_older,
)
from jp_enterprise_query.ingest.sources.enriching import changed_layout, date_in_name, number_of
from jp_enterprise_query.ingest.sources.source import AUTHORITY, Source, trusted
from jp_enterprise_query.japanese.dates import read_date
from jp_enterprise_query.messages import Message
from jp_enterprise_query.tables.rows import Row

FIELDS = 24
NUMBER, PROCESS, KIND, LATEST, REGISTERED, UPDATED, CANCELLED, LAPSED = 1, 2, 4, 6, 7, 8, 9, 10

_PERSON, _CORPORATION, _DELETED = "1", "2", "99"
_HISTORY = "0"
_PROCESSES = ("01", "02", "03", "04", _DELETED)
_FILE_NAME = r"(?:^|[:/])[hjk]_all_\d{8}"
_WITHHELD = "(withheld: it may be a person's)"
# The day's changes, and the full files of unincorporated bodies and of people.
_NOT_A_PART = r"diff|差分|(?:^|[:/])[jk]_all"


class Invoice(Source):
    name = "invoice"
    credit = (
        "国税庁適格請求書発行事業者公表サイト（国税庁）を加工して作成 (Public Data License 1.0)"
    )
    download = "https://www.invoice-kohyo.nta.go.jp/download/zenken"
    creates_companies = False
    replaces = frozenset(["invoice"])
    trust = trusted(AUTHORITY, *replaces)
    parts, covers_everyone, most_unnumbered = 5, True, 0

    def recognise(self, candidate: Candidate) -> Input | None:
        sample, name = candidate.sample, candidate.table.name
        entries = [row for row in sample if _is_entry(row.cells)]
        if len(entries) * 2 < len(sample):
            return None
        if sum(len(row.cells) == FIELDS for row in entries) * 2 < len(entries):
            how = Message(
                "it has {count} columns, not {fields}", count=len(entries[0].cells), fields=FIELDS
            )
            raise changed_layout(candidate, Message("the invoice register"), how)
        edition = Edition(self.name, name, date_in_name(name))
        edition.is_difference = bool(re.search(_NOT_A_PART, name.lower()))
        if part := re.search(r"_0?0(\d)(?:\.\w+)*$", name):
            edition.part = int(part[1])
        has_header = not re.search(r"\d", sample[0].text)  # which someone has added
        rows = chain(sample[1:] if has_header else sample, candidate.table.rows)
        reader = _Entries(time.strftime("%Y-%m-%d"))
        return Input(candidate.table, edition, ((reader, _redacted(row)) for row in rows))

    def refuse_if_changed(self, candidate: Candidate) -> None:
        if re.search(_FILE_NAME, candidate.table.name.lower()):
            how = Message("its second column is no T and 13 digits, or its third no process code")
            raise changed_layout(candidate, Message("the invoice register"), how)

    def screen(self, row: Row) -> None:
        if row.cells[KIND] == _PERSON and not row.problem:
            raise Skipped(Message("a private person"))
        if row.cells[LATEST:][:1] == [_HISTORY]:
            raise Skipped(Message("history of the invoice register"))

    def combine(self, records: Iterable[Record]) -> tuple[Record, list[Conflict]]:
        """The latest row decides. A corporation may register again on the day that it lapses."""
        return max(records, key=lambda record: (record.date, record.values["invoice"])), []

    def absent(self, document: Document, date: str, scope: str) -> Record | None:
        company, origin = Company(document.values), document.origin("invoice")
        known_since = max(company.text("registered"), origin.date if origin else "")
        # Unincorporated bodies are in a file of their own.
        if company.corporate_number[1] == "7" or is_older(date, known_since):
            return None
        return Record(company.corporate_number, {"invoice": False}, self.name, "")


def _is_entry(cells: list[str]) -> bool:
    return (
        len(cells) > LAPSED
        and bool(re.fullmatch(r"T\d{13}", cells[NUMBER].strip()))
        and cells[0].strip().isdecimal()
        and cells[PROCESS].strip().zfill(2) in _PROCESSES
    )


def _redacted(row: Row) -> Row:
    """Without the name and address, which may be a person's: not even a reject keeps them."""
    cells = [cell.strip() for cell in (*row.cells, *[""] * LAPSED)[: LAPSED + 1]]
    problem = row.problem
    if len(row.cells) != FIELDS:
        problem = problem or Message(
            "{count} fields, where the invoice register has {fields}",
            count=len(row.cells),
            fields=FIELDS,
        )
    if cells[LATEST] == _HISTORY and not problem:  # it has no kind, so it may be a person's too
        return Row(row.line, [*[""] * LATEST, _HISTORY], _WITHHELD, None)
    if cells[KIND] != _CORPORATION and (problem or cells[PROCESS] != _DELETED or cells[KIND]):
        if cells[KIND] != _PERSON:
            problem = problem or Message("it does not say that it is a corporation")
        return Row(row.line, [*[""] * KIND, cells[KIND]], _WITHHELD, problem)
    return Row(row.line, cells, row.text if problem else "", problem)


class _Entries:
    def __init__(self, today: str) -> None:
        self._today = today

    def number_text(self, row: Row) -> str:
        return row.cells[NUMBER]

    def may_be_a_company(self, row: Row) -> bool:
        return bool(row.problem)

    def read(self, row: Row) -> Record:
        cells = row.cells
        try:
            start, updated, *ends = (day and read_date(day) for day in cells[REGISTERED:])
        except ValueError as error:
            raise Rejected(Message("a date cannot be read: {error}", error=error)) from None
        # Any of these days may still lie ahead.
        is_valid = "" < start <= self._today and not any("" < day <= self._today for day in ends)
        values: dict[str, Value] = {"invoice": is_valid and cells[PROCESS] != _DELETED}
        return Record(number_of(cells[NUMBER]), values, Invoice.name, updated)
