"""Dates as people write them, read to the precision that they were written with."""

import re
from datetime import date, timedelta

from jp_enterprise_query.japanese.amounts import read_numeral, split_notes

# 金剛組 was founded in 578. Years outside this are placeholders, like 0001 and 9999.
_YEARS = range(500, 2101)

_ERAS = {
    spelling: years
    for spellings, years in (
        ("慶応", range(1865, 1869)),
        ("明治 明 m", range(1868, 1913)),
        ("大正 大 t", range(1912, 1927)),
        ("昭和 昭 s", range(1926, 1990)),
        ("平成 平 h", range(1989, 2020)),
        ("令和 令 r", range(2019, _YEARS.stop)),
    )
    for spelling in spellings.split()
}

_EXCEL_DAY_ZERO = date(1899, 12, 30)

_ISO = re.compile(r"[12][0-9]{3}-[0-9]{2}-[0-9]{2}")

# The rest are left for `re` to compile on first use.
_NUMBER = "[0-9〇一二三四五六七八九十百千]+"
_YEAR = rf"(?:(?P<era>{'|'.join(_ERAS)})[ .]?|西暦 ?)?(?P<year>{_NUMBER}|元)"
_IN_WORDS = rf"{_YEAR} ?年(?: ?(?P<month>{_NUMBER}) ?月(?: ?(?P<day>{_NUMBER}) ?日)?)?"
_IN_FIGURES = (
    rf"{_YEAR}(?: ?(?P<mark>[-/.]) ?(?P<month>[0-9]{{1,2}})"
    r"(?: ?(?P=mark) ?(?P<day>[0-9]{1,2}))?)?"
)
_COMPACT = r"(?P<year>(?:1[89]|20)[0-9]{2})(?P<month>[0-9]{2})(?P<day>[0-9]{2})?"
_TIME = r"[t ][0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)? ?(?:z|[ap]m|jst|[+-][0-9:]{2,5})?$"
_VAGUE = r"頃|ごろ|ころ|代|度|以[前降後]|前|後|より|から|まで|また|又|予定|[~?-]"


def read_date(text: str) -> str:
    """`YYYY`, `YYYY-MM` or `YYYY-MM-DD`. Raises ValueError unless it is certainly one date."""
    if _ISO.fullmatch(text):
        return _checked(int(text[:4]), int(text[5:7]), int(text[8:]))

    body = re.sub(_TIME, "", split_notes(text)[0])
    body = re.sub("^(?:設立|創立|創業)[ :]*", "", body)
    if re.fullmatch(r"[0-9]{5}(\.[0-9]+)?", body):
        day = _EXCEL_DAY_ZERO + timedelta(days=int(body[:5]))
        return _checked(day.year, day.month, day.day)
    if re.fullmatch(r"[0-9]{4}\.1", body):
        raise ValueError("January, or October with its zero dropped by Excel")
    body = re.sub(r"^([0-9]+)\.0$", r"\1", body)

    found = (
        re.match(_IN_WORDS, body) or re.fullmatch(_COMPACT, body) or re.fullmatch(_IN_FIGURES, body)
    )
    if not found:
        raise ValueError("not a date")
    year = _year(found)
    _check_remark(body[found.end() :].strip(), year)
    month, day_of_month = (read_numeral(n) if n else None for n in found.group("month", "day"))
    return _checked(year, month, day_of_month)


def _year(found: re.Match[str]) -> int:
    number = 1 if found["year"] == "元" else read_numeral(found["year"])
    if era := found.groupdict().get("era"):
        if not 1 <= number <= len(_ERAS[era]):
            raise ValueError("the era has no such year")
        return _ERAS[era][number - 1]
    if number < 100 or (number < 1000 and "年" not in found[0]):
        raise ValueError("the year needs four digits or an era")
    return number


def _check_remark(remark: str, year: int) -> None:
    """Refuse words after a date that make it uncertain."""
    if re.match(_VAGUE, remark):
        raise ValueError("a period or an estimate, not one date")
    other_dates = list(re.finditer(_IN_WORDS, remark))
    # A business starts before it is incorporated, so 1948年12月 創業 1896年5月 means 1948.
    if other_dates and re.search("創業|創立", remark) and "設立" not in remark:
        if any(_year(other) > year for other in other_dates):
            raise ValueError("more than one date")
    elif other_dates or re.search(f"[0-9]|{_NUMBER}[月日]", remark):
        raise ValueError("more than one date" if other_dates else "not a date")


def _checked(year: int, month: int | None, day: int | None) -> str:
    if year not in _YEARS:
        raise ValueError("no such year")
    try:
        whole = date(year, 1 if month is None else month, 1 if day is None else day).isoformat()
    except (ValueError, OverflowError):
        raise ValueError("no such date") from None
    return whole[: 4 if month is None else 7 if day is None else 10]
