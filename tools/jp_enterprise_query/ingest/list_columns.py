"""Which columns of a user's list are about the company, and which about a person or a dealing."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from jp_enterprise_query.corpus.address_parts import PARTS, stray_parts
from jp_enterprise_query.corpus.company import EXTRA
from jp_enterprise_query.corpus.headers import Column, Headers
from jp_enterprise_query.corpus.output_columns import added_columns, fields_by_heading, worked_out
from jp_enterprise_query.ingest.records import ListKind
from jp_enterprise_query.japanese.folding import fold_text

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
