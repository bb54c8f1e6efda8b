"""gBizINFO's 財務情報: up to five years of a securities report's key figures, a row for each."""

import re
from collections.abc import Iterable
from contextlib import suppress

from jp_enterprise_query.corpus.headers import SCOPES
from jp_enterprise_query.ingest.records import Conflict, Record, Rejected
from jp_enterprise_query.ingest.sources.enriching import NUMBER, Cells, read_field
from jp_enterprise_query.ingest.sources.gbizinfo import COMPANY_HEADINGS, GbizinfoFile
from jp_enterprise_query.ingest.sources.layout import Layout
from jp_enterprise_query.japanese.dates import read_date
from jp_enterprise_query.japanese.folding import fold_text
from jp_enterprise_query.wording import Message

# Banks, insurers and railways each report their revenue under another name.
_REVENUE = ("売上高", "営業収益", "営業収入", "営業総収入", "経常収益", "正味収入保険料")
_FIGURES = (*_REVENUE, "資本金", "従業員数")
_PLAIN_UNITS = ("jpy", "yen", "pure")
_DAY = r"(?:\d{4}|(?:令和|平成)[\d元]+)[年/-] ?\d+[月/-] ?\d+日?"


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
