"""The National Tax Agency's register of corporate numbers: full files and daily differences."""

import re
from collections.abc import Callable
from functools import lru_cache

from jp_enterprise_query.corpus.company import EXTRA, Value
from jp_enterprise_query.corpus.schema import load_schema
from jp_enterprise_query.corpus.sources import REGISTER
from jp_enterprise_query.files.rows import Row
from jp_enterprise_query.ingest.records import Filing, Record, Rejected
from jp_enterprise_query.japanese.dates import read_date
from jp_enterprise_query.japanese.identifiers import read_corporate_number, read_postal_code
from jp_enterprise_query.japanese.municipalities import read_prefecture
from jp_enterprise_query.japanese.names import legal_form_of

FIELDS = 30
NUMBER, PROCESS, CORRECTION, UPDATED, EFFECTIVE, NAME, KIND = 1, 2, 3, 4, 5, 6, 8
PREFECTURE, CITY, STREET, POSTAL_CODE, ABROAD = 9, 10, 11, 15, 16
CLOSED, CAUSE, SUCCESSOR, CURRENT, NAME_EN, KANA, HIDDEN = 18, 19, 20, 23, 24, 28, 29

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

_date = lru_cache(maxsize=None)(read_date)


def is_register(row: Row) -> bool:
    cells = [cell.strip() for cell in row.cells]
    return (
        len(cells) >= 5
        and cells[NUMBER].lstrip("'=\"")[:1].isdecimal()
        and cells[PROCESS].zfill(2) in _EVENTS
        and (len(cells) > CURRENT or cells[PROCESS] == "99")
        and bool(re.match(_DATE, cells[UPDATED]))
    )


def is_difference(sample: list[Row], name: str) -> bool:
    """A difference file holds one day's updates, and alone has history and withdrawals."""
    rows = [[cell.strip() for cell in row.cells] for row in sample if is_register(row)]
    if any(cells[PROCESS] == "99" or cells[CURRENT] == "0" for cells in rows):
        return True
    if re.search("diff|差分", name.lower()):
        return True
    return len({cells[UPDATED] for cells in rows}) == 1 and not re.search("all|全", name.lower())


class Register:
    source = REGISTER

    def number_text(self, row: Row) -> str:
        return row.cells[NUMBER] if len(row.cells) > NUMBER else ""

    def read(self, row: Row, today: str) -> Record:
        cells = [cell.strip() for cell in row.cells]
        if any(cells[FIELDS:]) or (len(cells) <= CURRENT and cells[PROCESS:][:1] != ["99"]):
            raise Rejected(f"{len(cells)} fields, where the register has {FIELDS}")
        cells += [""] * (FIELDS - len(cells))  # a spreadsheet drops empty cells at the end
        try:
            return _read(cells)
        except ValueError as error:
            raise Rejected(f"a corporate number or date cannot be read: {error}") from None


def _read(cells: list[str]) -> Record:
    number, updated = read_corporate_number(cells[NUMBER]), _date(cells[UPDATED])
    if (process := cells[PROCESS].zfill(2)) not in _EVENTS:
        raise Rejected(f"unknown process code {process[:10]!r}")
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
    }
    record = Record(number, {k: v for k, v in values.items() if v}, REGISTER, updated, [], filing)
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
