"""The National Tax Agency's register of corporate numbers: full files and daily differences."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import chain

from jp_enterprise_query.corpus.company import EXTRA, Value
from jp_enterprise_query.corpus.document import Document
from jp_enterprise_query.corpus.schema import load_schema
from jp_enterprise_query.ingest.blocks import above_header
from jp_enterprise_query.ingest.records import (
    Candidate,
    Edition,
    Filing,
    Input,
    Record,
    Rejected,
    RowReader,
)
from jp_enterprise_query.ingest.sources.source import (
    AUTHORITY,
    NAME_FIELDS,
    PLACE_FIELDS,
    Source,
    trusted,
)
from jp_enterprise_query.japanese.dates import read_date
from jp_enterprise_query.japanese.identifiers import read_corporate_number, read_postal_code
from jp_enterprise_query.japanese.municipalities import read_prefecture
from jp_enterprise_query.japanese.names import legal_form_of
from jp_enterprise_query.messages import Message
from jp_enterprise_query.tables.rows import Row

FIELDS = 30
NUMBER, PROCESS, CORRECTION, UPDATED, EFFECTIVE, NAME, KIND = 1, 2, 3, 4, 5, 6, 8
PREFECTURE, CITY, STREET, POSTAL_CODE, ABROAD = 9, 10, 11, 15, 16
CLOSED, CAUSE, SUCCESSOR, NUMBERED, CURRENT = 18, 19, 20, 22, 23
NAME_EN, KANA, HIDDEN = 24, 28, 29

LEGAL_FORMS = {
    "101": "国の機関",
    "201": "地方公共団体",
    "301": "株式会社",
    "302": "有限会社",
    "303": "合名会社",
    "304": "合資会社",
    "305": "合同会社",
    "401": "外国会社等",
}
_EVENTS = {
    "01": "new",
    "11": "renamed",
    "12": "moved",
    "13": "moved",
    "21": "closed",
    "22": "revived",
    "71": "absorbed",
    "72": None,  # a merger was voided
    "81": None,  # the name was struck out
    "99": "withdrawn",
}
_BY_MERGER = "11"
_DATE = r"\d+[-/.]\d+[-/.]\d|[45]\d{4}$"  # or Excel's count of days
_FULL_FILE = re.compile(r"all_(\d{8})")
_PART = re.compile(r"(?:\d{8}|[a-z])[_-](0\d)(?![\w-])|part\W?_?(\d\d?)(?!\d)")

_date = cache(read_date)


class Register(Source):
    name = "register"
    credit = "国税庁法人番号公表サイト（国税庁）を加工して作成 (Public Data License 1.0)"
    download = "https://www.houjin-bangou.nta.go.jp/download/"
    has_history = True
    owns = frozenset(
        ["name", "legal_form", "address", "prefecture", "city", "closed", "successor", "hidden"]
    )
    # A row is a whole record.
    replaces = owns.union(NAME_FIELDS, PLACE_FIELDS, ["dropped"]) - {"name"}
    most_unnumbered, most_leaving = 0, 0.05  # it lacks only those that were withdrawn or moved away
    trust = trusted(AUTHORITY, "name", "registered", *replaces)

    def recognise(self, candidate: Candidate) -> Input | None:
        sample = candidate.sample
        if (first := next((n for n, row in enumerate(sample) if _is_filing(row)), None)) is None:
            return None
        # A damaged first row is a reject, unlike a title or a header that someone added.
        while first and sample[first - 1].cells[0].isdecimal():
            first -= 1
        edition = _edition(candidate.table.name, list(filter(_is_filing, sample)))
        rows = chain(above_header(sample[:first]), sample[first:], candidate.table.rows)
        return Input(candidate.table, edition, _track_sequence_numbers(rows, edition))

    def scope_of(self, row: Row) -> str:
        return row.cells[PREFECTURE] if len(row.cells) > PREFECTURE else ""

    def absent(self, document: Document, date: str, scope: str) -> Record | None:
        """It has moved to a prefecture that is not loaded, or its number was withdrawn."""
        number = str(document.values["corporate_number"])
        return Record(number, {"dropped": True}, self.name, date, is_superseded=True)

    def would_list(self, editions: Sequence[Edition], document: Document) -> bool:
        """A file covers only its own prefectures, and no corporation newer than its date."""
        date = document.provenance.sources[self.name]
        place = document.prefecture or ""
        return any(place in each.prefectures and date <= each.as_of for each in editions)


def _is_filing(row: Row) -> bool:
    cells = [cell.strip() for cell in row.cells]
    return (
        len(cells) >= 5
        and cells[NUMBER].lstrip("'=\"")[:1].isdecimal()
        and cells[PROCESS].zfill(2) in _EVENTS
        and (len(cells) > CURRENT or cells[PROCESS] == "99")
        and bool(re.match(_DATE, cells[UPDATED]))
    )


def _edition(file: str, sample: list[Row]) -> Edition:
    """What the name and the first rows tell, which is all that is known if the import dies."""
    name, records = file.lower(), []
    for row in sample:
        with suppress(Rejected):
            records.append(_Filings().read(row))
    edition = Edition(Register.name, file, is_difference=_is_difference(sample, name))
    places = (str(record.values.get("prefecture", "")) for record in records)
    edition.add_coverage((record.date for record in records), places)
    if not edition.is_difference:
        if part := _PART.search(name):
            edition.part = int(part[1] or part[2])
        if dated := _FULL_FILE.search(name):  # a small prefecture has days with no change
            with suppress(ValueError):
                edition.date = _date(dated[1])
    return edition


def _is_difference(sample: list[Row], name: str) -> bool:
    """A difference file holds one day's updates, and alone has history and withdrawals."""
    rows = [[cell.strip() for cell in row.cells] for row in sample]
    if any(cells[PROCESS] == "99" or cells[CURRENT] == "0" for cells in rows):
        return True
    if re.search("diff|差分", name):
        return True
    return len({cells[UPDATED] for cells in rows}) == 1 and not re.search("all|全", name)


