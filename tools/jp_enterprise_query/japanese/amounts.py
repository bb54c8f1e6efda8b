"""Money and headcounts as people write them.

A reader returns the one number that the text certainly means, or raises ValueError with the reason.
"""

import re
from decimal import Decimal

from jp_enterprise_query.japanese.folding import fold_text

_LONGEST = 1000
_MOST_DIGITS = 18  # what fits SQLite's integers

_BLANKS = frozenset(["", "n/a", "#n/a", "na", "n.a", "null", "none", "nan", "なし", "該当なし"])

_DIGITS = str.maketrans("〇零一壱二弐三参四五六七八九拾", "00112233456789十")
_MYRIADS = (("兆", 10**12), ("億", 10**8), ("万", 10**4))
_PLACES = (("千", 1000), ("百", 100), ("十", 10))
_UNITS = {
    "千": 10**3,
    "万": 10**4,
    "十万": 10**5,
    "百万": 10**6,
    "100万": 10**6,
    "千万": 10**7,
    "億": 10**8,
    "十億": 10**9,
    "10億": 10**9,
    "兆": 10**12,
    "thousand": 10**3,
    "man": 10**4,
    "million": 10**6,
    "hyakuman": 10**6,
    "oku": 10**8,
    "billion": 10**9,
}

# Patterns are left for `re` to compile on first use: most commands read plain digits or nothing.
_ARABIC = r"(?:[1-9][0-9]{0,2}(?:,[0-9]{3})+|[0-9]+)(?:\.[0-9]+)?(?:e\+?[0-9]{1,2})?"
_NUMERALS = "0-9〇零一壱二弐三参四五六七八九十拾百千"
_FIGURE = rf"(?P<figure>[{_NUMERALS}][{_NUMERALS}万億兆,.e+ ]*)"
_ABOUT = r"(?:約|およそ)? ?"
# Shift_JIS has its yen sign where ASCII has the backslash.
_YEN = rf"(?:資本金)?[ :]*{_ABOUT}(?P<sign>金|¥|\\|jpy)? ?{_FIGURE}(?P<yen>円|yen|jpy)?[ 也.。-]*"
_COUNT = rf"(?:従業員数?|単体|単独|連結|合?計)?[ :]*{_ABOUT}{_FIGURE}(?:[名人] ?(?:程度)?)?。?"
_RANGE = r"以上|以下|未満|超|[0-9名人円万億] ?[~-]|^~"
_FOREIGN = (
    r"[$€£₩]|ドル|ユーロ|ポンド|ウォン|元(?!年)|(?<![a-z])(?:usd|eur|gbp|cny|rmb|krw)(?![a-z])"
)


def is_blank(text: str) -> bool:
    """Whether the text only stands in for a missing value. 非公開 says more than that."""
    if text[:1].isdigit() or len(text) > 20:
        return text.isspace()
    return fold_text(text).strip(" \n-ー_.・/") in _BLANKS


def read_yen(text: str, unit: int = 1) -> int:
    """An amount in yen. `unit` is what a bare number counts, such as 10,000 under 資本金(万円)."""
    if _is_plain(text):
        return _whole(int(text) * unit)
    body, notes = split_notes(text)
    found = re.fullmatch(_YEN, body)
    if not found:
        raise ValueError(_refusal(body, "an amount in yen"))
    figure = found["figure"].strip()
    if re.fullmatch("千円|百万円", body):
        raise ValueError("a unit without a figure")
    if any(note.startswith(("以上", "以下", "未満")) for note in notes):
        raise ValueError("a range, not one figure")

    if found["yen"]:
        return _whole(_value(figure))
    if any(re.search(_FOREIGN, note) for note in notes):
        raise ValueError("not in yen")
    if re.search("[兆億][^万億]+$", figure):
        raise ValueError("the last part has no unit")  # 1億5000 is usually short for 1億5000万
    if re.search("[万億兆]", figure):
        return _whole(_value(figure))
    if any(re.match("100万|10億", note) for note in notes):
        raise ValueError("the unit is unclear")  # 1000000(100万円) may only repeat the figure
    unit = next(filter(None, map(read_unit, notes)), 1 if found["sign"] else unit)
    if unit != 1 and re.search("[十百千]", figure):
        raise ValueError("the unit is unclear")  # 5千 under 万円 is 5,000 yen or 5,000万
    return _whole(_value(figure) * unit) if unit != 1 else _whole_as_written(figure)


