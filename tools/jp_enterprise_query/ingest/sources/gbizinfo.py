"""gBizINFO's basic information (基本情報) in its two layouts, and what its other files share."""

import re
from collections.abc import Sequence
from dataclasses import replace

from jp_enterprise_query.corpus.company import EXTRA
from jp_enterprise_query.corpus.headers import Column
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.ingest.blocks import find_header_with, read_blocks
from jp_enterprise_query.ingest.columns import Columns, columns_of
from jp_enterprise_query.ingest.records import Candidate, Edition, Input, Record
from jp_enterprise_query.ingest.sources.enriching import (
    NUMBER,
    Enriching,
    Layout,
    date_in_name,
    heading_key,
)
from jp_enterprise_query.ingest.sources.register import LEGAL_FORMS
from jp_enterprise_query.ingest.sources.source import (
    NAME_FIELDS,
    OFFICIAL,
    PLACE_FIELDS,
    SECOND_HAND,
    Source,
    trusted,
)
from jp_enterprise_query.japanese.dates import read_date
from jp_enterprise_query.japanese.folding import fold_text
from jp_enterprise_query.japanese.identifiers import own_website
from jp_enterprise_query.messages import Message
from jp_enterprise_query.tables.rows import Row

COMPANY_HEADINGS = ("商号または名称", "登記住所")  # in each of its files, after the number

_LAYOUT = Layout(
    Message("gBizINFO's {file}", file="基本情報"),
    (
        *COMPANY_HEADINGS,
        "登記記録の閉鎖等の事由",
        "組織種別",
        "企業規模詳細(男性)",
        "事業種目",
        "全省庁統一資格-資格等級",
    ),
    (NUMBER, "登記記録の閉鎖等の事由", "事業概要"),
    (
        *COMPANY_HEADINGS,
        "登記記録の閉鎖等年月日",
        "状態",
        "代表者名称",
        "資本金",
        "従業員数",
        "WebサイトURL",
        "事業種目",
        "設立年月日",
        "創業年",
        "組織種別",
        "更新年月日",
    ),
    full_width=29,
)
_ANY_FILE = re.compile("法人番号,(?:法人名|商号または名称),(?:.+,)?(?:本社所在地|登記住所)")
_TELLING = re.compile(
    "補助金等|府省|表彰名|届出認定等|特許意匠商標|回次|平均継続勤務年数|月平均所定外労働時間|キ情報|法人名ふりがな"
)
_UNREAD_FILES = r"(?i)(?:^|[:/])(?:Shokubajoho|Kihonjoho)(?![a-z])"
_TITLE = re.compile(
    r"(?:代表|取締役|執行役員?|[専常]務|副?[社会総学院園市町村区]長|理事長?|組合長|社員|役員|頭取|知事"
    r"|最高\w{2,4}責任者|[CＣ][A-ZＡ-Ｚ][OＯ]|兼(?![一-鿿])|兼(?=代表|[社会]長|執行|最高)"
    r"|[\s・、,/／])+"
)
_EXTRAS = (
    *("状態", "ステータス", "組織種別", "登記記録の閉鎖等の事由", "創業年", "法人代表者役職"),
    *("企業規模詳細(男性)", "企業規模詳細(女性)", "営業品目リスト", "資格等級"),
    *("全省庁統一資格-資格等級", "全省庁統一資格-営業品目"),
)


class Gbizinfo(Source):
    name, file = "gbizinfo", "Kihonjoho"
    credit = "gBizINFO（経済産業省）を加工して作成"
    download = "https://info.gbiz.go.jp/hojin/DownloadTop"
    trust = trusted(OFFICIAL, *NAME_FIELDS, *PLACE_FIELDS) | trusted(SECOND_HAND, "industry")

    def recognise(self, candidate: Candidate) -> Input | None:
        _LAYOUT.refuse_if_changed(candidate)
        if (position := find_header_with(candidate, "登記記録の閉鎖等の事由", "事業概要")) is None:
            return None

        def reader_for(header: list[str], *_: Sequence[Row]) -> Columns:
            columns = map(_wanted, columns_of(header, candidate.headers))
            return _BasicInformation(self.name, "", candidate.headers, tuple(columns))

        edition = Edition(self.name, candidate.table.name, date_in_name(candidate.table.name))
        return Input(candidate.table, edition, read_blocks(candidate, position, reader_for))

    def refuse_if_changed(self, candidate: Candidate) -> None:
        """Its files in the older layouts, and 職場情報, would pass for a user's list."""
        header = [heading_key(cell[:100]) for cell in candidate.sample[0].cells]
        is_alike = _ANY_FILE.match(",".join(header)) and any(map(_TELLING.match, header))
        if is_alike or re.search(_UNREAD_FILES, candidate.table.name):
            raise BadRequest(
                "{name} is a file of gBizINFO that is not read: one in an older layout, or its "
                "職場情報, which comes from しょくばらぼ. Nothing of it was read. Download the "
                "present files from {url}.",
                name=candidate.table.name,
                url=self.download,
            )


class GbizinfoFile(Enriching):
    credit, download = Gbizinfo.credit, Gbizinfo.download
    file: str  # as its download is called
    adds_rows = True


def _wanted(column: Column) -> Column | None:
    header = fold_text(column.header)
    if header == "事業種目":
        return Column(column.header, "industry")
    if header in _EXTRAS:
        return Column(header, None)
    # The rest are codes, and dozens of columns about the columns.
    return replace(column, yen_unit=column.yen_unit or 1) if column.field else None


class _BasicInformation(Columns):
    def read(self, row: Row) -> Record:
        record = super().read(row)
        values = record.values
        states = [values.pop(f"{EXTRA}{header}", None) for header in ("状態", "ステータス")]
        if "閉鎖" in states:
            values.setdefault("closed", "yes")
        if form := LEGAL_FORMS.get(str(values.pop(f"{EXTRA}組織種別", ""))):
            values["legal_form"] = form
        if written := str(values.get("representative", "")):
            title = found[0] if (found := _TITLE.match(written)) else ""
            values["representative"] = " ".join(written.removeprefix(title).split()) or written
            if title := " ".join(title.split()):
                values.setdefault(f"{EXTRA}法人代表者役職", title)
        # It takes these two from しょくばらぼ, with that site's ways of leaving them blank.
        if values.get("employees") == 0:
            del values["employees"]
        if website := own_website(str(values.pop("website", ""))):
            values["website"] = website
        if "founded" not in values and (year := values.get(f"{EXTRA}創業年")):
            try:
                values["founded"] = read_date(str(year))
            except ValueError:
                record.unread.append("founded")
        return record
