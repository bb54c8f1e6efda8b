"""Which columns of a user's list are about the company, and which about a person or a match."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from jp_enterprise_query.corpus.address_parts import PARTS, stray_parts
from jp_enterprise_query.corpus.company import EXTRA
from jp_enterprise_query.corpus.headers import Column, Headers
from jp_enterprise_query.corpus.output_columns import (
    added_columns,
    added_fields,
    earlier_row,
    fields_by_heading,
    remembered_in,
    worked_out,
)
from jp_enterprise_query.ingest.columns import NUMBER, Columns
from jp_enterprise_query.ingest.records import ListKind, Record, Skipped
from jp_enterprise_query.japanese.folding import fold_text
from jp_enterprise_query.messages import Message
from jp_enterprise_query.tables.rows import Row

PLACE_COLUMNS = ("address", "prefecture", "city", "postal_code", *PARTS)

_CONTACT = re.compile(
    r"担当者(?!数)|ご担当|先方|氏名|お名前|姓名|^(?:姓|名|苗字|名字)$|役職|肩書|部署|窓口|キーマン"
    r"|(?:決[裁済]権?|面[談会]|責任|参加|申込|来[場訪]|出席|受講|対応|紹介)者(?!数)|面談相手"
    r"|^contact$|contact.?(?:name|person)|primary.?contact|(?:first|last|full).?name|job.?title"
    r"|department"
)
_OFFICER = re.compile("代表|役員|社長|取締役|representative")
_ANY_PERSON = re.compile(f"{_CONTACT.pattern}|{_OFFICER.pattern}|担当|顧客名|名前|者名?$")
_SWITCHBOARD = re.compile("代表(?!者)|会社|本社|company|main")
# In an account list, 概要 is a memo, closed is a deal's, and 更新日 is the row's.
_OF_A_DEALING = ("description", "closed", "successor", "hidden", "status", "dr_score", "updated")


_READ = {"corporate_number": NUMBER, "registered_name": "name", "registered_address": "address"}


def kind_of(header: Sequence[str]) -> ListKind:
    """An export of ours has a contact's columns only because an account list gave them."""
    is_matched = added_columns(header)
    has_contacts = _contacts(header) and not worked_out(header) & {"extra", "その他"}
    return "accounts" if is_matched or has_contacts else "facts"


def with_own_columns(columns: Sequence[Column], kind: ListKind, headers: Headers) -> list[Column]:
    """With no field for a column that only has a field's heading. What --map says stands."""
    own = {*_personal(columns, kind), *_repeated_by_an_export(columns)}
    own.update(stray_parts((column.header, column.field) for column in columns))
    if kind == "accounts":
        own.update(n for n, column in enumerate(columns) if column.field in _OF_A_DEALING)
    return [
        as_own(column) if n in own and not headers.is_mapped(column.header) else column
        for n, column in enumerate(columns)
    ]


def as_own(column: Column) -> Column:
    return replace(column, header=column.header.removeprefix(EXTRA), field=None, rank=0)


def _contacts(header: Iterable[str]) -> list[int]:
    """The positions of a contact's columns. 名前 is one only beside the company's."""
    folded = [fold_text(heading[:100]).strip() for heading in header]
    has_name = Headers().have("name", [text for text in folded if text != "名前"])
    return [
        n
        for n, text in enumerate(folded)
        if (_CONTACT.search(text) and not _OFFICER.search(text)) or (has_name and text == "名前")
    ]


def _personal(columns: Sequence[Column], kind: ListKind) -> Iterator[int]:
    """A bare フリガナ reads the name before it. A bare TEL may be any contact's."""
    contacts = _contacts(column.header for column in columns)
    is_in_doubt = bool(contacts) and kind == "accounts"
    follows_a_person = False
    for n, column in enumerate(columns):
        folded = fold_text(column.header[:100])
        if column.field == "kana" and (column.rank > 0 or (is_in_doubt and folded == "kana")):
            follows_the_name = n and columns[n - 1].field == "name"
            yield from [n] if follows_a_person or (is_in_doubt and not follows_the_name) else ()
        elif column.field == "phone" and not _SWITCHBOARD.search(folded):
            yield from [n] if is_in_doubt or (contacts and contacts[0] < n) else ()
        elif column.field == "name" or _ANY_PERSON.search(folded):
            follows_a_person = column.field != "name"


def _repeated_by_an_export(columns: Sequence[Column]) -> Iterable[int]:
    """An export has 事業内容 for the field, so its 概要 or extra.事業内容 is an own column."""
    header = [column.header for column in columns]
    if added_columns(header) or not worked_out(header):
        return ()
    fields = {heading: field.name for heading, field in fields_by_heading().items()}
    given = {fields.get(column.header) for column in columns}
    return (
        n
        for n, column in enumerate(columns)
        if column.header not in fields and column.field in given
    )


@dataclass(frozen=True)
class MatchedRows(Columns):
    added: Mapping[str, int] = field(default_factory=dict)
    choices: Mapping[str, str] = field(default_factory=dict)

    def number_text(self, row: Row) -> str:
        earlier = earlier_row(self._cells(row), self.added, self.choices)
        return earlier.corporate_number if earlier.by_hand is None else earlier.by_hand

    def may_be_a_company(self, row: Row) -> bool:
        return bool(row.problem)  # an open row is nobody's, and does not hold up pruning

    def read(self, row: Row) -> Record:
        if not (number := self.number_text(row)):
            raise Skipped(Message("a row that is not matched to a company"))
        cells = self._cells(row)
        earlier = earlier_row(cells, self.added, self.choices)
        cells[self.added[NUMBER]] = number
        # The registered name and address are read, and the user's only where there are none.
        for key, fields in (("registered_name", ["name"]), ("registered_address", PLACE_COLUMNS)):
            is_registered = bool(getattr(earlier, key)) and number == earlier.corporate_number
            for n, column in enumerate(self.columns):
                if (
                    column
                    and column.field in fields
                    and (n == self.added.get(key)) != is_registered
                ):
                    cells[n] = ""
        return super().read(row._replace(cells=cells))

    def _cells(self, row: Row) -> list[str]:
        return [*row.cells, *[""] * (len(self.columns) - len(row.cells))]


def matched_columns(
    columns: Sequence[Column], header: Sequence[str], rows: Sequence[Row]
) -> list[Column | None]:
    """Of what the match added, only a company's fields are read, and none over the user's."""
    remembered = remembered_in([header, *(row.cells for row in rows)])
    added, fields = added_columns(header), added_fields(header, remembered)
    found: list[Column | None] = [None if c.field == NUMBER else c for c in columns]
    for key, its in (("name", ["name"]), ("address", PLACE_COLUMNS)):
        if key in remembered.named:  # then a 会社名 beside it is someone else's
            for n, column in enumerate(columns):
                if column.field in its and column.header not in remembered.named.values():
                    found[n] = as_own(column)
    theirs = {c.field for n, c in enumerate(columns) if n not in fields}
    for n in fields:
        if columns[n].field in (None, *theirs, "name", *PLACE_COLUMNS):
            found[n] = None
    for name, n in added.items():
        found[n] = Column(columns[n].header, _READ[name]) if name in _READ else None
    return found
