"""The lists of providers, WAM NET's and the health ministry's, with a row for a site's service."""

import re
from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from jp_enterprise_query.corpus.company import Value
from jp_enterprise_query.errors import NoIndex
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.ingest.joining import Joiner
from jp_enterprise_query.ingest.records import (
    Candidate,
    Conflict,
    Input,
    Record,
    Rejected,
    RowReader,
    Skipped,
)
from jp_enterprise_query.ingest.sources.enriching import (
    NUMBER,
    Cells,
    Enriching,
    Layout,
    read_field,
)
from jp_enterprise_query.ingest.sources.site_lists import (
    PERHAPS_A_PERSON,
    SiteList,
    SiteRow,
    by_topic,
    is_about,
    site_of,
)
from jp_enterprise_query.ingest.sources.source import SECOND_HAND, trusted
from jp_enterprise_query.japanese.addresses import Address, parse_address
from jp_enterprise_query.japanese.identifiers import number_in, own_website, phone_digits, site_key
from jp_enterprise_query.japanese.names import legal_form_of
from jp_enterprise_query.messages import Message
from jp_enterprise_query.tables.rows import Row

NAME = "法人の名称"

_SAME_VALUE = {"phone": phone_digits, "website": site_key}


_READING, _CITY, _STREET = "法人の名称_かな", "法人住所（市区町村）", "法人住所（番地以降）"


class Providers(SiteList, Enriching):
    """Its needed columns start with the number, the provider's name and the service."""

    keeps_rows = True
    replaces = frozenset(["services"])
    most_unnumbered = 0.25

    def recognise(self, candidate: Candidate) -> Input | None:
        found = super().recognise(candidate)
        return found and found._replace(rows=self._joined(found.rows, candidate.index))

    def _joined(
        self, rows: Iterable[tuple[RowReader, Row]], path: Path | None
    ) -> Iterator[tuple[RowReader, Row]]:
        """One row in eight has no number, or another company's. It gets that of its name."""
        with ExitStack() as stack:
            joiner = None
            with suppress(NoIndex):  # then there is no company to join
                joiner = path and Joiner(stack.enter_context(Index(path)))
            for reader, row in rows:
                if joiner and not row.problem and (number := self._number_by_name(joiner, row)):
                    row = row._replace(cells=[number, *row.cells[1:]])
                yield reader, row

    def _number_by_name(self, joiner: Joiner, row: Row) -> str:
        """Nothing if its own number will do, or if the join is in doubt."""
        given, name = number_in(row.cells[0]), row.cells[1]
        company = joiner.company(given) if given else None
        if (given and (company is None or company.name == name)) or not legal_form_of(name[:200]):
            return ""
        cells = dict(zip(self.headings, row.cells, strict=True))
        site = self.site_row(cells)
        if company and is_about(site, company):
            return ""
        return joiner.join(name, site.address, self.site_address(cells)).number

    def scope_of(self, row: Row) -> str:
        return row.cells[2]

    def screen(self, row: Row) -> None:
        # In a damaged row, the number and the name may be in any cell.
        cells = re.split('[",;\t]+', row.text) if row.problem else row.cells[:2]
        if not any(number_in(cell) or legal_form_of(cell) for cell in cells):
            raise Skipped(PERHAPS_A_PERSON)

    def fill(self, record: Record, cells: Cells) -> None:
        if not (service := cells[self.headings[2]]):
            raise Rejected(Message("no {heading}", heading=self.headings[2]))
        record.values["services"], record.topics = (service,), frozenset([service])
        record.detail = self.site_row(cells)

    @abstractmethod
    def site_row(self, cells: Cells) -> SiteRow: ...

    @abstractmethod
    def site_address(self, cells: Cells) -> Address: ...

    def combine(self, records: Iterable[Record]) -> tuple[Record, list[Conflict]]:
        """Every service, and the phone and website that most rows give, in whatever order."""
        every = list(records)
        first = every[0]
        topics = frozenset(topic for record in every for topic in record.topics)
        values: dict[str, Value] = {"services": tuple(sorted(topics))}
        conflicts: list[Conflict] = []
        for key in sorted({key for record in every for key in record.values} - {"services"}):
            values[key], *others = _commonest_first(key, every)
            conflicts += (Conflict(first.number, key, values[key], other) for other in others)
        unread = sorted({field for record in every for field in record.unread})
        summed = replace(first, values=values, topics=topics, unread=unread)
        return replace(summed, by_topic=by_topic(every)), conflicts


def _commonest_first(key: str, records: list[Record]) -> Iterator[str]:
    texts = sorted(str(record.values[key]) for record in records if key in record.values)
    meaning = _SAME_VALUE.get(key, str)
    for meant, _ in Counter(map(meaning, texts)).most_common():
        yield Counter(text for text in texts if meaning(text) == meant).most_common(1)[0][0]


class Wam(Providers):
    name = "wam"
    credit = "障害福祉サービス等情報公表システム（WAM NET）を加工して作成"
    download = "https://www.wam.go.jp/content/wamnet/pcpub/top/sfkopendata/"
    layout = Layout(
        Message("WAM NET's file"),
        ("指定機関名", _READING, _CITY, "法人FAX番号", "事業所の名称", "事業所緯度", "事業所URL"),
        (NUMBER, NAME, "サービス種別", _READING, _CITY, _STREET, "法人電話番号", "法人URL"),
        (
            "事業所の名称",
            "事業所住所（市区町村）",
            "事業所住所（番地以降）",
            "事業所電話番号",
            "事業所URL",
        ),
        full_width=29,
        file_name="sfkopendata",
    )
    trust = trusted(SECOND_HAND, "phone", "website")  # often they are a site's after all

    def site_row(self, cells: Cells) -> SiteRow:
        name, _, _, *contacts = map(cells.__getitem__, self.layout.optional)
        site = site_of(name, self.site_address(cells), *contacts)
        return SiteRow((cells[NAME], cells[_READING]), cells[_CITY] + cells[_STREET], site)

    def site_address(self, cells: Cells) -> Address:
        return parse_address(cells["事業所住所（市区町村）"] + cells["事業所住所（番地以降）"])

    def fill(self, record: Record, cells: Cells) -> None:
        super().fill(record, cells)
        if cells["法人電話番号"].strip("0-"):
            read_field(record, "phone", cells["法人電話番号"], "法人電話番号")
        if website := own_website(cells["法人URL"]):
            record.values["website"] = website


class Kaigo(Providers):
    name = "kaigo"
    credit = "介護サービス情報公表システム（厚生労働省）を加工して作成 (CC BY 4.0)"
    download = "https://www.mhlw.go.jp/stf/kaigo-kouhyou_opendata.html"
    layout = Layout(
        Message("the file of 介護サービス"),
        (
            "都道府県コード又は市町村コード",
            "事業所名カナ",
            "サービスの種類",
            "方書（ビル名等）",
            NAME,
            "利用可能曜日",
            "介護保険の通常の指定基準を満たしている",
        ),
        (NUMBER, NAME, "サービスの種類"),
        ("事業所名", "住所", "電話番号", "URL", "都道府県名"),
        full_width=24,
    )

    def site_row(self, cells: Cells) -> SiteRow:
        site = site_of(cells["事業所名"], self.site_address(cells), cells["電話番号"], cells["URL"])
        return SiteRow((cells[NAME],), "", site)

    def site_address(self, cells: Cells) -> Address:
        return parse_address(cells["住所"], cells["都道府県名"] or None)
