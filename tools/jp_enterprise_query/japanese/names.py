"""Company names: the legal form, however it is abbreviated, and the name that is left."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import NamedTuple

from jp_enterprise_query.japanese.folding import fold_kana, fold_text, to_katakana

# Each form, then its abbreviations in brackets: (株), and ｶ) on a bank statement.
_ABBREVIATIONS = {
    "株式会社": "株 カ",
    "有限会社": "有 ユ",
    "合同会社": "同 ド",
    "合資会社": "資 シ",
    "合名会社": "名 メ",
    "相互会社": "相 ソ",
    "特定目的会社": "",
    "投資法人": "",
    "一般社団法人": "一社",
    "一般財団法人": "一財",
    "公益社団法人": "公社",
    "公益財団法人": "公財",
    "社団法人": "社 シャ シヤ",
    "財団法人": "財 ザイ",
    "特定非営利活動法人": "特非 npo トクヒ",
    "医療法人": "医 イ",
    "社会福祉法人": "福 社福 フク",
    "学校法人": "学 ガク",
    "宗教法人": "宗 シュウ シユウ",
    "独立行政法人": "独 ドク",
    "地方独立行政法人": "地独 チドク",
    "国立研究開発法人": "国研",
    "国立大学法人": "",
    "公立大学法人": "",
    "農事組合法人": "農",
    "管理組合法人": "",
    "職業訓練法人": "",
    "更生保護法人": "",
    "監査法人": "監",
    "弁護士法人": "弁 ベン",
    "税理士法人": "税 ゼイ",
    "弁理士法人": "",
    "司法書士法人": "司 シホウ",
    "行政書士法人": "行 ギョ ギヨ",
    "社会保険労務士法人": "ロウム",
    "土地家屋調査士法人": "",
    "協同組合": "協 協組",
    "企業組合": "企",
}

_OTHER_NAMES = {
    "特定非営利活動法人": "npo法人 認定npo法人 認定特定非営利活動法人",
    "医療法人": "医療法人社団 医療法人財団 社会医療法人 社会医療法人社団 社会医療法人財団",
    "社会保険労務士法人": "社労士法人",
}

# The forms that a wider term takes in.
_KINDS = {
    "社団法人": "社団法人 一般社団法人 公益社団法人",
    "財団法人": "財団法人 一般財団法人 公益財団法人",
    "一般法人": "一般社団法人 一般財団法人",
    "公益法人": "公益社団法人 公益財団法人",
    "独立行政法人": "独立行政法人 国立研究開発法人 地方独立行政法人",
    "大学法人": "国立大学法人 公立大学法人",
    "持分会社": "合同会社 合資会社 合名会社",
}

_READINGS = {
    "株式会社": "かぶしきがいしゃ かぶしきかいしゃ",
    "有限会社": "ゆうげんがいしゃ ゆうげんかいしゃ",
    "合同会社": "ごうどうがいしゃ ごうどうかいしゃ",
    "合資会社": "ごうしがいしゃ ごうしかいしゃ",
    "合名会社": "ごうめいがいしゃ ごうめいかいしゃ",
    "一般社団法人": "いっぱんしゃだんほうじん",
    "一般財団法人": "いっぱんざいだんほうじん",
    "公益社団法人": "こうえきしゃだんほうじん",
    "公益財団法人": "こうえきざいだんほうじん",
    "特定非営利活動法人": "とくていひえいりかつどうほうじん",
    "医療法人": "いりょうほうじん いりょうほうじんしゃだん",
    "社会福祉法人": "しゃかいふくしほうじん",
    "学校法人": "がっこうほうじん",
}

# Co., Ltd. and Inc. are missing on purpose: 有限会社, 合同会社 and foreign companies use them too.
_ROMAJI = {
    "kk": "株式会社",
    "kabushikikaisha": "株式会社",
    "kabushikigaisha": "株式会社",
    "yk": "有限会社",
    "gk": "合同会社",
}

_ENGLISH_FORM = re.compile(
    r"(?<![a-z0-9])"
    r"(?:(?:co|company)[ .,]{0,3}(?:ltd|limited|inc)|ltd|limited|inc|incorporated|corp|corporation"
    r"|(?<=[ ,])co|l\.?l\.?c|[kgy]\. ?k|(?<=[ ,])[kgy]k|kabushiki[ -]?[kg]aisha)\.?$"
)
_FORM_INSIDE = re.compile(r"(?:株式|有限|合同|合資|合名)会社|\([株有同資名カユド]\)")

# 青葉株式会社労働組合 is named after a 株式会社 but is not one.
_AFFILIATES = ("労働組合", "保険組合", "年金基金", "持株会")

# ○ and △ are read aloud (○△商店), unlike ☆ or ・.
_PUNCTUATION = re.compile(r"[^\w&+○△□]|_")
_FINAL_LONG_VOWEL = re.compile(r"ー(?<=[ァ-ヺ]ー)ー*(?![ァ-ヺー])")
_HIRAGANA = re.compile(r"[ぁ-ゞ]")


class Name(NamedTuple):
    """A name taken apart. `form_first` is None when the writing does not show the form's place."""

    legal_form: str | None
    form_first: bool | None
    core: str


