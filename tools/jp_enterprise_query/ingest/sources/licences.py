"""Licence lists: the health ministry's for food, and any city's. A row is one site's licence.

Each list is a source of its own. An edition replaces what the list said of the cities that it has.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from jp_enterprise_query.corpus.lists import shown_as_header
from jp_enterprise_query.corpus.sites import CONTACTS, LICENCES, SITES
from jp_enterprise_query.errors import BadRequest, NoIndex
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.ingest.file_names import read_file_name
from jp_enterprise_query.ingest.joining import Join, Joiner
from jp_enterprise_query.ingest.records import (
    Candidate,
    Conflict,
    Edition,
    Input,
    Record,
    Skipped,
    is_older,
)
from jp_enterprise_query.ingest.sources.enriching import date_in_name
from jp_enterprise_query.ingest.sources.licence_columns import LicenceColumns, find_columns
from jp_enterprise_query.ingest.sources.site_lists import (
    PERHAPS_A_PERSON,
    SiteList,
    SiteRow,
    by_topic,
    site_of,
)
from jp_enterprise_query.ingest.titles import date_in
from jp_enterprise_query.japanese.addresses import Address, parse_address
from jp_enterprise_query.japanese.dates import read_date
from jp_enterprise_query.japanese.identifiers import number_in
from jp_enterprise_query.japanese.licence_kinds import kind_in, read_kinds
from jp_enterprise_query.japanese.name_variants import addressee
from jp_enterprise_query.japanese.names import legal_form_of
from jp_enterprise_query.messages import Message
from jp_enterprise_query.tables.rows import Row, without_dittos

FOOD, PREFIX = (
    "food",
    "licences_",
)  # what `fetch` calls the ministry's; the start of any list's name
MINISTRY_FILE = "{code}_food_business_all"
_MINISTRY_HEADINGS = ["自治体コード", "行番号"]
_GONE = re.compile("廃業|廃止|失効|取消")

# Why a row is skipped, by the code that it carries to the worker.
_SKIPPED: dict[str, str] = {
    "person": PERHAPS_A_PERSON,
    "gone": Message("a licence that has closed or lapsed"),
    "absent": Message("a company that is not here"),
}


class _Cells(NamedTuple):
    """A row as the workers get it."""

    number: str = ""
    city: str = ""
    skipped: str = ""
    operator: str = ""
    operator_address: str = ""
    site: str = ""
    site_address: str = ""
    phone: str = ""
    website: str = ""
    kinds: str = ""


class Licences(SiteList):
    download = "https://i2fas.mhlw.go.jp/faspub/page/opendatadownload.jsp"
    replaces = frozenset([LICENCES])
    per_topic = (LICENCES, SITES, CONTACTS)
    joins_by_name = True
    most_unnumbered = 1.0

    def __init__(self, name: str = FOOD) -> None:
        self.name, stem = name, name.removeprefix(PREFIX)
        self.credit = f"自治体が公開する許可・届出の一覧（{stem}）を加工して作成"
        if re.fullmatch(MINISTRY_FILE.format(code="[0-9]{5}"), stem):
            self.credit = (
                "食品衛生申請等システム（厚生労働省）を加工して作成 (Public Data License 1.0)"
            )

    def recognise(self, candidate: Candidate) -> Input | None:
        if not (columns := find_columns(candidate)):
            return None
        if not ("operator" in columns or "number" in columns):
            raise BadRequest(
                "{name} looks like a list of licences, but none of its columns is plainly the "
                "operator's name: {headings}\nName it with <map> HEADER=name. For a list of your "
                "own, add `--as facts`.",
                name=candidate.table.name,
                headings=shown_as_header(columns.header),
            )
        titles, rows = candidate.sample[: columns.row], candidate.sample[columns.row + 1 :]
        stem, date, version = read_file_name(candidate.file_name)
        if columns.header[:2] == _MINISTRY_HEADINGS and rows and rows[0].cells[0].isdecimal():
            stem = MINISTRY_FILE.format(code=rows[0].cells[0].zfill(5)[-5:])  # under any name
        date = date_in(titles) or date_in_name(candidate.table.name) or date
        edition = Edition(PREFIX + stem[:80], candidate.table.name, date, version=version)
        about = [*(" ".join(row.cells) for row in titles), candidate.table.name]
        reading = _Reading(columns, edition, about)
        reader = _Reader(edition.source, date)
        joined = reading.rows(chain(rows, candidate.table.rows), candidate.index)
        return Input(candidate.table, edition, ((reader, row) for row in joined))

    def scope_of(self, row: Row) -> str:
        return row.cells[1]

    def screen(self, row: Row) -> None:
        if skipped := row.cells[2]:
            raise Skipped(_SKIPPED[skipped])

    def combine(self, records: Iterable[Record]) -> tuple[Record, list[Conflict]]:
        summed = by_topic(every := list(records))
        return replace(every[0], topics=frozenset(summed), by_topic=summed), []


class _Reading:
    """One table's rows, each with its company's number, or with why it has none."""

    def __init__(self, columns: LicenceColumns, edition: Edition, about: Sequence[str]) -> None:
        """`about` is the titles and the name, which may tell the kind and the city."""
        self._columns, self._edition = columns, edition
        kinds = filter(None, map(kind_in, [*about, *columns.header]))
        self._kind = next((kind.name for kind in kinds), "")
        places = (parse_address(re.sub(r"^.*[/\\:]", "", text)) for text in about)
        self._place = next((p.prefecture + (p.city or "") for p in places if p.prefecture), "")

    def rows(self, rows: Iterable[Row], index: Path | None) -> Iterator[Row]:
        with ExitStack() as held:
            joiner = None
            with suppress(NoIndex):  # then there is no company to join
                joiner = Joiner(held.enter_context(Index(index))) if index else None
            above: Sequence[str] = ()
            for row in rows:
                if row.cells != self._columns.header:  # which may recur on every page
                    above = without_dittos(above, row.cells)
                    yield self._joined(row, above, joiner)

    def _joined(self, row: Row, cells: Sequence[str], joiner: Joiner | None) -> Row:
        texts = partial(self._columns.texts, cells=cells)
        area = "".join(texts("area"))
        own_address = _whole(texts("operator_address"))
        where = self._where(_whole(texts("site_address")) or own_address, area)
        city = (where.prefecture or "") + (where.city or "") or "?"

        def skipped(why: str) -> Row:
            """With none of its text, so that a private person's reaches no file."""
            return Row(row.line, list(_Cells(city=city, skipped=why)), "", None)

        number = next(filter(None, map(number_in, texts("number"))), "")
        operator = next(filter(_is_a_corporation, texts("operator")), "")
        if not (operator or number):
            return skipped("person")
        if (
            texts("closed")
            or any(map(_GONE.search, texts("status")))
            or self._has_lapsed(texts("end"))
        ):
            return skipped("gone")
        if not joiner or (number and not joiner.has(number)):
            return skipped("absent")
        if own_address and "site_address" not in self._columns:
            own_address = city + where.rest if where.city else own_address
        found = Join(number) if number or row.problem else joiner.join(operator, own_address, where)
        if not (found.number or found.doubt or row.problem):
            return skipped("absent")
        read = _Cells(
            found.number,
            city,
            operator=operator or "".join(texts("operator")[:1]),
            operator_address=own_address,
            site=" ".join(texts("site")),
            site_address=city + where.rest,
            phone="".join(texts("phone")[:1]),
            website="".join(texts("website")[:1]),
            kinds="|".join(self._kinds(texts("kind"))),
        )
        text = "" if found.number else ", ".join(filter(None, read[3:]))  # for the review
        return Row(row.line, list(read), text, row.problem or found.doubt or None)

    def _where(self, address: str, area: str) -> Address:
        """A city's list may leave the city's name out."""
        where = parse_address(address, parse_address(area).prefecture if area else None)
        return where if where.city else parse_address((area or self._place) + address)

    def _kinds(self, cells: Sequence[str]) -> list[str]:
        kinds = [kind for cell in cells[:1] for kind in read_kinds(cell)]
        return kinds if any(map(kind_in, kinds)) else [*filter(None, [self._kind]), *kinds]

    def _has_lapsed(self, ends: Sequence[str]) -> bool:
        day = self._edition.date or self._edition.downloaded
        return any(is_older(end, day) for end in filter(None, map(_last_day, ends)))