def read_count(text: str) -> int:
    """A number of people."""
    if _is_plain(text):
        return int(text)
    body, notes = split_notes(text)
    found = re.fullmatch(_COUNT, body)
    if not found:
        raise ValueError(_refusal(body, "a headcount"))
    if any(re.match("以上|以下|未満|(単位:?)?[百千万][名人]$", note) for note in notes):
        raise ValueError("a note changes the figure")
    return _whole_as_written(found["figure"].strip())


def read_unit(text: str) -> int | None:
    """The yen in the unit that `text` is or names: 万円, man, 資本金(百万円), capital_yen."""
    text = fold_text(text[:_LONGEST])
    # Whole words only: 1億円 is an amount, and the man of "management" is no unit.
    for word in re.findall(r"[0-9,.一二三四五六七八九十百千万億兆]+円?|円|[a-z]+", text):
        size = re.sub("円$|s?(yen|jpy)$|(?<=.)s$", "", word)
        if size in _UNITS:
            return None if re.search(_FOREIGN, text) else _UNITS[size]
    in_yen = re.search(r"(?<![0-9十百千万億兆])円|¥|(?<![a-z])(yen|jpy)(?![a-z])", text)
    return 1 if in_yen else None


def is_rounding_of(rounded: int, exact: int) -> bool:
    """Whether `rounded` is `exact` in 円, 千円, 万円 or 百万円, cut or rounded half up."""
    return any(
        rounded in (exact // unit * unit, (exact + unit // 2) // unit * unit)
        for unit in (1, 10**3, 10**4, 10**6)
    )


def split_notes(text: str) -> tuple[str, list[str]]:
    """A folded value without its notes, and the notes: what is in brackets or follows a ※."""
    if len(text) > _LONGEST:
        raise ValueError("too long")
    # NFKC would turn the footnote mark of 120¹ or 120① into a digit.
    text = fold_text(re.sub("[¹²³⁰-⁹①-⑳]+", "()", text))
    body: list[str] = []
    notes: list[str] = []
    depth = 0
    for piece in re.split(r"([][()【】〔〕])", text):
        if piece in ("(", "[", "【", "〔"):
            depth += 1
        elif piece in (")", "]", "】", "〕"):
            depth = max(depth - 1, 0)
        else:
            (notes if depth else body).append(piece.strip())
    value, *remarks = " ".join(body).split("※")
    return " ".join(value.split()), notes + remarks


def read_numeral(text: str) -> int:
    """A whole number in Arabic or kanji numerals: 27, 二十七, 二〇一五."""
    return int(text) if _is_plain(text) else _whole(_value(text))


def _is_plain(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) <= _MOST_DIGITS


def _refusal(body: str, wanted: str) -> str:
    if re.match("[-△▲] ?[0-9]", body):
        return "negative"
    if re.search(_RANGE, body):
        return "a range, not one figure"
    if re.search(_FOREIGN, body):
        return "not in yen"
    return f"not {wanted}"


def _value(figure: str) -> Decimal:
    if re.search("(?<![〇一二三四五六七八九])[一二三四五六七八九]{2}[十百千]", figure):
        raise ValueError("a range, not one figure")  # 二三十名 is twenty or thirty
    return _sum_of_parts(figure.translate(_DIGITS), _MYRIADS + _PLACES)


def _sum_of_parts(figure: str, units: tuple[tuple[str, int], ...]) -> Decimal:
    """Split at the largest unit: 3億2千万 is 3 億 and the rest; 300百万 is 300百 of 万."""
    figure = figure.strip()
    for position, (mark, size) in enumerate(units):
        before, found, after = figure.partition(mark)
        if not found:
            continue
        smaller = units[position + 1 :]
        # 千 alone is a thousand, but 万 alone is no number.
        times = Decimal(1) if size <= 1000 and not before else _sum_of_parts(before, smaller)
        rest = _sum_of_parts(after, smaller) if after else 0
        if rest >= size or re.search("[万億]", before):
            raise ValueError("more than one figure")
        return times * size + rest
    if not re.fullmatch(_ARABIC, figure):
        raise ValueError("not one well-formed number")
    return Decimal(figure.replace(",", ""))


def _whole_as_written(figure: str) -> int:
    if re.fullmatch(r"[0-9]{1,3}\.[0-9]{3}", figure):
        raise ValueError("the point may separate thousands")  # 10.000
    return _whole(_value(figure))


def _whole(number: Decimal | int) -> int:
    if number >= 10**_MOST_DIGITS:
        raise ValueError("too large")
    if number != int(number):
        raise ValueError("not a whole number")
    return int(number)
