"""A user's list as people lay it out, for import, match and --ids alike."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, zip_longest

from jp_enterprise_query.corpus.headers import Headers
from jp_enterprise_query.corpus.output_columns import (
    added_columns,
    is_about_sheet,
    is_matched,
    is_review_sheet,
    read_choices,
)
from jp_enterprise_query.japanese.folding import fold_text
from jp_enterprise_query.japanese.identifiers import number_in
from jp_enterprise_query.japanese.names import legal_form_of
from jp_enterprise_query.japanese.units import UNIT
from jp_enterprise_query.tables.delimited import IsLabel
from jp_enterprise_query.tables.rows import Row, Table

_SAMPLE_ROWS = 200
_ONLY_A_UNIT = re.compile(rf"\W*(?:単位\W*)?(?:{UNIT}|[千万]?[人名]|千?\W?(?:ドル|usd))\W*")


Rows = list[list[str]]


class Sheets:
    """The tables of a file. Those that an earlier match added are set aside as they pass."""

    def __init__(self, tables: Iterable[Table]) -> None:
        self._tables = tables
        self.about: Rows = []
        self.reviews: list[Rows] = []
        self.our_names: list[str] = []

    def __iter__(self) -> Iterator[tuple[Table, list[Row]]]:
        """Each of the user's tables and its first rows. A matched one waits for its review."""
        matched = []
        for table in self._tables:
            sample = list(islice(table.rows, _SAMPLE_ROWS))
            if not (first := cells_of(sample)):
                continue
            if is_review_sheet(first):
                self.reviews.append(first + cells_of(table.rows))
                self.our_names.append(table.sheet)
            elif is_about_sheet(first):
                self.about += first
                self.our_names.append(table.sheet)
            elif is_matched(first):
                matched.append((replace(table, rows=iter(list(table.rows))), sample))
            else:
                yield table, sample
        yield from matched

    def whole(self) -> list[tuple[Table, list[Row]]]:
        """Each of the user's tables with all its rows, the matched ones first."""
        tables = [(table, [*sample, *table.rows]) for table, sample in self]
        return sorted(tables, key=lambda its: not is_matched(cells_of(its[1][:_SAMPLE_ROWS])))

    @property
    def choices(self) -> dict[str, str]:
        return read_choices(self.reviews)


def cells_of(rows: Iterable[Row]) -> Rows:
    return [row.cells for row in rows]


def is_second_header(
    header: Sequence[str], cells: Sequence[str], names: Container[int], is_label: IsLabel
) -> bool:
    """Whether a row has units, or divides a header that spans several columns.

    `names` are the positions of the columns that say which company a row is.
    """
    pairs = enumerate((a.strip(), b.strip()) for a, b in zip_longest(header, cells, fillvalue=""))
    added = {n: (top, cell) for n, (top, cell) in pairs if cell not in ("", top)}
    if any(n in names for n in added):
        return False
    texts = [cell for _, cell in added.values()]
    if any(re.search(r"\d", cell) and not (is_unit(cell) or is_label(cell)) for cell in texts):
        return any(map(is_unit, texts)) and not any(map(number_in, cells))
    is_divided = len({top for top, _ in added.values()} - {""}) < len(added) > 1
    return is_divided or any(is_unit(cell) or is_label(cell) for cell in texts)


def is_unit(cell: str) -> bool:
    return bool(_ONLY_A_UNIT.fullmatch(fold_text(cell[:100])))


def joined_header(header: Sequence[str], second: Sequence[str], headers: Headers) -> list[str]:
    """従業員数 over 男性 and 女性 is 従業員数(男性) and 従業員数(女性)."""
    joined, span = [], ""
    ours = min(added_columns(second).values(), default=len(second))  # which no heading spans
    for n, (top, cell) in enumerate(zip_longest(header, second, fillvalue="")):
        span, cell = top.strip() or (span if n < ours else ""), cell.strip()
        if cell in ("", span):
            joined.append(cell or top)
        elif not span or (headers.is_label(cell) and not _is_about_another(span, headers)):
            joined.append(cell)
        else:
            joined.append(f"{span}({cell.strip('()（）')})")
    return joined


def _is_about_another(span: str, headers: Headers) -> bool:
    """規模 only groups its columns, while 親会社 or 代表者 changes whose 住所 it is."""
    return headers.is_label(span) or bool(re.search("親|子会社|担当|前[期年]|工場|支店", span))


def shown_as_header(cells: Sequence[str]) -> str:
    """If the row is rather a company's, its other cells may be private."""
    is_a_company = [bool(legal_form_of(cell[:200]) or number_in(cell)) for cell in cells]
    if any(is_a_company) or any(re.search(r"\d-\d+-\d|@", cell[:200]) for cell in cells):
        cells = [cell if tells else "…" for cell, tells in zip(cells, is_a_company, strict=True)]
    return ", ".join(cells)[:200]
