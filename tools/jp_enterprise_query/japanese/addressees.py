"""A company's name out of what people write around it: notes, honorifics and branches."""

import re
from functools import cache

from jp_enterprise_query.japanese.folding import fold_text
from jp_enterprise_query.japanese.municipalities import PREFECTURES, all_areas
from jp_enterprise_query.japanese.names import parse_name

_LONGEST = 200

_NOTE = re.compile(r"【[^】]*】|\[[^\]]*\]|《[^》]*》|<[^>]*>|※.*", re.DOTALL)
_HONORIFIC = re.compile(r"\s*(?:御中|ご?担当者?様|各位|様|殿)$")
_ASIDE = re.compile(r"\s*\(([^()]{2,})\)$")
_FORMERLY = re.compile(r"^旧(?:社名|商号|称)?[\s:・]*")

_OFFICE = r"(?:支店|支社|営業所|事業所|出張所|工場|本社|本店|本部|オフィス)"
_UNIT = re.compile(rf"(?:{_OFFICE}|[部課室係])$")
_AT_A_PLACE = re.compile(rf"(.+?)(?:{_OFFICE}|店)")
_AFTER_THE_FORM = re.compile(r"(.+?(?:(?:株式|有限|合同|合資|合名)会社|\([株有同資名]\)))(.+)")
_REGIONS = "東北 関東 首都圏 北陸 中部 東海 関西 近畿 中国 四国 九州 東日本 西日本"

_IN_FULL = {"農協": "農業協同組合", "漁協": "漁業協同組合", "生協": "生活協同組合"}
_IN_FULL |= {"信金": "信用金庫", "信組": "信用組合", "労金": "労働金庫", "健保": "健康保険組合"}
_CLIPPED = re.compile(f"(?:{'|'.join(_IN_FULL)})$")

# What a list says in place of a name. Some are also names: 株式会社ナシ.
_NO_NAMES = re.compile(
    r"個人(?:事業主?|客|のお客)?|一般|自営業?|フリーランス|無職|学生|不明|不詳|未定|未入力|非公開|匿名"
    r"|(?:該当|特に)?(?:なし|無し?|ナシ)|同上|その他|na|none|null|unknown|"
)


def addressee(written: str) -> str:
    """`【重要】青葉㈱ 御中` is `青葉(株)`. Nothing for 個人, 不明 and their like."""
    name = _HONORIFIC.sub("", _NOTE.sub(" ", fold_text(written[:_LONGEST])).strip())
    parsed = parse_name(name)
    is_name = parsed.core if parsed.legal_form else not _NO_NAMES.fullmatch(parsed.core)
    return name if is_name else ""


def other_names(name: str) -> list[str]:
    """What an addressee may be without its branch or aside, or spelt out. Likeliest first."""
    if (aside := _ASIDE.search(name)) and parse_name(aside[0]).core:
        name = name[: aside.start()]
        former = [_FORMERLY.sub("", aside[1])] if _FORMERLY.match(aside[1]) else []
        names = [name, *_without_units(name), *former]
    else:
        names = _without_units(name)
    names += [_spelt_out(each) for each in (name, *names) if _CLIPPED.search(each)]
    return [name for name in dict.fromkeys(map(addressee, names)) if name]


def _spelt_out(name: str) -> str:
    return _CLIPPED.sub(lambda found: _IN_FULL[found[0]], name)


def _without_units(name: str) -> list[str]:
    """Only what is plainly a unit is cut, so 青葉ホールディングス大阪支店 never becomes 青葉."""
    words = name.split()
    is_unit = [bool(_UNIT.search(word) or _before_place(word) == [""]) for word in words]
    names = [" ".join(words[:n]) for n in range(len(words) - 1, 0, -1) if is_unit[n]]
    if (found := _AFTER_THE_FORM.fullmatch(name)) and is_unit[-1]:
        names.append(found[1])
    return names + [shorter for each in (name, *names) for shorter in _before_place(each)]


def _before_place(name: str) -> list[str]:
    """株式会社青葉大阪支店 and 株式会社青葉本社 are both 株式会社青葉."""
    if not (found := _AT_A_PLACE.fullmatch(name)):
        return []
    stem = found[1]
    names = [stem[:-n] for n in range(2, min(len(stem), 8) + 1) if stem[-n:] in _places()]
    return [stem, *names] if name.endswith(("本社", "本店")) and "" not in names else names


@cache
def _places() -> frozenset[str]:
    names = [*PREFECTURES, *(area.name for area in all_areas() if area.name)]
    return frozenset(map(fold_text, [*names, *(name[:-1] for name in names), *_REGIONS.split()]))
