"""Money and headcounts as people write them.

A reader returns the one number that the text certainly means, or raises ValueError with the reason.
"""

import re
from decimal import Decimal

from jp_enterprise_query.japanese.folding import fold_text
from jp_enterprise_query.messages import Message

_LONGEST = 1000
_MOST_DIGITS = 18  # what fits SQLite's integers

_BLANKS = frozenset(["", "n/a", "#n/a", "na", "n.a", "null", "none", "nan", "なし", "該当なし"])

_FORMAL = dict(
    zip(
        "零壱弌弐弍貮参肆伍陸漆柒捌玖拾什佰陌阡仟廿卅",
        [*"〇一一二二二三四五六七七八九十十百百千千", "二十", "三十"],
        strict=True,
    )
)
_FORMAL_TO_PLAIN = str.maketrans(_FORMAL)
_DIGITS = str.maketrans("〇一二三四五六七八九", "0123456789")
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

_BRACKETS = str.maketrans("[{【〔〖〈《「『]}】〕〗〉》」』", "(" * 9 + ")" * 9)

# Patterns are left for `re` to compile on first use: most commands read plain digits or nothing.
_CAPITAL = "(?:払込済?)?(?:資本金?|出資金?|基本金|基金|元入金)(?:の?総?額)?"
_STAFF = "(?:従業員|従業者|正?社員|正?職員|スタッフ|人員)(?:総?数)?|人数|常勤|正規|総[数勢]?|全体?"
_GROUP = "連結(?:ベース)?|グループ(?:全体|合?計|連結)?|consolidated"
_PARENT = "(?:単体|単独|個別|非連結)(?:ベース)?|non-?consolidated"
SCOPE_WORDS = f"{_PARENT}|{_GROUP}"
_SCOPE = f"{SCOPE_WORDS}|合?計"
_SOME_STAFF = "パート|アルバイト|契約|派遣|嘱託|臨時|非常勤|非正規|役員"
_ABOUT = "(?:約|およそ|おおよそ|概ね|おおむね)? ?"
_OR_SO = "(?:前後|程度?|ほど|位|[くぐ]らい)?"

_ARABIC = r"(?:[1-9][0-9]{0,2}(?:,[0-9]{3})+|[0-9]+)(?:\.[0-9]+)?(?:e\+?[0-9]{1,2})?"
_NUMERALS = f"0-9〇一二三四五六七八九十百千{''.join(_FORMAL)}"
_FIGURE = rf"(?P<figure>[{_NUMERALS}][{_NUMERALS}万億兆,.e+ ]*)"
_GAP = "[ :、,/はで]*"
# Shift_JIS has its yen sign where ASCII has the backslash.
_YEN = (
    rf"{_GAP}(?:(?:{_CAPITAL}|{SCOPE_WORDS}){_GAP})?{_ABOUT}(?P<sign>一?金|¥|\\|jpy)? ?{_FIGURE}"
    rf"(?:(?P<yen>円|yen|jpy) ?)?{_OR_SO}(?: ?(?:{SCOPE_WORDS}))?"
    r"(?:[也整.。:、,/-][ 也.。:、,/-]*)?"
)
_COUNT = (
    rf"{_GAP}(?:(?:{_STAFF}|{_SCOPE}){_GAP}){{0,4}}{_ABOUT}{_FIGURE}"
    rf"(?:[名人] ?)?{_OR_SO}(?: ?(?:{_SCOPE}))?(?: ?[。:、,/][ 。:、,/]*)?"
)

