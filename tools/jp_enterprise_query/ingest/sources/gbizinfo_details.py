"""gBizINFO's files beside the basic one, with a row for each office, year, subsidy or award."""

import re
from collections.abc import Iterable
from contextlib import suppress

from jp_enterprise_query.corpus.headers import SCOPES
from jp_enterprise_query.ingest.records import Candidate, Conflict, Input, Record, Rejected
from jp_enterprise_query.ingest.sources.enriching import (
    NUMBER,
    Cells,
    Layout,
    changed_layout,
    first_and_all,
    heading_key,
    read_field,
)
from jp_enterprise_query.ingest.sources.gbizinfo import COMPANY_HEADINGS, GbizinfoFile
from jp_enterprise_query.ingest.sources.source import OFFICIAL, trusted
from jp_enterprise_query.japanese.amounts import is_blank, read_count
from jp_enterprise_query.japanese.dates import read_date
from jp_enterprise_query.japanese.folding import fold_text
from jp_enterprise_query.messages import OR, Message, joined

# Banks, insurers and railways each report their revenue under another name.
_REVENUE = ("売上高", "営業収益", "営業収入", "営業総収入", "経常収益", "正味収入保険料")
_FIGURES = (*_REVENUE, "資本金", "従業員数")
_PLAIN_UNITS = ("jpy", "yen", "pure")
_DAY = r"(?:\d{4}|(?:令和|平成)[\d元]+)[年/-] ?\d+[月/-] ?\d+日?"


_GRANT_HEADINGS = (*COMPANY_HEADINGS, "証明日", "名称", "対象", "発行元")
_METADATA = "キー情報"  # and all that follows it
_RIGHTS = {"特許": "patents", "意匠": "designs", "商標": "trademarks"}


class Offices(GbizinfoFile):
    name, file = "gbizinfo_offices", "Jigyousyojoho"
    layout = Layout(
        Message("gBizINFO's {file}", file="事業所情報"),
        (
            *COMPANY_HEADINGS,
            "名称(カナ)",
            "事業所住所",
            "事業所住所(カナ)",
            "被保険者数",
            "全喪年月日",
        ),
        (NUMBER, "被保険者数", "全喪年月日"),
        file_name=file,
    )
    replaces = frozenset(["insured"])
    trust = trusted(OFFICIAL, *replaces)

    def fill(self, record: Record, cells: Cells) -> None:
        count, left = cells["被保険者数"], cells["全喪年月日"]
        if left and not is_blank(left):
            record.values["insured"] = 0
        elif not count or is_blank(count):
            record.detail = "uncounted"
        else:
            try:
                record.values["insured"] = read_count(count)
            except ValueError as error:
                raise Rejected(f"被保険者数 {count[:40]!r}: " + str(error)) from None

    def combine(self, records: Iterable[Record]) -> tuple[Record, list[Conflict]]:
        """Offices have no id, so two equal rows are two offices."""
        (record, offices), total, has_uncounted = first_and_all(records), 0, False
        for office in offices:
            total += int(str(office.values.get("insured", 0)))
            has_uncounted |= bool(office.detail)
        record.values = {} if has_uncounted and not total else {"insured": total}
        return record, []


class Finance(GbizinfoFile):
    name, file = "gbizinfo_finance", "Zaimujoho"
    layout = Layout(
        Message("gBizINFO's {file}", file="財務情報"),
        (*COMPANY_HEADINGS, "会計基準", "回次", "売上高(単位)", "営業総収入", "正味収入保険料"),
        (NUMBER, "事業年度", "回次", *_FIGURES, *(f"{figure}(単位)" for figure in _FIGURES)),
        file_name=file,
    )
    dates_records = keeps_rows = True

    def fill(self, record: Record, cells: Cells) -> None:
        if not (years := re.fullmatch(r"([0-9]{1,2})(?:\.0)?", cells["回次"])):
            raise Rejected(
                Message(
                    "回次 {text!r} is no number, so the row's year is unknown",
                    text=cells["回次"][:40],
                )
            )
        record.detail = int(years[1])  # years before the newest, which every row names
        with suppress(ValueError, IndexError):
            day = read_date(re.findall(_DAY, fold_text(cells["事業年度"]))[-1])
            record.date = f"{int(day[:4]) - record.detail}{day[4:7]}" if record.detail else day
        revenue = next(
            (heading for heading in _REVENUE if cells[heading].strip("-－0")), _REVENUE[0]
        )
        fields = {"revenue_yen": revenue, "capital_yen": "資本金", "employees": "従業員数"}
        for field, heading in fields.items():
            if figure := cells[heading].strip("-－") and cells[heading]:
                unit = cells[f"{heading}(単位)"]
                unit = "" if fold_text(unit).rpartition(":")[2] in _PLAIN_UNITS else unit
                read_field(record, field, figure + unit, heading)
        # A securities report's key figures are those of the filer alone.
        scopes = (scope for field, scope in SCOPES.items() if field in record.values)
        record.values |= dict.fromkeys(scopes, "単体")

    def combine(self, records: Iterable[Record]) -> tuple[Record, list[Conflict]]:
        """Only the newest year is used, even where it leaves a figure out."""
        every = list(records)
        newest = min(record.detail for record in every)
        ties = sorted((r for r in every if r.detail == newest), key=lambda r: str(r.values))
        return super().combine(ties)


