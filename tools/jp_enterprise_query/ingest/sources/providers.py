"""The lists of providers, WAM NET's and the health ministry's, with a row for a site's service."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from typing import NamedTuple

from jp_enterprise_query.corpus.company import Company, Value
from jp_enterprise_query.corpus.name_evidence import is_spelling
from jp_enterprise_query.ingest.records import Conflict, Record, Rejected, Skipped
from jp_enterprise_query.ingest.sources.enriching import (
    NUMBER,
    Cells,
    Enriching,
    Layout,
    read_field,
)
from jp_enterprise_query.ingest.sources.source import SECOND_HAND, trusted
from jp_enterprise_query.japanese.addresses import address_key
from jp_enterprise_query.japanese.identifiers import number_in, own_website, phone_digits, site_key
from jp_enterprise_query.japanese.names import legal_form_of, name_key
from jp_enterprise_query.messages import Message
from jp_enterprise_query.tables.rows import Row

NAME = "法人の名称"

_PERHAPS_A_PERSON = Message(
    "a private person, or a provider with no legal form and no number of its own"
)
# The share of two names' characters that must agree, by whether one contains the other.
_RATIO_IF_CONTAINED, _RATIO_OTHERWISE = 0.6, 0.85
_SAME_VALUE = {"phone": phone_digits, "website": site_key}


_READING, _CITY, _STREET = "法人の名称_かな", "法人住所（市区町村）", "法人住所（番地以降）"


class Provider(NamedTuple):
    """Who a row says that it is about."""

    names: tuple[str, ...]  # as written, and perhaps its reading
    address: str = ""


class Providers(Enriching):
    """Its needed columns start with the number, the provider's name and the service."""

    dates_records = keeps_rows = True
    replaces = frozenset(["services"])
    most_unnumbered = 0.25

    def scope_of(self, row: Row) -> str:
        return row.cells[2]

    def screen(self, row: Row) -> None:
        # In a damaged row, the number and the name may be in any cell.
        cells = re.split('[",;\t]+', row.text) if row.problem else row.cells[:2]
        if not any(number_in(cell) or legal_form_of(cell) for cell in cells):
            raise Skipped(_PERHAPS_A_PERSON)

    def fill(self, record: Record, cells: Cells) -> None:
        if not (service := cells[self.headings[2]]):
            raise Rejected(Message("no {heading}", heading=self.headings[2]))
        record.values["services"], record.topics = (service,), frozenset([service])
        record.detail = Provider((cells[NAME],))

    def check(self, record: Record, company: Company) -> None:
        """Providers type their numbers themselves, and some give their city's or their parent's."""
        provider: Provider = record.detail
        known = [company.name, company.text("kana"), company.text("name_en"), *company.former_names]
        pairs = ((name_key(a), name_key(b)) for a in provider.names for b in known)
        if any(_are_alike(a, b) for a, b in pairs if a and b):
            return
        if _is_a_branch_of(provider.names[0], company):
            return
        address = company.text("address")
        if provider.address and address_key(provider.address) == address_key(address):
            return
        if not legal_form_of(name := provider.names[0]):
            raise Skipped(_PERHAPS_A_PERSON)
        raise Rejected(
            Message(
                "the number is that of {name}, not of {written}",
                name=company.name,
                written=name[:80],
            )
        )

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
        return replace(first, values=values, topics=topics, unread=unread), conflicts


def _commonest_first(key: str, records: list[Record]) -> Iterator[str]:
    texts = sorted(str(record.values[key]) for record in records if key in record.values)
    meaning = _SAME_VALUE.get(key, str)
    for meant, _ in Counter(map(meaning, texts)).most_common():
        yield Counter(text for text in texts if meaning(text) == meant).most_common(1)[0][0]


def _is_a_branch_of(name: str, company: Company) -> bool:
    """Its legal name may be followed by a branch or by the site's own name."""
    words = name.split()
    starts = ("".join(words[:n]) for n in range(1, len(words)))
    return any(is_spelling(each, company) for each in (name, *filter(legal_form_of, starts)))


def _are_alike(a: str, b: str) -> bool:
    """札幌市社会福祉協議会 is neither 札幌市 nor 北海道社会福祉協議会."""
    enough = _RATIO_IF_CONTAINED if a in b or b in a else _RATIO_OTHERWISE
    return a == b or SequenceMatcher(None, a[:100], b[:100]).ratio() >= enough


class Wam(Providers):
    name = "wam"
    credit = "障害福祉サービス等情報公表システム（WAM NET）を加工して作成"
    download = "https://www.wam.go.jp/content/wamnet/pcpub/top/sfkopendata/"
    layout = Layout(
        Message("WAM NET's file"),
        ("指定機関名", _READING, _CITY, "法人FAX番号", "事業所の名称", "事業所緯度", "事業所URL"),
        (NUMBER, NAME, "サービス種別", _READING, _CITY, _STREET, "法人電話番号", "法人URL"),
        file_name="sfkopendata",
    )
    trust = trusted(SECOND_HAND, "phone", "website")  # often they are a site's after all

    def fill(self, record: Record, cells: Cells) -> None:
        super().fill(record, cells)
        record.detail = Provider((cells[NAME], cells[_READING]), cells[_CITY] + cells[_STREET])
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
    )