def _track_sequence_numbers(
    rows: Iterable[Row], edition: Edition
) -> Iterator[tuple[RowReader, Row]]:
    """Rows are numbered from 1 through all the parts of a file, which shows what is left out."""
    reader, first, last = _Filings(), 10**9, 0
    for row in rows:
        if (text := row.cells[0].strip()).isdecimal() and len(text) < 10:
            if (sequence := int(text)) > last:
                last = sequence
            if sequence < first:
                first = sequence
        yield reader, row
    edition.first_row, edition.last_row = min(first, last), last


class _Filings:
    def number_text(self, row: Row) -> str:
        return row.cells[NUMBER] if len(row.cells) > NUMBER else ""

    def may_be_a_company(self, row: Row) -> bool:
        return len(row.cells) > 1 or bool(row.problem)

    def read(self, row: Row) -> Record:
        cells = list(map(str.strip, row.cells))
        if any(cells[FIELDS:]) or (len(cells) <= CURRENT and cells[PROCESS:][:1] != ["99"]):
            raise Rejected(
                Message(
                    "{count} fields, where the register has {fields}",
                    count=len(cells),
                    fields=FIELDS,
                )
            )
        cells += [""] * (FIELDS - len(cells))  # a spreadsheet drops empty cells at the end
        try:
            return _read(cells)
        except ValueError as error:
            raise Rejected(
                Message("a corporate number or date cannot be read: {error}", error=error)
            ) from None


def _read(cells: list[str]) -> Record:
    number, updated = read_corporate_number(cells[NUMBER]), _date(cells[UPDATED])
    if (process := cells[PROCESS].zfill(2)) not in _EVENTS:
        raise Rejected(Message("unknown process code {process!r}", process=process[:10]))
    event = _EVENTS[process]
    unread: dict[str, str] = {}
    filing = Filing(
        "merged" if event == "closed" and cells[CAUSE] == _BY_MERGER else event,
        _date(cells[EFFECTIVE]) if cells[EFFECTIVE] else updated,
        is_correction=cells[CORRECTION] == "1",
        is_history=cells[CURRENT] == "0",
    )
    values: dict[str, Value | None] = {
        "corporate_number": number,
        "name": cells[NAME],
        "kana": cells[KANA],
        "name_en": cells[NAME_EN],
        "legal_form": LEGAL_FORMS.get(cells[KIND]) or legal_form_of(cells[NAME]),
        "prefecture": read_prefecture(cells[PREFECTURE]) if cells[PREFECTURE] else None,
        "city": cells[CITY],
        "address": "".join(cells[PREFECTURE : STREET + 1]) or cells[ABROAD],
        "closed": cells[CLOSED] and (_optional("closed", _date, cells[CLOSED], unread) or "yes"),
        "successor": cells[SUCCESSOR]
        and _optional("successor", read_corporate_number, cells[SUCCESSOR], unread),
        "postal_code": _optional("postal_code", read_postal_code, cells[POSTAL_CODE], unread),
        "hidden": cells[HIDDEN] == "1",
        "updated": updated,
        "registered": _optional("registered", _date, cells[NUMBERED], unread),
    }
    given = {key: value for key, value in values.items() if value}
    record = Record(number, given, Register.name, updated, [], filing)
    for field, text in unread.items():
        record.values[EXTRA + load_schema()[field].label] = text
        record.unread.append(field)
    return record


def _optional(field: str, read: Callable[[str], str], text: str, unread: dict[str, str]) -> str:
    try:
        return text and read(text)
    except ValueError:
        unread[field] = text
        return ""
