"""One spelling for the part of an address after the city: a town, then block numbers."""

import re
from functools import lru_cache

from jp_enterprise_query.japanese.folding import fold_text
from jp_enterprise_query.japanese.municipalities import place_key
from jp_enterprise_query.japanese.numerals import DIGITS, UNITS, in_digits, in_kanji

_DIGIT = "[0-9０-９]"
_KANJI = f"[{DIGITS}{''.join(UNITS)}]"
# Atomic groups, since possessive quantifiers are broken in Python 3.11.2.
_DIGIT_NUMBER, _KANJI_NUMBER = f"(?>{_DIGIT}+)", f"(?>{_KANJI}+)"
_NUMBER = f"(?:{_DIGIT_NUMBER}|{_KANJI_NUMBER})"
_DASH = "[-‐‑‒–—―−─－ーｰ]"

# Where the block numbers start. Digits do unless they count streets, as in 北1条, 3番町, 24軒
# and 麻布10番1丁目. Kanji do only before a word that makes them a number, unlike 八丁堀, 麻布十番.
_BLOCK = re.compile(
    rf"{_DIGIT_NUMBER}(?!条|線|軒|地割|番[町丁]|番{_NUMBER}丁目)"
    r"|ニ丁目"  # katakana typed for 二
    rf"|{_KANJI_NUMBER}(?=丁目|番地|番{_NUMBER}号|(?:丁|{_DASH}|の){_NUMBER}(?![^\W\d番号のー]))"
)
_MAYBE_BLOCK = re.compile(f"[0-9０-９ニ{DIGITS}{''.join(UNITS)}]")

# One block number and what leads on to the next. 3階 is a floor and 三井ビル a building.
# Sapporo puts a direction between them: 南郷通1丁目北2番3号.
_BLOCK_PART = re.compile(
    r"([東西南北]?) *"
    rf"(?:((?>[0-9]+))(?!階|f|号室|号館|号棟)|({_KANJI_NUMBER})(?![^\W\d丁番号のー]))"
    r"( *(?:(?:丁目?|番地?) *[-のノ]?|[-ーのノ]) *)?"
)
_MOST_PARTS = 3  # a fourth number is a room

_DIGIT_RUN = re.compile(r"\d+")
_FULL_WIDTH = str.maketrans("0123456789", "０１２３４５６７８９")
_SECTION = re.compile("[大小]?字")
_LAST_SECTION = re.compile("(?<=[^大])小?字[^字]+$")
_SHORT_GRID = re.compile(rf"([東西南北]{_DIGIT}+)(?=[東西南北](?:{_DIGIT}|$))")
# Kyoto tells the way from a crossing before it names the town: 四条通室町東入函谷鉾町.
_DIRECTION = re.compile(
    rf"(?:[上下][がガ]?[るルﾙ]|[東西南北]入[るルﾙ]?|[東西][南北]角)\s*(?:{_NUMBER}[丁町筋]目)?"
)


_ANY_NUMBER = re.compile(f"([0-9]+|[{DIGITS}{''.join(UNITS)}]+)")
_COUNTER = re.compile(r"^(?:条通?|丁目?|地割|番[町丁地]?|線|号)?[-ーのノ]?")
_FILLER = re.compile("[大小]?字|第$")
# Kyoto leads to a town from a crossing, which has many spellings: 烏丸通六角下る, 烏丸六角下ル.
_CROSSING = re.compile(r"^\D*(?:[上下][がガ]?[るル]|[東西]入[るル]?)(?=\D)")
_WHOLE_BLOCK = 3  # numbers; another after them is a room


@lru_cache(maxsize=1024)  # a row and its company mostly have the same
def street_key(rest: str) -> str:
    """神宮前一丁目２番３号 青葉ビル5F → 神宮前1-2-3."""
    start = _block_start(rest)
    return _fold_town(rest[:start]) + _block_numbers(rest[start:])


def town_key(rest: str) -> str:
    """`street_key` up to its first digit."""
    return _fold_town(rest[: _block_start(rest)])


def in_street_order(address: str, city: str) -> str:
    """What the addresses of one city sort by: ６番地 before 10番地, and 二丁目 before 三丁目."""
    rest = (address.partition(city)[2] if city else "") or address
    start = _block_start(rest := fold_text(rest))
    town = re.sub(f"{_KANJI_NUMBER}(?=条|線|番)", lambda n: in_digits(n[0]), rest[:start])
    key = f"{town}\t{_block_numbers(rest[start:])}\t{rest}"
    return _DIGIT_RUN.sub(lambda number: number[0].zfill(12), key)


def around_building(address: str) -> tuple[str, str]:
    """An address up to its block numbers, and the building and floor that follow them."""
    number = rf"{_DIGIT_NUMBER}(?![階FＦ]|号[室館棟])|{_KANJI_NUMBER}(?![^\W\d丁番号のー])"
    block = re.compile(
        rf"(?:[東西南北第]?(?:{number})(?:丁目?|番地?|号|地割|{_DASH}|[のノ](?=\d))*)+"
    )
    found = block.match(address, _block_start(address))
    end = found.end() if found else len(address)
    line, building = address[:end], address[end:]
    if cut := re.search(f"{_DASH}$", line):  # 1-2-301号室 keeps its room
        return (
            (line + building, "") if re.match(_DIGIT, building) else (line[: cut.start()], building)
        )
    return line, building.strip(" \u3000,、")


