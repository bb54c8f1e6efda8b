"""Japan's prefectures and municipalities, and the names that each goes by.

`data/municipalities.tsv` holds every name already folded, so a request finds its few rows by
searching the file's bytes. Only address parsing reads the whole table.
"""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from jp_enterprise_query.japanese.folding import fold_kana, fold_text, to_katakana
from jp_enterprise_query.locations import bundled, bundled_table

# In JIS order. A test holds this to data/prefecture_map.yaml, since YAML is slow to load.
PREFECTURES = (
    "北海道", "青森県", "岩手県", "宮城県", "秋田県", "山形県", "福島県", "茨城県",
    "栃木県", "群馬県", "埼玉県", "千葉県", "東京都", "神奈川県", "新潟県", "富山県",
    "石川県", "福井県", "山梨県", "長野県", "岐阜県", "静岡県", "愛知県", "三重県",
    "滋賀県", "京都府", "大阪府", "兵庫県", "奈良県", "和歌山県", "鳥取県", "島根県",
    "岡山県", "広島県", "山口県", "徳島県", "香川県", "愛媛県", "高知県", "福岡県",
    "佐賀県", "長崎県", "熊本県", "大分県", "宮崎県", "鹿児島県", "沖縄県",
)  # fmt: skip

_CODES = {name: f"{number:02}" for number, name in enumerate(PREFECTURES, 1)}
_USUAL_SPELLINGS = {
    spelling: name
    for name, code in _CODES.items()
    for spelling in (name, name if name == "北海道" else name[:-1], code, code.lstrip("0"))
}

# 霞が関 is 霞ヶ関 and 堀之内 is 堀の内.
_PARTICLES = (("ガ", "ケ"), ("之", "ノ"), ("乃", "ノ"))
_PLAIN_LETTERS = str.maketrans("āīūēōâîûêô", "aiueoaiueo", "-'.")
# Tōkyō is Toukyou, Ōsaka is Oosaka and Gunma is Gumma.
_ROMAJI = (("oo", "o"), ("ou", "o"), ("uu", "u"), ("mb", "nb"), ("mm", "nm"), ("mp", "np"))


_COUNTY = re.compile("^.+?郡(?=.+[町村]$)")  # 郡山市 and 大和郡山市 have none


class Area(NamedTuple):
    """A prefecture, a county or a municipality."""

    prefecture: str
    code: str  # JIS X 0401 or X 0402; a county has none
    parent: str  # the county of a town, or the city of a ward
    name: str  # empty for a prefecture
    full_keys: list[str]  # 渋谷区, シブヤク, shibuyaku; the first is the key of `name`
    bare_keys: list[str]  # 渋谷, シブヤ, shibuya
    # What tells it from a namesake, if it has one.
    postal_prefixes: list[str]
    town_keys: list[str]

    @property
    def city(self) -> str:
        """As the tax agency writes it: 横浜市西区, 安芸郡府中町."""
        return self.parent + self.name

    @property
    def written_keys(self) -> list[str]:
        """Those of `full_keys` that a Japanese address may use: 塩竈市 and 塩釜市."""
        return [key for key in self.full_keys if key[-1] == self.full_keys[0][-1]]

    @property
    def is_special_ward(self) -> bool:
        """Whether it is one of Tokyo's 23, which belong to no city."""
        return self.code.startswith("131")


def folder_name(prefecture: str | None) -> str:
    code = _CODES.get(prefecture or "")
    return f"{code}_{prefecture}" if code else "99_その他"


def read_prefecture(text: str) -> str | None:
    """The prefecture that the whole text names: 東京, 東京都, 13, Tokyo or 东京."""
    if text in _USUAL_SPELLINGS:
        return _USUAL_SPELLINGS[text]
    key = place_key(text)
    if key in _USUAL_SPELLINGS:
        return _USUAL_SPELLINGS[key]
    return next((area.prefecture for area in areas_named(key) if not area.name), None)


@lru_cache(maxsize=4096)
def place_key(text: str) -> str:
    """One spelling of a place name, whether it is in kanji, kana or romaji."""
    key = "".join(fold_kana(to_katakana(fold_text(text))).split())
    for written, plain in _PARTICLES:
        key = key.replace(written, plain)
    if key[:1] < "\u0250":  # Latin
        key = key.translate(_PLAIN_LETTERS)
        for written, plain in _ROMAJI:
            key = key.replace(written, plain)
    return key


def areas_named(key: str) -> list[Area]:
    return _rows_containing(f" {key} ") if key else []


def areas_starting(key: str) -> list[Area]:
    """The areas with a name that starts with this key."""
    return _rows_containing(f" {key}")


def areas_coded(prefix: str) -> list[Area]:
    """The areas whose JIS code starts with these digits."""
    return [area for area in _rows_containing(f"\t{prefix}") if area.code.startswith(prefix)]


@cache
def all_areas() -> tuple[Area, ...]:
    return tuple(map(_read_row, _table().decode().splitlines()))


def _rows_containing(text: str) -> list[Area]:
    table, wanted, rows = _table(), text.encode(errors="replace"), []
    end = 0
    while (found := table.find(wanted, end)) >= 0:
        start, end = table.rfind(b"\n", 0, found) + 1, table.index(b"\n", found)
        rows.append(_read_row(table[start:end].decode()))
    return rows


def _read_row(line: str) -> Area:
    # Only names stand between spaces, so a search for one cannot land in another column.
    prefecture, code, parent, name, full, bare, postal, towns = line.split("\t")
    lists = (column.replace(",", " ").split() for column in (full, bare, postal, towns))
    return Area(PREFECTURES[int(prefecture) - 1], code, parent, name, *lists)


@cache
def _table() -> bytes:
    table = bundled("data/municipalities.tsv").read_bytes()
    return table[table.index(b"\n01\t") + 1 :]  # past the comments


@cache
def successors() -> dict[tuple[str, str], list[str]]:
    """By prefecture and former name. One that was divided has several."""
    rows = bundled_table("former_municipalities.tsv")
    return {(prefecture, city): cities.split(",") for prefecture, city, cities in rows}


def without_county(city: str) -> str:
    return _COUNTY.sub("", city)