@lru_cache(maxsize=4096)
def _last_day(cell: str) -> str:
    """Of a date or a period. One that cannot be read ends nothing."""
    with suppress(ValueError):
        return read_date(re.split("[~〜～]|から", cell[:100])[-1].strip().removesuffix("まで"))
    return ""


@lru_cache(maxsize=4096)
def _is_a_corporation(name: str) -> bool:
    return bool(legal_form_of(addressee(name)))


def _whole(parts: Sequence[str]) -> str:
    """香川県, 高松市片原町4 and 片原ビル as one address. A part may repeat the one before."""
    whole = ""
    for part in parts:
        whole = part if part.startswith(whole) else whole + " " * whole[-1:].isdecimal() + part
    return whole


@dataclass(frozen=True)
class _Reader:
    source: str
    date: str

    def number_text(self, row: Row) -> str:
        return row.cells[0]

    def may_be_a_company(self, row: Row) -> bool:
        return bool(row.problem)

    def read(self, row: Row) -> Record:
        cells = _Cells(*row.cells)
        kinds = tuple(filter(None, cells.kinds.split("|")))
        site = site_of(cells.site, cells.site_address, cells.phone, cells.website)
        if kinds and not any(
            (kind := kind_in(each)) is None or kind.has_premises for each in kinds
        ):
            site = site_of("", "", "", "")
        detail = SiteRow((cells.operator,), cells.operator_address, site, kinds)
        topics = frozenset([cells.city])
        return Record(cells.number, {}, self.source, self.date, topics=topics, detail=detail)