def starts_with(rest: str, street: str) -> bool | None:
    """Whether an address is in a town or block: 神宮前1 holds 神宮前1-2-3 but not 神宮前10-1.

    None if the address does not tell: it stops short, or its town is not in Japanese.
    """
    (town, block), rest = _town_and_block(street), with_grid_in_full(rest)
    its_town = town_key(rest)
    if block and its_town == town:
        key = street_key(rest)
        return None if key == town else f"{key}-".startswith(f"{town}{block}-")
    if not block and its_town.startswith(town):
        return True
    is_a_lot = not its_town and "番" in rest  # some municipalities have no towns: 原村6549番地
    return None if its_town[:1].isascii() and not is_a_lot else False


def starts_with_in_kyoto(rest: str, street: str) -> bool | None:
    """`starts_with`, where either side may name a crossing before the town."""
    if (verdict := starts_with(rest, street)) or not (town := town_key(street)):
        return verdict
    if towns := _after_directions(rest):
        return any(starts_with(each, street) for each in towns) or verdict
    if re.search(f"通.*{re.escape(town)}$", town_key(rest)):  # 油小路通御池式阿弥町
        return starts_with(town + rest[_block_start(rest) :], street)
    return any(starts_with(rest, each) for each in _after_directions(street)) or verdict


def _after_directions(rest: str) -> list[str]:
    return [after for found in _DIRECTION.finditer(rest) if town_key(after := rest[found.end() :])]


def with_grid_in_full(rest: str) -> str:
    """In Hokkaido, 北7西4 is short for 北7条西4丁目."""
    return _SHORT_GRID.sub(lambda found: f"{found[1]}条", rest)


def without_section(rest: str) -> str:
    """大字島内字青島1234 is also written 島内1234, since lots are numbered through the 大字."""
    start = _block_start(rest)
    return _LAST_SECTION.sub("", rest[:start]) + rest[start:]


def block_pattern(rest: str) -> re.Pattern[str] | None:
    """Finds the addresses with these block numbers, and some others, far faster than a key."""
    numbers = _DIGIT_RUN.findall(_block_numbers(rest[_block_start(rest) :]))
    either = [f"(?:{n}|{n.translate(_FULL_WIDTH)}|{in_kanji(n)})" for n in numbers]
    return re.compile(r"(?<!\d)" + r"\D+".join(either) + r"(?!\d)") if numbers else None


@lru_cache(maxsize=64)
def _town_and_block(street: str) -> tuple[str, str]:
    town = town_key(street := with_grid_in_full(street))
    return town, street_key(street).removeprefix(town)


def _block_start(rest: str) -> int:
    # A plain character class is found several times faster than _BLOCK's alternatives.
    first = _MAYBE_BLOCK.search(rest)
    found = first and _BLOCK.search(rest, first.start())
    return found.start() if found else len(rest)


@lru_cache(maxsize=1 << 17)
def _fold_town(town: str) -> str:
    # Numbers in a town's name become kanji, so that digits in a key are block numbers only.
    key = place_key(town)
    if "字" in key:
        key = _SECTION.sub("", key)
    return key if key.isalpha() else _DIGIT_RUN.sub(lambda number: in_kanji(number[0]), key)


def _block_numbers(block: str) -> str:
    text, position = fold_text(block).replace("ニ丁目", "二丁目"), 0
    parts: list[str] = []
    while len(parts) < _MOST_PARTS and (found := _BLOCK_PART.match(text, position)):
        direction, digits, kanji, leads_on = found.groups()
        parts.append(direction + ((digits or in_digits(kanji)).lstrip("0") or "0"))
        if not leads_on:
            break
        position = found.end()
    return "-".join(parts)


def spells_street(typed: str, registered: str, *, in_kyoto: bool) -> bool:
    """Whether a typed street is a registered one, however its numbers are written.

    Alone, 琴似2-5-3-8 does not say where the town ends. Beside 琴似二条五丁目3番8号 it need not.
    """
    if in_kyoto:
        typed, registered = _CROSSING.sub("", typed), _CROSSING.sub("", registered)
    key = street_key(registered)
    if not key[-1:].isdecimal():
        return False
    theirs, ours = _words(key)[:-1], _words(typed)
    goes_on = ours[len(theirs) : -1][:1] == ("",) and len(theirs) < 2 * _WHOLE_BLOCK
    return any(theirs[::2]) and ours[: len(theirs)] == theirs and not goes_on


@lru_cache(maxsize=1024)
def _words(street: str) -> tuple[str, ...]:
    """Texts and numbers in turn. What only counts a number, such as 条 or a dash, is blank."""
    words = _ANY_NUMBER.split(fold_text(street))
    words[1::2] = [n.lstrip("0") if n.isascii() else in_digits(n) for n in words[1::2]]
    words[2::2] = [_COUNTER.sub("", text) for text in words[2::2]]
    words[::2] = [" " if t.isspace() else place_key(_FILLER.sub("", t)) for t in words[::2]]
    return tuple(words)