_SMALL = "(?:[0-9]{1,2}|[一二三四五六七八九十]{1,3})"
_YEAR = rf"(?:(?:昭和|平成|令和|[shr]) ?(?:{_SMALL}|元)|(?:西暦)?(?:(?:19|20)[0-9]{{2}}|二〇..))"
_MONTH = rf"{_SMALL} ?月(?: ?{_SMALL} ?日)?"
_THEN = "(?:期末?|末日?)? ?(?:現在|時点|付け?)|期末?|末日?"
_AS_OF = (
    rf"(?<![{_NUMERALS}])(?<![0-9][,./])(?:"
    rf"{_YEAR} ?年度?(?: ?{_MONTH})?(?: ?(?:{_THEN}))?"
    rf"|{_YEAR}(?:[-/.][0-9]{{1,2}}){{2}}(?![0-9])(?: ?(?:{_THEN}))?"
    rf"|(?:(?:{_YEAR}|[0-9]{{2}}(?=/))[-/.][0-9]{{1,2}}月?|(?:[0-9]{{2}}年)?{_MONTH}) ?(?:{_THEN})"
    r")|(?:期末)?現在|現時点"
)
# Remarks that need no mark, because they cannot change the figure.
_ASIDE = (
    rf"(?:{_SOME_STAFF}|資本準備金|資本剰余金)[^{_NUMERALS}]{{0,20}}?(?:含む|含めて?|除く|込み?)"
    rf"|(?<=[名人円])[ 、,]*(?:(?:うち|内訳).*|(?:{_SOME_STAFF})[0-9]+[名人]を?(?:含む|除く))"
)
# A star before a number may multiply, as in 5万円*200株, unless that is a date or a footnote's.
_MARK = (
    r"※|注|\*(?! ?[0-9])|\*(?= ?[0-9]{1,4}[年月]| ?20[0-9]{2}[-/.])"
    r"|(?<![0-9])(?<![0-9] )\*(?=[0-9](?![0-9,.株口社店名人百千万円]))"
)
_LEADING_REMARK = r"(?:※|\*|注)[ :]*(?:([1-9]|[^0-9 ]+) (?=[^0]))?"
_RANGE = r"以上|以下|未満|超|[0-9名人円万億] ?[~-]|^~"
_FOREIGN = (
    r"[$€£₩]|ドル|ユーロ|ポンド|ウォン|元(?!年)|(?<![a-z])(?:usd|eur|gbp|cny|rmb|krw)(?![a-z])"
)


def is_blank(text: str) -> bool:
    """Whether the text only stands in for a missing value. 非公開 says more than that."""
    if text[:1].isdigit() or len(text) > 20:
        return text.isspace()
    if "一" <= text[:1] <= "\u9fff" and text[0] != "該":  # most names and places
        return False
    return fold_text(text).strip(" \n-ー_.・/") in _BLANKS


def read_yen(text: str, unit: int = 1) -> int:
    """An amount in yen. `unit` is what a bare number counts, such as 10,000 under 資本金(万円)."""
    if _is_plain(text):
        return _whole(int(text) * unit)
    body, notes = _without_remarks(text)
    found = re.fullmatch(_YEN, body)
    if not found:
        raise ValueError(_refusal(body) or Message("not an amount in yen"))
    figure = _figure(found)
    if re.fullmatch("千円|百万円", body.strip(" :")):
        raise ValueError(Message("a unit without a figure"))
    if any(note.startswith(("以上", "以下", "未満")) for note in notes):
        raise ValueError(Message("a range, not one figure"))

    if found["yen"]:
        return _figure_value(figure)
    if any(re.search(_FOREIGN, note) for note in notes):
        raise ValueError(Message("not in yen"))
    if re.search("[兆億][^万億]+$", figure):
        # 1億5000 is usually short for 1億5000万.
        raise ValueError(Message("the last part has no unit"))
    if re.search("[万億兆]", figure):
        return _figure_value(figure)
    if any(re.match("100万|10億", note) for note in notes):
        # 1000000(100万円) may only repeat the figure.
        raise ValueError(Message("the unit is unclear"))
    unit = next(filter(None, map(read_unit, notes)), 1 if found["sign"] else unit)
    if unit != 1 and re.search("[十百千]", figure):
        raise ValueError(Message("the unit is unclear"))  # 5千 under 万円 is 5,000 yen or 5,000万
    return _figure_value(figure, unit)


def read_count(text: str) -> int:
    """A number of people."""
    if _is_plain(text):
        return int(text)
    body, notes = _without_remarks(text)
    found = re.fullmatch(_COUNT, body)
    if not found:
        raise ValueError(_refusal(body) or Message("not a headcount"))
    if any(re.match("以上|以下|未満|(単位:?)?[百千万][名人]$", note) for note in notes):
        raise ValueError(Message("a note changes the figure"))
    for note in notes:
        if re.search("含む|除く", note):
            continue
        if re.fullmatch(f"(?:{_SOME_STAFF}|男性|女性)(?:社員|職員)?(?:のみ)?", note):
            raise ValueError(Message("only some of the staff"))
        if re.search("正[社職規]|常勤", body) and re.search(
            f"(?:{_SOME_STAFF})[^0-9]{{0,9}}[0-9]+[名人]", note
        ):
            raise ValueError(Message("more than one figure"))
    return _figure_value(_figure(found))