@lru_cache(maxsize=16384)  # an import takes each name apart for its key, and again for its trade
def parse_name(written: str) -> Name:
    """`㈱エー・ビー` is 株式会社, first, and エービー."""
    legal_form, form_first, rest = _split(written)
    return Name(legal_form, form_first, _core(rest))


@lru_cache(maxsize=4096)
def name_key(written: str) -> str:
    """A loose key that the spellings of one name share, and some different names do too."""
    key = parse_name(written).core
    if _HIRAGANA.search(key):
        key = to_katakana(key)
    key = fold_kana(key)
    return _FINAL_LONG_VOWEL.sub("", key) if "ー" in key else key


def legal_form_of(written_name: str) -> str | None:
    """The legal form that a company's name states."""
    if written_name[:4] in _ABBREVIATIONS and not written_name.endswith(_AFFILIATES):
        return written_name[:4]
    return _split(written_name)[0]


def read_legal_form(text: str) -> str | None:
    """The form that `text` names on its own: ㈱, 株, 株式 and K.K. are all 株式会社."""
    typed = _core(fold_text(text))
    spellings = _spellings()
    for spelling in (typed, f"({typed})", f"{typed}会社", f"{typed}法人"):
        if spelling in spellings:
            return spellings[spelling]
    return _ROMAJI.get(typed)


def forms_meant(text: str) -> list[str]:
    """The forms that a filter asks for: 社団法人 is 一般社団法人 and 公益社団法人 too."""
    form = read_legal_form(text) or text
    return _KINDS[form].split() if form in _KINDS else [form] * (form in _ABBREVIATIONS)


def read_subtype(text: str) -> str | None:
    """社会医療法人 and 医療法人社団 are stored as 医療法人, and only a name tells them apart."""
    typed = _core(fold_text(text))
    return typed if typed in _OTHER_NAMES["医療法人"].split() else None


def same_spelling(a: str, b: str) -> bool:
    """Whether two names differ only in width or spacing. 髙島 to 高島 is a real change."""
    return a == b or _narrow(a) == _narrow(b)


def _narrow(name: str) -> str:
    # The register's cp932 and UTF-8 files spell the full-width hyphen and tilde differently.
    name = unicodedata.normalize("NFKC", name).replace("−", "-").replace("〜", "~")
    return "".join(name.split())


def _core(rest: str) -> str:
    return rest if rest.isalnum() else _PUNCTUATION.sub("", rest)


def _split(written: str) -> tuple[str | None, bool | None, str]:
    """The legal form, whether it comes first, and the folded text around it."""
    spaced = fold_text(written)
    text = "".join(spaced.split())
    if found := _split_japanese(text):
        return (None, None, found[2]) if text.endswith(_AFFILIATES) else found
    if text[-1:].isascii() and (english := _ENGLISH_FORM.search(spaced.rstrip())):
        return _ROMAJI.get(_core(english[0])), None, spaced[: english.start()]
    return None, None, text


def _split_japanese(text: str) -> tuple[str, bool, str] | None:
    starting, ending = _forms_by_edge()
    for way in starting.get(text[:2], ()):
        if text.startswith(way):
            return _spellings()[way], True, text[len(way) :]
    for way in ending.get(text[-2:], ()):
        if text.endswith(way):
            return _spellings()[way], False, text[: -len(way)]
    # 青葉株式会社大阪支店 keeps its branch: サンエース株式会社札幌 is a whole registered name.
    if found := _FORM_INSIDE.search(text):
        return _spellings()[found[0]], False, text[: found.start()] + text[found.end() :]
    return None


@cache
def _spellings() -> dict[str, str]:
    """Every way to write a form, as `fold_text` leaves it, and the form that it stands for."""
    spellings = {}
    for form, abbreviations in _ABBREVIATIONS.items():
        ways = [form, *_OTHER_NAMES.get(form, "").split()]
        for short in abbreviations.split():
            ways += [f"({short})", f"{short})", f"({short}"]
        for reading in _READINGS.get(form, "").split():
            ways += [reading, to_katakana(reading), fold_kana(to_katakana(reading))]
        spellings.update(dict.fromkeys(ways, form))
    return spellings


@cache
def _forms_by_edge() -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """The spellings that may start a name and may end one, keyed by the outer two characters."""
    starting: dict[str, list[str]] = {}
    ending: dict[str, list[str]] = {}
    for way in sorted(_spellings(), key=len, reverse=True):
        # A lone bracket faces the name, ｶ)ｱｵﾊﾞ or ｱｵﾊﾞ(ｶ, so 青葉(アメリカ) has no form.
        if way[0] != "(" or way[-1] == ")":
            starting.setdefault(way[:2], []).append(way)
        if way[-1] != ")" or way[0] == "(":
            ending.setdefault(way[-2:], []).append(way)
    return starting, ending
