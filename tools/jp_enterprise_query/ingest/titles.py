"""What the lines above a header say of the table: its date, and the unit of its amounts."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from statistics import median_high

from jp_enterprise_query.corpus.headers import Column, advice_on_units, is_amount
from jp_enterprise_query.corpus.schema import load_schema
from jp_enterprise_query.ingest.columns import bare_figure, look_too_small
from jp_enterprise_query.japanese.amounts import is_foreign_money, read_unit
from jp_enterprise_query.japanese.dates import read_date
from jp_enterprise_query.japanese.folding import fold_text
from jp_enterprise_query.japanese.numerals import in_man
from jp_enterprise_query.japanese.units import UNIT, UNIT_NAMES, is_bare_figure
from jp_enterprise_query.messages import Message
from jp_enterprise_query.tables.rows import Row

_DAY = r"((?:(?:令和|平成) ?[0-9元]+|[0-9]{4}) ?[年/.-][0-9年月日/. -]*[0-9月日])"
_AS_OF = re.compile(rf"{_DAY}末? ?(?:現在|時点)|(?:(?:基準|作成|出力|更新)日時?|as of)\W*{_DAY}")
# Not the end of an amount, as in 資本金1億円以上.
_A_UNIT = rf"(?<![0-9一二三四五六七八九十百千万億,.])(?P<unit>{UNIT})(?!円|以|未|超)"
_ONLY_A_UNIT = rf"\W*(?:単位\W*)?{_A_UNIT}\W*"
_FOR_THE_TABLE = (
    rf"(?:単位|units?|amounts? in)[\Wは]*(?:[人名]\W+)?{_A_UNIT}",
    rf"{_A_UNIT}単位",
    rf"(?:金額は|\(|\[|【)(?:in )?{_A_UNIT}(?![0-9])",
)
_AMOUNT = re.compile("資本金|売上高?|年商|利益|収益|資産|[^金]額|capital|sales|revenue")
_THOUSANDS_OF_PEOPLE = re.compile(r"(?<![0-9一二三四五六七八九十数,.])[千万][人名](?![以未超規])")
_PLAINLY_YEN = 10**6  # a usual figure from here up needs no larger unit
_A_CURRENCY = re.compile(r"単位|unit|[(\[【][^0-9)\]】]{1,8}[)\]】]$")
# The own columns that a title's unit can be meant for: money, and periods such as 4月 or 上期.
_MONEY = re.compile(
    "額|売上|年商|月商|益|粗利|損失|収入|支出|資産|負債|残|予算|実績|目標|見込|見積|受注|発注|仕入|販売"
    "|請求|与信|売掛|買掛|取引|借入|年収|給与|報酬|費|価|料|金|税|[合小累]計|コスト"
    "|amount|sales|revenue|profit|income|budget|cost|price|balance|total|^[am]rr$|^ltv$"
    r"|^(?:(?:fy|令和|平成|[rh第])?[0-9]+(?:年度?|月期?|期|q)|fy[0-9]+|20[0-9]{2}|q[1-4]|[上下前今当来]半?[期年月]度?)+$"
)
_NO_MONEY = re.compile(
    "^(?!.*[額高]$).*(?:[数率比%件量順歴締]|番号|コード|ランク|区分|種別|有無|状況|評価|確度|スコア"
    "|年月|[期時]間|時期|期限|開始|終了|サイト|人員|[(][人名個台社回]|[先者名点]$"
    r"|(?<![0-9前今当来])[年月日]度?$|(?<![a-z])(?:id|no|code|count|rate|rank|date|year|qty)\b)"
)


def date_in(titles: Iterable[Row]) -> str:
    """The date of a title such as 2026年10月05日現在."""
    for row in titles:
        if found := _AS_OF.search(_text_of(row)):
            with suppress(ValueError):
                return read_date(found[1] or found[2])
    return ""


def with_units(
    column: Column, cells: Iterable[str], titles: Sequence[Row], header: Sequence[str]
) -> tuple[Column, str]:
    """A column with the unit of its bare figures settled, and a note on that."""
    if column.yen_unit:
        return column, ""
    if is_amount(column.field):
        return _amounts_with_unit(column, cells, titles, header)
    if column.field:
        return _unless_in_thousands(column, titles)
    return _own_with_unit(column, cells, titles, header)


def _own_with_unit(
    column: Column, cells: Iterable[str], titles: Sequence[Row], header: Sequence[str]
) -> tuple[Column, str]:
    heading = fold_text(column.header[:100])
    is_money = _MONEY.search(heading) and not _NO_MONEY.search(heading)
    others = [fold_text(cell[:100]).strip() for cell in header if cell.strip() != column.header]
    for row in reversed(titles) if heading and not is_foreign_money(heading) else ():
        text = _text_of(row)
        unit = _unit_above(column, row, header)
        if is_money and not unit:
            # 売上高(単位:千円) is about another column only if there is one.
            amounts = {*_AMOUNT.findall(text), *filter(_MONEY.search, others)}
            is_anothers = heading not in text and any(
                amount in text and amount in other and amount not in heading
                for amount in amounts
                for other in others
            )
            unit = _named_unit(column, text) or (None if is_anothers else _unit_of_the_table(text))
        if unit:
            if unit in UNIT_NAMES and any(is_bare_figure(cell.strip()) for cell in cells):
                return replace(column, title_unit=UNIT_NAMES[unit]), _read_in(unit, column, row)
            break
    return column, ""


def _read_in(unit: int, column: Column, title: Row) -> str:
    return Message(
        "{header} is read in units of {amount}, as line {line} says.",
        header=column.header,
        amount=in_man(unit),
        line=title.line,
    )


def _amounts_with_unit(
    column: Column, cells: Iterable[str], titles: Sequence[Row], header: Sequence[str]
) -> tuple[Column, str]:
    figures = [figure for cell in cells if (figure := bare_figure(column, cell))]
    doubtful = replace(column, is_unit_in_doubt=True)
    heading, advice = column.header, advice_on_units(column.field)
    for row in reversed(titles):
        text = _text_of(row)
        if _A_CURRENCY.search(text) and is_foreign_money(text) and not _named_unit(column, text):
            return (
                doubtful,
                Message(
                    "Line {line} names another currency for {heading}, so its bare figures were "
                    "not applied. {advice}",
                    line=row.line,
                    heading=heading,
                    advice=advice,
                ),
            )
        unit = _named_unit(column, text) or _unit_above(column, row, header)
        if not unit and (unit := _unit_of_the_table(text)):
            usual, is_for_another = median_high(figures or [0]), _names_another_amount(column, text)
            if is_for_another and (unit == 1 or usual >= _PLAINLY_YEN):
                continue
            if is_for_another or (unit > 1 and _contradict_unit(usual, unit, column, header)):
                return (
                    doubtful,
                    Message(
                        "The unit on line {line} may not be {heading}'s, so its bare figures were "
                        "not applied. {advice}",
                        line=row.line,
                        heading=heading,
                        advice=advice,
                    ),
                )
        if unit:
            return replace(column, yen_unit=unit), _read_in(unit, column, row) if unit > 1 else ""
    if look_too_small(column, figures):
        return (
            doubtful,
            Message(
                "{header} has amounts too small to be yen ({figure}), so its bare figures were not "
                "applied. {advice}",
                header=column.header,
                figure=figures[0],
                advice=advice,
            ),
        )
    return column, ""


def _unless_in_thousands(column: Column, titles: Sequence[Row]) -> tuple[Column, str]:
    """A headcount in thousands is too coarse to apply, so its column is only kept."""
    for row in titles if column.field == "employees" else ():
        if _THOUSANDS_OF_PEOPLE.search(_text_of(row)):
            note = Message(
                "Line {line} counts in thousands, so {header} was not applied.",
                line=row.line,
                header=column.header,
            )
            return replace(column, field=None), note
    return column, ""


def _text_of(title: Row) -> str:
    text = fold_text(" ".join(title.cells)[:1000]).strip()
    return re.sub("(?:jpy|yen)(?: in)? (?=thousand|[mb]illion)", "", text)


def _named_unit(column: Column, title: str) -> int | None:
    """As in 資本金の単位：万円, or 資本金・売上高（百万円）."""
    label = re.escape(_names_of(column)[0])
    pattern = rf"{label}(?:[・/と](?:{_AMOUNT.pattern}))*(?P<gap>[^、。0-9]{{0,20}}?){_A_UNIT}"
    found = re.search(pattern, title)
    is_named = found and not _names_another_amount(column, found["gap"])
    return read_unit(found["unit"]) if found and is_named else None


def _names_another_amount(column: Column, text: str) -> bool:
    own = " ".join(_names_of(column))
    return any(amount not in own for amount in _AMOUNT.findall(text))


def _names_of(column: Column) -> list[str]:
    if not column.field:
        return [fold_text(column.header[:100])]
    field = load_schema()[column.field]
    return [field.label, field.name, *field.aliases]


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


def _unit_of_the_table(title: str) -> int | None:
    units = {found["unit"] for pattern in _FOR_THE_TABLE for found in re.finditer(pattern, title)}
    return read_unit(units.pop()) if len(units) == 1 else None


def _contradict_unit(usual: int, unit: int, column: Column, header: Sequence[str]) -> bool:
    """Whether the figures are too large for a unit that the title gives to no column by name."""
    has_other_amounts = any(_names_another_amount(column, fold_text(c[:100])) for c in header)
    return usual * unit >= 10**13 or (usual >= _PLAINLY_YEN and has_other_amounts)