def scope_of(text: str) -> str | None:
    """連結 or 単体, if a header or a readable cell says whose figure it is.

    A note with a figure of its own, as in 300名(連結1,200名), is about that figure.
    """
    if not re.search("[連単個グｸ子]|[Ss][Oo][Ll]", text):  # as in most cells
        return None
    body, notes = split_notes(fold_cell(text[:_LONGEST]))
    clauses = (clause for note in notes for clause in re.split("[、。;]", note))
    for part in (body, *(c for c in clauses if not re.search("[0-9]", re.sub(_AS_OF, "", c)))):
        if others := re.search(
            "(?:連結|グループ|子会社)(?:子?会社)?[をは]?(含[むめみ]|含ま|除)", part
        ):
            return "単体" if others[1] in ("含ま", "除") else "連結"
        if found := re.search(f"({_PARENT})|{_GROUP}", part):
            return "単体" if found[1] else "連結"
    return None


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


def is_foreign_money(text: str) -> bool:
    return bool(re.search(_FOREIGN, fold_text(text[:_LONGEST])))


def fold_cell(text: str) -> str:
    """Folded text on one line, with round brackets for every other kind."""
    if len(text) > _LONGEST:
        raise ValueError(Message("too long"))
    # NFKC would turn the footnote mark of 120¹ or 120① into a digit.
    text = fold_text(re.sub("[¹²³⁰-⁹①-⑳]+", "()", text)).translate(_BRACKETS)
    # Only in pairs: >100 is a range.
    return " ".join(re.sub("<([^<>]*)>", r"(\1)", text).split())


def split_notes(folded: str) -> tuple[str, list[str]]:
    """A value from `fold_cell` without its notes, and the notes: in brackets or after a mark."""
    body: list[str] = []
    notes: list[str] = []
    depth = 0
    for piece in re.split("([()])", folded):
        if piece == "(":
            depth += 1
        elif piece == ")":
            depth = max(depth - 1, 0)
        else:
            (notes if depth else body).append(piece.strip())
    value = " ".join(" ".join(body).split())
    if leading := re.match(_LEADING_REMARK, value):
        notes.append(leading[1] or "")
        value = value[leading.end() :]
    value, *remarks = map(str.strip, re.split(_MARK, value))
    return value, notes + remarks


def read_numeral(text: str) -> int:
    """A whole number in Arabic or kanji numerals: 27, 二十七, 二〇一五."""
    return int(text) if _is_plain(text) else _whole(_value(text.translate(_FORMAL_TO_PLAIN)))


def _is_plain(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) <= _MOST_DIGITS


def _without_remarks(text: str) -> tuple[str, list[str]]:
    body, notes = split_notes(fold_cell(text))
    # A colon, since a space would let the two sides join into one figure.
    body = re.sub(f"{_AS_OF}|{_ASIDE}", ":", body)
    return re.sub("(?<=[0-9〇一二三四五六七八九])、(?=[0-9〇一二三四五六七八九])", ",", body), notes


def _figure(found: re.Match[str]) -> str:
    return found["figure"].strip().translate(_FORMAL_TO_PLAIN)


def _refusal(body: str) -> str:
    if re.match("[-△▲] ?[0-9]", body):
        return Message("negative")
    if re.search(_RANGE, body):
        return Message("a range, not one figure")
    if re.search(_FOREIGN, body):
        return Message("not in yen")
    return ""


def _value(figure: str) -> Decimal:
    if re.search("(?<![〇一二三四五六七八九])[一二三四五六七八九]{2}[十百千]", figure):
        raise ValueError(Message("a range, not one figure"))  # 二三十名 is twenty or thirty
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
            raise ValueError(Message("more than one figure"))
        return times * size + rest
    if not re.fullmatch(_ARABIC, figure):
        raise ValueError(Message("not one well-formed number"))
    return Decimal(figure.replace(",", ""))


def _figure_value(figure: str, unit: int = 1) -> int:
    pointed = r"(?<![0-9,])[1-9][0-9]{0,2}\.([0-9]{3})(?![0-9e]) ?([億兆]?)"
    for decimals, mark in re.findall(pointed, figure.translate(_DIGITS)):
        # 1,234万 and 1,234百万 are everyday figures. 1,234億 is rare enough for 1.234億 to be a
        # fraction, but a fraction has no use for the last zero of 1.500億.
        if decimals.endswith("0") or not (mark or unit >= 10**8):
            raise ValueError(Message("the point may separate thousands"))
    return _whole(_value(figure) * unit)


def _whole(number: Decimal | int) -> int:
    if number >= 10**_MOST_DIGITS:
        raise ValueError(Message("too large"))
    if number != int(number):
        raise ValueError(Message("not a whole number"))
    return int(number)
