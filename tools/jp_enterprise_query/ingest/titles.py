"""What the lines above a header say of the table: its date, and the unit of its amounts."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from statistics import median_high

from jp_enterprise_query.corpus.headers import Column
from jp_enterprise_query.corpus.schema import load_schema
from jp_enterprise_query.files.rows import Row
from jp_enterprise_query.ingest.cells import bare_figure
from jp_enterprise_query.japanese.amounts import is_foreign_money, read_unit
from jp_enterprise_query.japanese.dates import read_date
from jp_enterprise_query.japanese.folding import fold_text
from jp_enterprise_query.japanese.units import UNIT, are_too_small_for_yen
from jp_enterprise_query.japanese.yen import in_man

_AS_OF = re.compile(r"((?:令和|平成)[0-9元]+|[0-9]{4})([年/.-][0-9年月日/.-]+)末? ?(?:現在|時点)")
# Not the end of an amount, as in 資本金1億円以上.
_A_UNIT = rf"(?<![0-9一二三四五六七八九十百千万億,.])(?P<unit>{UNIT})(?!円|以|未|超)"
_ONLY_A_UNIT = rf"\W*(?:単位\W*)?{_A_UNIT}\W*"
_FOR_THE_TABLE = (
    rf"(?:単位|units?|amounts? in)[\Wは]*(?:[人名]\W+)?{_A_UNIT}",
    rf"{_A_UNIT}単位",
    rf"(?:金額は|\(|\[|【)(?:in )?{_A_UNIT}(?![0-9])",
)
_ANOTHER_AMOUNT = re.compile("売上|年商|利益|収益|資産|[^金]額|sales|revenue")


def date_in(titles: Iterable[Row]) -> str:
    """The date of a title such as 2026年10月05日現在."""
    for row in titles:
        if found := _AS_OF.search(fold_text(row.text[:1000])):
            with suppress(ValueError):
                return read_date(found[1] + found[2])
    return ""


def with_unit(
    column: Column, cells: Iterable[str], titles: Sequence[Row], header: Sequence[str] = ()
) -> tuple[Column, str]:
    """A column of amounts with the unit of its bare figures settled, and a note on that."""
    figures = [figure for cell in cells if (figure := bare_figure(column, cell))]
    doubtful = replace(column, is_unit_in_doubt=True)
    advice = "so its bare figures were not applied. Give --capital-unit, such as 千円, 万円 or 円."
    for row in reversed(titles):
        if "単位" in row.text and is_foreign_money(row.text) and not _named_unit(column, row):
            return doubtful, f"Line {row.line} names another currency for {column.header}, {advice}"
        unit = _named_unit(column, row) or _unit_above(column, row, header)
        if not unit and (unit := _unit_of_the_table(row)) and _look_like_yen(figures, unit, header):
            return doubtful, f"The unit on line {row.line} may not be {column.header}'s, {advice}"
        if unit:
            note = f"{column.header} is read in units of {in_man(unit)}, as line {row.line} says."
            return replace(column, yen_unit=unit), note if unit > 1 else ""
    if are_too_small_for_yen(figures):
        return doubtful, f"{column.header} has amounts too small to be yen ({figures[0]}), {advice}"
    return column, ""


def _named_unit(column: Column, title: Row) -> int | None:
    """As in 資本金の単位：万円."""
    label, text = load_schema()[str(column.field)].label, fold_text(title.text[:1000])
    found = re.search(rf"{label}[^、。0-9]{{0,20}}?{_A_UNIT}", text)
    return read_unit(found["unit"]) if found else None


def _unit_above(column: Column, title: Row, header: Sequence[str]) -> int | None:
    """In a row that gives several columns their units."""
    cells = dict(zip(map(str.strip, header), title.cells, strict=False))
    units = {
        heading: found["unit"]
        for heading, cell in cells.items()
        if (found := re.fullmatch(_ONLY_A_UNIT, fold_text(cell[:100])))
    }
    is_its_own = column.header in units and (len(units) > 1 or "単位" not in title.text)
    return read_unit(units[column.header]) if is_its_own else None


def _unit_of_the_table(title: Row) -> int | None:
    text = fold_text(title.text[:1000])
    units = {found["unit"] for pattern in _FOR_THE_TABLE for found in re.finditer(pattern, text)}
    return read_unit(units.pop()) if len(units) == 1 and not _ANOTHER_AMOUNT.search(text) else None


def _look_like_yen(figures: list[int], unit: int, header: Sequence[str]) -> bool:
    """Whether the figures speak against a unit that the title gives to no column by name."""
    usual = median_high(figures) if figures and unit > 1 else 0
    has_other_amounts = any(_ANOTHER_AMOUNT.search(fold_text(cell[:100])) for cell in header)
    return usual * unit >= 10**13 or (usual >= 10**6 and has_other_amounts)