class _Counted(GbizinfoFile):
    """A row counts as one in the field that the source replaces."""

    def fill(self, record: Record, cells: Cells) -> None:
        record.values = dict.fromkeys(self.replaces, 1)

    def combine(self, records: Iterable[Record]) -> tuple[Record, list[Conflict]]:
        record, every = first_and_all(records)
        record.values = dict.fromkeys(self.replaces, sum(1 for _ in every))
        return record, []


class Subsidies(_Counted):
    name, file = "gbizinfo_subsidies", "Hojokinjoho"
    layout = Layout(
        Message("gBizINFO's {file}", file="補助金情報"),
        (*_GRANT_HEADINGS, "金額"),
        (NUMBER, "金額"),
        file_name=file,
    )
    replaces = frozenset(["subsidies"])
    trust = trusted(OFFICIAL, *replaces)


class Contracts(_Counted):
    name, file = "gbizinfo_contracts", "Chotatsujoho"
    layout = Layout(
        Message("gBizINFO's {file}", file="調達情報"),
        (*COMPANY_HEADINGS, "受注日", "件名", "落札価格", "組織名"),
        (NUMBER, "件名", "落札価格"),
        file_name=file,
    )
    replaces = frozenset(["contracts"])
    trust = trusted(OFFICIAL, *replaces)


class Patents(GbizinfoFile):
    name, file = "gbizinfo_patents", "Tokkyojoho"
    layout = Layout(
        Message("gBizINFO's {file}", file="特許情報"),
        (
            *COMPANY_HEADINGS,
            "特許/意匠/商標",
            "出願年月日",
            "特許_FI分類_コード値",
            "商標_類_コード値",
            "文献固定アドレス",
        ),
        (NUMBER, "特許/意匠/商標", "登録番号"),
        file_name=file,
    )
    replaces = frozenset(_RIGHTS.values())
    trust = trusted(OFFICIAL, *replaces)

    def fill(self, record: Record, cells: Cells) -> None:
        if not (field := _RIGHTS.get(kind := cells["特許/意匠/商標"])):
            raise Rejected(
                Message("{kind!r} is none of {kinds}", kind=kind[:40], kinds=joined(_RIGHTS))
            )
        record.values = dict.fromkeys(_RIGHTS.values(), 0)
        if number := cells["登録番号"]:  # else it is only applied for
            record.values[field], record.detail = 1, (field, number)

    def combine(self, records: Iterable[Record]) -> tuple[Record, list[Conflict]]:
        """A right has a row for each class that it is filed under."""
        record, every = first_and_all(records)
        numbers: dict[str, set[str]] = {field: set() for field in _RIGHTS.values()}
        for field, number in filter(None, (each.detail for each in every)):
            numbers[field].add(number)
        record.values = {field: len(its) for field, its in numbers.items()}
        return record, []


class _Certified(GbizinfoFile):
    """名称 is the certificate or the award, and not the company."""

    replaces = frozenset(["certifications"])

    def fill(self, record: Record, cells: Cells) -> None:
        if not (title := " ".join(cells["名称"].split())):
            raise Rejected(Message("no {heading}", heading="名称"))
        record.values["certifications"], record.detail = (title,), title

    def combine(self, records: Iterable[Record]) -> tuple[Record, list[Conflict]]:
        record, every = first_and_all(records)
        record.values["certifications"] = tuple(sorted({each.detail for each in every}))
        return record, []


class Awards(_Certified):
    name, file = "gbizinfo_awards", "Hyoshojoho"
    layout = Layout(
        Message("gBizINFO's {file}", file="表彰情報"),
        (*_GRANT_HEADINGS, "部門"),
        (NUMBER, "名称", "部門", "備考"),
        file_name=file,
    )


class Certifications(_Certified):
    name, file = "gbizinfo_certifications", "TodokedeNinteijoho"
    layout = Layout(
        Message("gBizINFO's {file}", file="届出・認定情報"),
        (*_GRANT_HEADINGS, "部門"),
        (NUMBER, "名称", "部門"),
        file_name=file,
    )

    def recognise(self, candidate: Candidate) -> Input | None:
        """The file of awards has one column more, and under another heading would pass for this."""
        if (header := self.layout.find(candidate)) and not self.layout.matches_file_name(candidate):
            headings = candidate.sample[header.row].cells[: header.position(_METADATA)]
            known = set(map(heading_key, ("", NUMBER, *self.layout.marks)))
            if strange := [each for each in headings if heading_key(each) not in known]:
                title = Message(
                    "gBizINFO's {file}", file=joined(["届出・認定情報", "表彰情報"], OR)
                )
                raise changed_layout(
                    candidate, title, Message("it has a column {heading}", heading=strange[0][:40])
                )
        return super().recognise(candidate)
