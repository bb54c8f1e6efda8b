"""Tables with a header row: anyone's list, the EDINET code list and gBizINFO."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from jp_enterprise_query.corpus.company import EXTRA
from jp_enterprise_query.corpus.headers import Column, Headers
from jp_enterprise_query.corpus.sources import EDINET, GBIZINFO
from jp_enterprise_query.files.rows import Row
from jp_enterprise_query.ingest.cells import read_cells
from jp_enterprise_query.ingest.records import Record, Rejected, Skipped
from jp_enterprise_query.ingest.register import LEGAL_FORMS
from jp_enterprise_query.japanese.dates import read_date
from jp_enterprise_query.japanese.folding import fold_text


@dataclass(frozen=True)
class Columns:
    source: str
    columns: tuple[Column | None, ...]  # None for one that is not wanted

    def number_text(self, row: Row) -> str:
        for column, text in zip(self.columns, row.cells, strict=False):
            if column and column.field == "corporate_number":
                return text.strip()
        return ""

    def read(self, row: Row, today: str) -> Record:
        if any(map(str.strip, row.cells[len(self.columns) :])):
            raise Rejected(
                f"{len(row.cells)} cells under {len(self.columns)} headers: "
                "a delimiter inside a value needs quotes"
            )
        cells = zip(self.columns, row.cells, strict=False)
        return read_cells(((c, text) for c, text in cells if c), self.source, today)


class Edinet(Columns):
    def read(self, row: Row, today: str) -> Record:
        for column, text in zip(self.columns, row.cells, strict=False):
            if column and column.header == "提出者種別" and text.strip().startswith("個人"):
                raise Skipped("a private person")
        record = super().read(row, today)
        # For a filer with no sector, 提出者業種 repeats the filer type.
        if str(record.values.get("industry")).startswith(("内国", "外国", "個人")):
            del record.values["industry"]
        if record.values.get("capital_yen") == 0:  # under a million yen, or not reported
            del record.values["capital_yen"]
        return record


class Gbizinfo(Columns):
    def read(self, row: Row, today: str) -> Record:
        record = super().read(row, today)
        values = record.values
        states = (values.pop(f"{EXTRA}{header}", None) for header in ("状態", "ステータス"))
        if "閉鎖" in list(states):
            values.setdefault("closed", "yes")
        if form := LEGAL_FORMS.get(str(values.pop(f"{EXTRA}組織種別", ""))):
            values["legal_form"] = form
        if "founded" not in values and (year := values.get(f"{EXTRA}創業年")):
            try:
                values["founded"] = read_date(str(year))
            except ValueError:
                record.unread.append("founded")
        return record


_GBIZINFO_EXTRAS = (
    *("状態", "ステータス", "組織種別", "登記記録の閉鎖等の事由", "創業年", "法人代表者役職"),
    *("企業規模詳細(男性)", "企業規模詳細(女性)", "営業品目リスト", "資格等級"),
    *("全省庁統一資格-資格等級", "全省庁統一資格-営業品目"),
)


def mapping_for(header: Sequence[str], source: str, headers: Headers) -> Columns | None:
    """The mapping of a table under this header, or None if the row is no header."""
    columns = _distinct([headers.column(cell) for cell in header], headers)
    if len(columns) < 2 or all(column.field != "corporate_number" for column in columns):
        return None
    written = {fold_text(column.header) for column in columns}
    if {"edinetコード", "提出者種別"} <= written:
        return Edinet(EDINET, tuple(replace(column, yen_unit=10**6) for column in columns))
    if {"登記記録の閉鎖等の事由", "事業概要"} <= written:
        return Gbizinfo(GBIZINFO, tuple(map(_in_gbizinfo, columns)))
    return Columns(source, tuple(columns))


def _distinct(columns: list[Column], headers: Headers) -> list[Column]:
    """Give each column a header of its own, and each --map field to its column alone."""
    claimed = {column.field for column in columns if headers.is_mapped(column.header)}
    distinct: list[Column] = []
    for position, column in enumerate(columns, 1):
        if column.field in claimed and not headers.is_mapped(column.header):
            column = replace(column, field=None)
        if not column.header or any(column.header == other.header for other in distinct):
            column = replace(column, header=f"{column.header} (column {position})".strip())
        distinct.append(column)
    return distinct


def _in_gbizinfo(column: Column) -> Column | None:
    header = fold_text(column.header)
    if header == "事業種目":
        return Column(column.header, "industry")
    if header in _GBIZINFO_EXTRAS:
        return Column(header, None)
    return column if column.field else None  # codes, and dozens of columns about the columns
