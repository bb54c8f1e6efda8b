"""Licence lists: the health ministry's for food, and any city's. A row is one site's licence.

Each list is a source of its own. An edition replaces what the list said of the cities that it has.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import cast

from jp_enterprise_query.batches import batched
from jp_enterprise_query.corpus.lists import shown_as_header
from jp_enterprise_query.corpus.sites import CONTACTS, LICENCES, SITES, Site
from jp_enterprise_query.errors import BadRequest, NoIndex
from jp_enterprise_query.index import workers
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.ingest.file_names import read_file_name
from jp_enterprise_query.ingest.joining import Join, Joiner
from jp_enterprise_query.ingest.records import (
    Candidate,
    Conflict,
    Edition,
    Input,
    NumberFirst,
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
from jp_enterprise_query.tables.rows import DITTO_MARKS, Row, without_dittos

FOOD, PREFIX = (
    "food",
    "licences_",
)  # what `fetch` calls the ministry's; the start of any list's name
MINISTRY_FILE = "{code}_food_business_all"
_BATCH = 5000  # rows
_GONE = re.compile("廃業|廃止|失効|取消")

# Why a row is skipped, by the code that it carries to the worker.
_SKIPPED: dict[str, str] = {
    "person": PERHAPS_A_PERSON,
    "gone": Message("a licence that has closed or lapsed"),
    "absent": Message("a company that is not here"),
}


class Licences(SiteList):
    download = "https://i2fas.mhlw.go.jp/faspub/page/opendatadownload.jsp"
    replaces = frozenset([LICENCES])
    per_topic = (LICENCES, SITES, CONTACTS)
    lacks_numbers = True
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
        first = dict(zip(columns.header, rows[0].cells if rows else (), strict=False))
        if "行番号" in first and (code := first.get("自治体コード", "")).isdecimal():
            stem = MINISTRY_FILE.format(code=code.zfill(5)[-5:])  # under any name
        date = date_in(titles) or date_in_name(candidate.table.name) or date
        edition = Edition(PREFIX + stem[:80], candidate.table.name, date, version=version)
        about = [*(" ".join(row.cells) for row in titles), candidate.table.name]
        reading = _Reading(columns, edition, about, candidate.index)
        reader = _Reader(edition.source, date)
        joined = reading.rows(chain(rows, candidate.table.rows))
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
    """One table's rows, each with its company's number, or with why it has none.

    A row becomes its number, city and reason to be skipped; and if it is joined, its operator's
    name and address, its `Site`, and its kinds.
    """

    def __init__(
        self, columns: LicenceColumns, edition: Edition, about: Sequence[str], index: Path | None
    ) -> None:
        """`about` is the titles and the name, which may tell the kind and the city."""
        self._columns, self._edition = columns, edition
        kinds = filter(None, map(kind_in, [*about, *columns.header]))
        self._kind = next((kind.name for kind in kinds), "")
        places = (parse_address(re.sub(r"^.*[/\\:]", "", text)) for text in about)
        self._place = next((p.prefecture + (p.city or "") for p in places if p.prefecture), "")
        self._index, self._joiner = index, cast(Joiner | None, None)

    def rows(self, rows: Iterable[Row]) -> Iterator[Row]:
        """A long list is shared among workers, each of which remembers its own operators."""
        self._day = self._edition.date or self._edition.downloaded
        batches = batched(self._without_dittos(rows), _BATCH)
        first = next(batches, [])
        processes = workers.worker_count() * (len(first) == _BATCH)

        def jobs() -> Iterator[tuple[int, list[Row]]]:
            for batch in chain([first], batches):
                shares: list[list[Row]] = [[] for _ in range(processes or 1)]
                for row in batch:
                    shares[hash(self._columns.operator_of(row.cells)) % len(shares)].append(row)
                yield from enumerate(shares)

        try:
            with closing(workers.run(self, jobs(), processes)) as results:
                yield from chain.from_iterable(results)
        finally:
            if self._joiner:
                self._joiner.index.close()

    def _without_dittos(self, rows: Iterable[Row]) -> Iterator[Row]:
        above: list[str] = []
        for line, cells, text, problem in rows:
            if cells != self._columns.header:  # which may recur on every page
                has_dittos = any(mark in text for mark in DITTO_MARKS)
                above = list(without_dittos(above, cells)) if has_dittos else cells
                yield Row(line, above, "", problem)

    def __call__(self, rows: list[Row]) -> list[Row]:
        with suppress(NoIndex):  # then there is no company to join
            self._joiner = self._joiner or (self._index and Joiner(Index(self._index))) or None
        return list(map(self._joined, rows))

    def _joined(self, row: Row) -> Row:
        texts = self._columns.read(row.cells)
        own_address = _whole(texts["operator_address"])
        where = self._where(_whole(texts["site_address"]) or own_address, "".join(texts["area"]))
        city = (where.prefecture or "") + (where.city or "") or "?"

        def skipped(why: str) -> Row:
            """With none of its text, so that a private person's reaches no file."""
            return Row(row.line, ["", city, why], "", None)

        number = next(filter(None, map(number_in, texts["number"])), "")
        operator = next(filter(None if number else _is_a_corporation, texts["operator"]), "")
        if not (operator or number):
            return skipped("person")
        if texts["closed"] or any(map(_GONE.search, texts["status"])):
            return skipped("gone")
        if any(is_older(end, self._day) for end in filter(None, map(_last_day, texts["end"]))):
            return skipped("gone")
        if not self._joiner or (number and not self._joiner.has(number)):
            return skipped("absent")
        if own_address and where.city and "site_address" not in self._columns:
            own_address = city + where.rest
        is_settled = number or row.problem
        found = Join(number) if is_settled else self._joiner.join(operator, own_address, where)
        if not (found.number or found.doubt or row.problem):
            return skipped("absent")
        name, kinds = " ".join(texts["site"]), self._kinds(texts["kind"])
        if problem := row.problem or found.doubt:  # for the review
            text = ", ".join(filter(None, [operator, own_address, name, city + where.rest, *kinds]))
            return Row(row.line, [found.number, city, ""], text, problem)
        site = site_of(name, where, "".join(texts["phone"][:1]), "".join(texts["website"][:1]))
        if kinds and not any(not (kind := kind_in(each)) or kind.has_premises for each in kinds):
            site = Site("", "", "", "")
        return Row(
            row.line, [found.number, city, "", operator, own_address, *site, *kinds], "", None
        )

    def _where(self, address: str, area: str) -> Address:
        """A city's list may leave the city's name out."""
        where = parse_address(address, parse_address(area).prefecture if area else None)
        return where if where.city else parse_address((area or self._place) + address)

    def _kinds(self, cells: Sequence[str]) -> list[str]:
        kinds = [kind for cell in cells[:1] for kind in read_kinds(cell)]
        return kinds if any(map(kind_in, kinds)) else [*filter(None, [self._kind]), *kinds]


@lru_cache(maxsize=4096)
def _last_day(cell: str) -> str:
    """Of a date or a period. One that cannot be read ends nothing."""
    with suppress(ValueError):
        return read_date(re.split("[~〜～]|から", cell[:100])[-1].strip().removesuffix("まで"))
    return ""


def _is_a_corporation(name: str) -> bool:
    return bool(legal_form_of(name[:200]) or legal_form_of(addressee(name)))


def _whole(parts: Sequence[str]) -> str:
    """香川県, 高松市片原町4 and 片原ビル as one address. Beside its parts may stand the whole."""
    whole = ""
    for part in parts:
        if part.startswith(whole):
            whole = part
        elif part not in whole or part.isdecimal():
            whole += " " * whole[-1:].isdecimal() + part
    return whole


@dataclass(frozen=True)
class _Reader(NumberFirst):
    source: str
    date: str

    def read(self, row: Row) -> Record:
        number, city, _, operator, address, *rest = row.cells
        detail = SiteRow((operator,), address, Site(*rest[:4]), tuple(rest[4:]))
        return Record(number, {}, self.source, self.date, topics=frozenset([city]), detail=detail)
