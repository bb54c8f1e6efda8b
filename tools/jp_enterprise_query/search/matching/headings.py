"""Which columns of a list say who a company is and where, by the words of their headings.

No list of whole headings could hold 町名・番地(請求先), BillingStreet and 主たる営業所の所在地.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from jp_enterprise_query.corpus.address_parts import CHOME, HOUSE, STREET, TOWN, stray_parts
from jp_enterprise_query.corpus.headers import Headers
from jp_enterprise_query.japanese.folding import fold_text

IDENTIFIERS = ("corporate_number", "name", "website")
CONTACTS = ("email", "phone")
PLACE_PARTS = ("address", "prefecture", "city", TOWN, CHOME, STREET, HOUSE, "postal_code")
CODE = "securities_code"

# The words of each tag. A heading counts only if it is made of these, apart from its notes.
_WORDS_BY_TAG = {
    "company": "会社 企業 法人 社 貴社 御社 団体 組織 事業者 勤務先 company organization",
    "account": "取引先 得意先 得意様 仕入先 事業場 事業所 銘柄 account vendor supplier",
    "customer": "顧客 お客様 宛 customer client",  # who may be a person
    "name": "名 名称 名前 name",
    "official": "商号 正式 登記 legal",
    "address": "住所 所在地 address",
    "prefecture": "都道府県 state province prefecture region",
    "city": "市区町村 市区郡 市町村 市区町村郡 郡市区 city",
    TOWN: "町域 町名 町字 大字 town",
    STREET: "番地 丁目 street",
    "building": "建物 ビル マンション 部屋番号 building",
    "postal_code": "郵便番号 〒 zip zipcode postalcode postcode",
    "website": "url web ウェブ サイト ホームページ hp website homepage domain ドメイン",
    "email": "メール メールアドレス eメール mail email emailaddress",
    "phone": "電話 電話番号 tel phone phonenumber telephone",
    "head office": "本社 本店 主たる営業所 主たる事務所 代表 business headquarters",
    "billing": "請求先 billing",
    "mailing": "郵送先 送付先 mailing",
    "shipping": "納入先 納品先 配送先 shipping",
    "unwanted": "自宅 個人 旧 英 カナ かな フリガナ ふりがな ヨミ コード 工場 支店 home kana",
    "": "ご お の 又は または 及び 等 など 以下 以降 上 地域 連結表記 漢字 新 現 line of",
}
_TAG_OF = {fold_text(word): tag for tag, words in _WORDS_BY_TAG.items() for word in words.split()}
_WORD = re.compile("|".join([*sorted(_TAG_OF, key=len, reverse=True), "[0-9]+"]))
_NOTE = re.compile(r"[(\[【<][^)\]】>]*|[※*].*", re.DOTALL)
_PUNCTUATION = re.compile(r"[^\w〒]|_")

_OWNERS = ("official", "company", "account", "customer")  # the likeliest to be a company first
_OTHER_PLACES = ("billing", "mailing", "shipping")  # the likeliest to be registered first
_LONGEST = 100


class Heading(NamedTuple):
    field: str
    rank: int = 0  # of several columns for one field, the lowest is read
    place: tuple[int, int] = (0, 0)  # which of a row's addresses it is part of; the best is lowest
    line: int = 1  # 2 for 住所2, which goes on from 住所1


def more_address(line: int) -> str:
    """The key of a column that goes on from the address."""
    return f"address_{line}"


def choose_columns(header: Sequence[str]) -> dict[str, int]:
    """The position of the best column for each field. The parts are those of one address."""
    read = [(heading, n) for n, cell in enumerate(header) if (heading := read_heading(cell))]
    strays = set(stray_parts((header[n].strip(), heading.field) for heading, n in read))
    read = [pair for position, pair in enumerate(read) if position not in strays]
    places: dict[tuple[int, int], set[str]] = defaultdict(set)
    for heading, _ in read:
        places[heading.place].add(heading.field if heading.line == 1 else "")
    best = min(places, key=lambda p: (places[p].isdisjoint(("address", STREET)), p), default=None)
    columns: dict[str, int] = {}
    for heading, n in sorted(read, key=lambda it: (it[0].place != best, it[0].rank, it[0].place)):
        if heading.field not in PLACE_PARTS or heading.place in (best, (0, 0)):
            columns.setdefault(more_address(heading.line) if heading.line > 1 else heading.field, n)
    # A bare コード is a customer's, except in a list of shares.
    if "name" in columns and "銘柄" in header[columns["name"]] and "コード" in header:
        columns.setdefault(CODE, header.index("コード"))
    return dict(sorted(columns.items(), key=lambda column: column[1]))


@lru_cache(maxsize=1024)
def read_heading(written: str) -> Heading | None:
    if len(written) >= _LONGEST:
        return None
    text = fold_text(written)
    tags = _tags(_NOTE.sub("", text))
    for note in _NOTE.findall(text) if tags else ():
        tags += _tags(note) or ["noted"]
    column = Headers().column(written)
    if column.field not in (TOWN, CHOME, CODE):  # 丁目 and 銘柄コード mean more than their words
        if "unwanted" in tags:
            return None
        if found := next(_meanings(tags), None):
            return found
    is_wanted = column.field in (*IDENTIFIERS, *CONTACTS, *PLACE_PARTS, CODE)
    return Heading(str(column.field), column.rank) if is_wanted else None


def _tags(text: str) -> list[str]:
    """The tag of each word, or nothing if a word is unknown. A number is its own tag."""
    text = _PUNCTUATION.sub("", text)
    words = _WORD.findall(text)
    return [_TAG_OF.get(word, word) for word in words] if "".join(words) == text else []


def _meanings(tags: Sequence[str]) -> Iterator[Heading]:
    """The more particular first: Company Domain Name is no name, and 住所(市区町村) a city."""
    number = next((int(tag) for tag in tags if tag.isdecimal()), 1)
    other = next((n for n, tag in enumerate(_OTHER_PLACES, 1) if tag in tags), 0)
    rank = ("head office" not in tags) + ("noted" in tags)
    parts = [part for part in ("prefecture", "city", STREET, TOWN) if part in tags]
    yield from (Heading(tag, rank + number) for tag in ("website", *CONTACTS) if tag in tags)
    if "postal_code" in tags and "address" not in tags[tags.index("postal_code") :]:
        yield Heading("postal_code", rank, (other, number - 1))
    if parts == [STREET] and number > 1 and "address" not in tags:
        yield Heading("address", rank, (other, 0), number)
    if parts:
        is_whole = len(parts) > 1 and parts != [STREET, TOWN]
        yield Heading("address" if is_whole else parts[0], rank, (other, number - 1))
    if "building" in tags:
        return
    if "address" in tags:
        yield Heading("address", rank, (other, 0), number)
    owner = next((n for n, tag in enumerate(_OWNERS) if tag in tags), len(_OWNERS))
    if (owner < len(_OWNERS) or tags[:1] == ["name"]) and "head office" not in tags:
        yield Heading("name", 10 * owner + 2 * other + number)
