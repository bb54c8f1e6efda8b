"""--out: a file that appears whole or not at all."""

import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from jp_enterprise_query.corpus.freshness import Freshness
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.files.atomic import replacing
from jp_enterprise_query.files.spreadsheets import EXCEL_ROWS, Grid, Pairs, Worksheet, write_xlsx
from jp_enterprise_query.search.page import Page
from jp_enterprise_query.service.output.columns import Column
from jp_enterprise_query.service.output.formats import describe, grid

_JAPANESE = {
    "Companies": "企業一覧",
    "About": "検索条件",
    "Command": "コマンド",
    "Applied": "条件",
    "Found": "該当件数",
    "Note": "注記",
    "Data date": "データ基準日",
    "Exported": "出力日時",
    "Source": "出典",
    "Report": "集計",
    "Chart data": "グラフのデータ",
    "Total": "合計",
    "Others": "その他",
    "(unknown)": "（不明）",
    "Share": "構成比",
    "Share of each row": "行ごとの構成比",
    "Share of the total": "全体に対する構成比",
    "In my list": "リスト内の数",
    "Share in my list": "リスト内の割合",
    "the largest {n}": "上位{n}件",
    "without the unknown": "不明を除く",
    "with estimates": "推定を含む",
    ", ": "、",
    "{field} is unknown for {n:,} of {total:,}.": "{total:,}件のうち{n:,}件は、{field}が不明です。",
    "{field} is an estimate for {n:,}.": "{n:,}社の{field}は推定です。",
    "A company may be in several groups of {field}.": "{field}は複数該当を含みます。",
    "{n:,} were left out, since {field} is unknown.": "{field}が不明な{n:,}社は除いています。",
    "{n:,} may not match, since {field} is unknown.": "{field}が不明な{n:,}社も含めています。",
    "Review": "要確認",
    "(none of these)": "（該当なし）",
}


def write_text(path: Path, parts: Iterable[str], *, for_excel: bool) -> None:
    encoding = "utf-8-sig" if for_excel else "utf-8"  # without the mark Excel reads cp932
    with replacing(path) as temporary, temporary.open("w", encoding=encoding, newline="") as file:
        file.writelines(parts)


def write_workbook(path: Path, count: int, sheets: Iterable[Worksheet]) -> None:
    """`count` is the number of rows on the first sheet."""
    if count >= EXCEL_ROWS:
        raise BadRequest(
            f"{count:,} rows are more than a sheet's {EXCEL_ROWS - 1:,}. "
            "Add a filter or --limit, or write a .csv file."
        )
    with replacing(path) as temporary:
        write_xlsx(temporary, sheets)


def rows_sheet(page: Page, columns: Sequence[Column], language: str) -> Grid:
    shown = {n for n, column in enumerate(columns) if column.is_always_shown}
    return Grid(in_language(language, "Companies"), *grid(page, columns), shown)


def about(page: Page, freshness: Freshness, command: str, language: str) -> Pairs:
    """What someone who is handed the workbook needs in order to trust it."""
    from jp_enterprise_query.ingest.sources import source_named

    entries = [
        ("Command", command),
        ("Applied", describe(page.applied)),
        ("Found", f"{page.total:,}"),
        *(("Note", note) for note in page.notes),
        ("Data date", freshness.data_date or ""),
        ("Exported", time.strftime("%Y-%m-%d %H:%M")),
        *(
            ("Source", f"{source_named(n).credit}, {dates}")
            for n, dates in freshness.sources.items()
        ),
    ]
    return about_sheet(entries, language)


def about_sheet(entries: Iterable[tuple[str, str]], language: str) -> Pairs:
    pairs = [(in_language(language, label), text) for label, text in entries if text]
    return Pairs(in_language(language, "About"), pairs)


def in_language(language: str, label: str) -> str:
    return _JAPANESE[label] if language == "ja" else label
