"""Dates as people write them, read to the precision that they were written with."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from functools import cache

from jp_enterprise_query.japanese.amounts import fold_cell, read_numeral, split_notes
from jp_enterprise_query.messages import Message

# 金剛組 was founded in 578. Years outside this are placeholders, like 0001 and 9999.
_YEARS = range(500, 2101)

# The first and the last day of each era.
_ERAS = {
    spelling: days
    for spellings, *days in (
        ("慶応", "1865-05-01", "1868-10-22"),
        ("明治 明 m", "1868-10-23", "1912-07-29"),
        ("大正 大 t", "1912-07-30", "1926-12-24"),
        ("昭和 昭 s", "1926-12-25", "1989-01-07"),
        ("平成 平 h", "1989-01-08", "2019-04-30"),
        ("令和 令 r", "2019-05-01", f"{_YEARS[-1]}-12-31"),
    )
    for spelling in spellings.split()
}

_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for spelling in (name, name[:3])
} | {"sept": 9}

_EXCEL_DAY_ZERO = date(1899, 12, 30)

_ISO = re.compile(r"[12][0-9]{3}-[0-9]{2}-[0-9]{2}")

# The rest are left for `re` to compile on first use.
_NUMBER = "[0-9〇一二三四五六七八九十百千壱弐参伍拾廿卅]{1,9}"
_ERA = "|".join(_ERAS)
_YEAR = rf"(?:(?P<era>{_ERA})[ .]?|西暦 ?)?(?P<year>{_NUMBER}|元)"
_MARK = "[-/.・,、 ]"
_GAP = f"(?: ?{_MARK} ?)?"
_IN_WORDS = rf"{_YEAR} ?年(?:{_GAP}(?P<month>{_NUMBER}) ?月(?:{_GAP}(?P<day>{_NUMBER}) ?日)?)?"

_MONTH, _DAY = "(?P<month>[0-9]{1,2})", "(?P<day>[0-9]{1,2})"
_NAME, _NTH = rf"(?P<month>{'|'.join(_MONTHS)})\.?", f"{_DAY}(?:st|nd|rd|th)?"
_FULL_YEAR = "(?<![0-9])(?P<year>[0-9]{4})"
_NOTATIONS = (
    r"(?P<year>(?:1[89]|20)[0-9]{2})(?P<month>[0-9]{2})(?P<day>[0-9]{2})?",
    rf"(?P<era>{_ERA})[ .]?(?P<year>[0-9]{{2}})(?P<month>[0-9]{{2}})(?P<day>[0-9]{{2}})",
    rf"{_YEAR}(?: ?(?P<mark>{_MARK}) ?{_MONTH}(?: ?(?P=mark) ?{_DAY}日?)?)?",
    rf"{_YEAR} ?年{_GAP}{_MONTH}(?:月 ?[/.・]|[/.]) ?{_DAY}日?",
    rf"{_YEAR} ?{_MARK} ?{_MONTH}月(?:{_GAP}{_DAY}日)?",
    rf"{_NAME}{_GAP}(?:{_NTH}{_GAP})?{_FULL_YEAR}",
    rf"{_NTH}(?: of)?{_GAP}{_NAME}{_GAP}{_FULL_YEAR}",
    rf"{_FULL_YEAR}{_GAP}{_NAME}(?:{_GAP}{_NTH})?",
)

_STARTED = "(?:創業|創立|創設|開業)(?:年月日|年月|年|日)?"
_INCORPORATED = "(?:(?:株式|有限)?会社|法人)?設立(?:登記)?(?:年月日|年月|年|日)?|法人化"
_LABEL = f"(?:{_STARTED}|{_INCORPORATED})"
_ANY_DATE = (
    rf"(?:(?:{_ERA})[ .]?|西暦 ?)?(?:(?:{_NUMBER}|元) ?年"
    rf"(?:[0-9]{{1,2}}[/.][0-9]{{1,2}}(?![0-9])|(?:{_GAP}{_NUMBER} ?[月日]){{0,2}})"
    rf"|[0-9]+(?:{_MARK}[0-9]{{1,2}}(?![0-9])){{0,2}})"
)
# The eras before 慶応 are too many to list, so 天保8年(1837年) is read by its Western year.
_OLD_ERA = (
    rf"(?!慶応|明治|大正|昭和|平成|令和|{_LABEL})[一-鿿]{{2}} ?"
    r"(?:[0-9]{1,2}|[一二三四五六七八九十]{1,3}|元) ?年? ?"
    r"\((?:西暦)? ?(1[0-7][0-9]{2}|18[0-6][0-9]|[6-9][0-9]{2})(?:年([0-9月日]*))?\)年?"
)
_TIME = r"[t ][0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)? ?(?:z|[ap]m|jst|[+-][0-9:]{2,5})?$"
_VAGUE = r"頃|ごろ|ころ|代|度|以[前降後]|前|後|より|から|まで|また|又|予定|[~?-]"


def read_date(text: str) -> str:
    """`YYYY`, `YYYY-MM` or `YYYY-MM-DD`. Raises ValueError unless it is certainly one date."""
    if _ISO.fullmatch(text):
        return _checked(int(text[:4]), int(text[5:7]), int(text[8:]))

    text = re.sub(_OLD_ERA, r"\1年\2", fold_cell(text))
    body, notes = split_notes(_incorporation(text) or text)
    if any(re.fullmatch(r"頃|ごろ|予定|推定|\?", note) for note in notes):
        raise ValueError(Message("a period or an estimate, not one date"))
    body = re.sub(f"^(?:{_LABEL}[ :・/は]*)+", "", re.sub(_TIME, "", body))
    if re.fullmatch(r"[0-9]{5}(\.[0-9]+)?", body):
        day = _EXCEL_DAY_ZERO + timedelta(days=int(body[:5]))
        return _checked(day.year, day.month, day.day)
    if re.fullmatch(r"[0-9]{4}\.1", body):
        raise ValueError(Message("January, or October with its zero dropped by Excel"))
    body = re.sub(r"^([0-9]+)\.0$", r"\1", body)

    before_label = re.split(f"に?{_LABEL}", body)[0].rstrip(" 、,。/")
    whole = (re.fullmatch(notation, before_label) for notation in _NOTATIONS)
    found = next(filter(None, whole), None) or re.match(_IN_WORDS, body)
    if not found:
        raise ValueError(Message("not a date"))
    year = _year(found)
    _check_remark(body[found.end() :].strip(), year)
    month, day_of_month = (
        _MONTHS.get(n) or read_numeral(n) if n else None for n in found.group("month", "day")
    )
    return _checked(year, month, day_of_month)


def era_days(text: str) -> list[str]:
    """The first and last day of the era that a date is written in. Nothing for a Western year."""
    found = re.match(rf"({_ERA})[ .]?(?:{_NUMBER}|元)", fold_cell(text))
    return _ERAS[found[1]] if found else []


def read_month(text: str) -> int:
    """The month of 3, 3月末, 3月31日, 2026年3月期, March or a whole date. Raises ValueError."""
    text = re.sub("^毎年|期?(?:決算)?$", "", fold_cell(text))
    found = re.fullmatch(
        rf"({_NUMBER}) ?(?:月 ?(?:末日?|[0-9]{{1,2}} ?日)?|/[0-9]{{1,2}}|/末)?", text
    )
    if text in _MONTHS:
        return _MONTHS[text]
    if found and 1 <= (month := read_numeral(found[1])) <= 12:
        return month
    with suppress(ValueError):
        return int(read_date(text.removesuffix("末"))[5:7])
    raise ValueError(Message("not a month from 1 to 12"))


def _incorporation(text: str) -> str | None:
    """Where the text also dates the start of business, the part that dates the incorporation."""
    if not re.search("設立|法人化", text):
        return None
    text = re.sub(rf"({_LABEL}) ?\(({_ANY_DATE})\)", r"\1 \2 ", text)
    dropped = 1
    while dropped:
        text, dropped = re.subn(rf"\((?:(?!{_LABEL}|頃|予定)[^()])*\)", " ", text)
    dates = list(re.finditer(_ANY_DATE, text))

    # Folded text has no capitals, so D, S and I can stand for a date and the two labels.
    shape = text
    for pattern, letter in ((_ANY_DATE, "D"), (_STARTED, "S"), (_INCORPORATED, "I")):
        shape = re.sub(pattern, letter, shape)
    if re.fullmatch(r"D ?\((?:I[ :は]*D|D[ に]*I)\)", shape):
        # 1912年(設立1951年) leaves out 創業, but only an earlier date can be that.
        if read_date(dates[0][0])[:4] > read_date(dates[1][0])[:4]:
            raise ValueError(Message("more than one date"))
        return dates[1][0]
    if re.match("D ?S[:は]", shape):
        return None  # the label belongs to the remark that follows
    shape = re.sub("[ ():、,。・/;|=※*→はにし-]", "", shape)

    if re.match(f"(?:ID|DI)(?!{_VAGUE})(?:S|[^DSI]*D[^DSI]*S)[^I]*$", shape):
        return dates[0][0]
    start = "S[^DSI]*D(?:頃|ごろ|代)?|[^DSI]*D[^DSI]*S|S[^DSI]+"
    if earlier := re.match(f"({start})(?:ID|DI)[^I]*$", shape):
        return text[dates[earlier[1].count("D")].start() :].replace("(", " ")
    if len(dates) > 1 and re.match("SD|DS", shape) and "I" in shape:
        raise ValueError(Message("more than one date"))
    return None


def _year(found: re.Match[str]) -> int:
    number = 1 if found["year"] == "元" else read_numeral(found["year"])
    if era := found.groupdict().get("era"):
        first, last = (int(day[:4]) for day in _ERAS[era])
        if not first <= (year := first + number - 1) <= last:
            raise ValueError(Message("the era has no such year"))
        return year
    if number < 100 or (number < 1000 and "年" not in found[0]):
        raise ValueError(Message("the year needs four digits or an era"))
    return number


def _check_remark(remark: str, year: int) -> None:
    """Refuse words after a date that make it uncertain."""
    if re.match(f"(?:に?{_LABEL} ?)?(?:{_VAGUE})", remark):
        raise ValueError(Message("a period or an estimate, not one date"))
    other_dates = list(re.finditer(_IN_WORDS, remark))
    # A business starts before it is incorporated, so 1948年12月 創業 1896年5月 means 1948.
    if other_dates and re.search("創業|創立", remark) and "設立" not in remark:
        if any(_year(other) > year for other in other_dates):
            raise ValueError(Message("more than one date"))
    elif other_dates or re.search(f"[0-9]|{_NUMBER}[月日]", remark):
        raise ValueError(Message("more than one date") if other_dates else Message("not a date"))


def _checked(year: int, month: int | None, day: int | None) -> str:
    if year not in _YEARS:
        raise ValueError(Message("no such year"))
    if not day:  # databases write 00 for what is not known
        month, day = month or None, None
    try:
        whole = date(year, 1 if month is None else month, 1 if day is None else day).isoformat()
    except (ValueError, OverflowError):
        raise ValueError(Message("no such date")) from None
    return whole[: 4 if month is None else 7 if day is None else 10]


def working_days(after: str, until: str) -> Iterator[str]:
    day, last = date.fromisoformat(after), date.fromisoformat(until)
    while (day := day + timedelta(days=1)) <= last:
        if _is_working_day(day):
            yield day.isoformat()


@cache
def _is_working_day(day: date) -> bool:
    import jpholiday

    is_new_year = (day.month, day.day) >= (12, 29) or (day.month, day.day) <= (1, 3)
    return day.weekday() < 5 and not is_new_year and not jpholiday.is_holiday(day)
