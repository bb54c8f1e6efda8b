"""The ways in which people write a company's name: with notes around it, respelt or mistyped."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from string import ascii_lowercase

from jp_enterprise_query.japanese.folding import fold_kana, fold_text, to_katakana
from jp_enterprise_query.japanese.municipalities import PREFECTURES, all_areas
from jp_enterprise_query.japanese.names import parse_name, read_legal_form
from jp_enterprise_query.japanese.numerals import in_digits, in_kanji
from jp_enterprise_query.japanese.variants import without_repeat_marks
from jp_enterprise_query.japanese.words import read_entries
from jp_enterprise_query.tables.rows import unescaped

_LONGEST = 200

_NOTE = re.compile(r"【[^】]*】|\[[^\]]*\]|《[^》]*》|<[^>]*>|^※|※.*", re.DOTALL)
_HONORIFIC = re.compile(r"(?:\s*(?:御中|ご?担当者?様|各位|様|殿|宛て?)|\s+行)$")
_MARKS = re.compile(r"^[\s●■◆▲▼★☆◎◇・*#]+")
_CODE = re.compile(r"[a-z]{0,3}-?\d+[\s_.:)-]+|\(([^()]*)\)\s*|[○△□×]\s*")
_ASIDE = re.compile(r"\s*\(((?:[^()]|\([^()]\)){2,})\)$")
# 現・青葉 and 現株式会社青葉, but not 現代商事株式会社.
_NOW = re.compile(r"^(?:現在は?|[現新](?:社名|商号|名称)?)(?:[\s:・、]+|(?=..会社.|\(.\).))")
_ARROW = re.compile(r"\s*(?:[→⇒⇨➡]|[-=]+>|改め)\s*")
_AFFILIATE = re.compile("組合|労組|健保|基金|持株会")
_FORMERLY = re.compile(r"^旧(?:社名|商号|称)?[\s:・]*")

_OFFICE = r"(?:支店|支社|営業所|事業所|出張所|工場|本社|本店|本部|オフィス)"
_SUBUNIT = re.compile(
    rf"(?:{_OFFICE}|[部課室係]|センター|研究所|倉庫|経理|総務|人事|購買|広報|採用|担当者?"
    r"|(?:駅前?|[東西南北]口?|号|中央|モール|通り?)店)$"
    r"|^(?:代表|取締役|執行役員|専務|常務|理事|担当)|^.{0,4}[社会部課所店院室]長"
)
_ENDS_IN_OFFICE = re.compile(rf"(.+?)(?:{_OFFICE}|店)")
_AFTER_THE_FORM = re.compile(r"(.+?(?:(?:株式|有限|合同|合資|合名)会社|\([株有同資名]\)))(.+)")
_REGIONS = "東北 関東 首都圏 北陸 中部 東海 関西 近畿 中国 四国 九州 東日本 西日本"

_COMPANY_FORMS = ("株式会社", "有限会社", "合同会社", "合資会社", "合名会社", None)
_CORPORATION_ENDING = re.compile("会|学園|学院")  # where 医療法人杉風会すぎかぜ内科 may be cut
_IN_ENGLISH = re.compile(r"(.*[^ -~]\)?) +[ -~]+[ ,](?:ltd|inc|corp|corporation|llc|k\.k)\.?")

# Abbreviations that only people type. The index knows those that names are registered with.
_FORMS = {
    **dict.fromkeys(["(医社)", "(医財)", "(医)社団", "(医)財団", "(医法)", "(社医)"], "医療法人"),
    "(学法)": "学校法人",
    "(宗法)": "宗教法人",
    "ノウ)": "農事組合法人",
    "(農事)": "農事組合法人",
    "特定非営利法人": "特定非営利活動法人",
}
_BRACKETED_FORM = re.compile(r"[(〔【\[<〈《{](株式?|有限?|合?[同資名]|医)(?:会社)?[)〕】\]>〉》}]")
_KK = re.compile(r"(?<=[^ -~])k\.?k\.?$|^k\.?k\.? ?(?=[^ -~])")

_IN_FULL = {"農協": "農業協同組合", "漁協": "漁業協同組合", "生協": "生活協同組合"}


_LETTER_NAMES = (
    "エー ビー シー ディー イー エフ ジー エイチ アイ ジェー ケー エル エム エヌ オー ピー キュー "
    "アール エス ティー ユー ブイ ダブリュー エックス ワイ ゼット"
)
_READ_ALOUD = dict(zip(ascii_lowercase, _LETTER_NAMES.split(), strict=True))


_IN_FULL |= {"信金": "信用金庫", "信組": "信用組合", "労金": "労働金庫", "健保": "健康保険組合"}
_IN_FULL |= {"健保組合": "健康保険組合", "国保組合": "国民健康保険組合", "労組": "労働組合"}
_IN_FULL |= {"hd": "ホールディングス", "fg": "フィナンシャルグループ"}
_ABBREVIATED = re.compile(rf"(?<![a-z])(?:{'|'.join(_IN_FULL)})(?=\s*(?:株式会社|\(株\))?$)")
_INITIALS = {"ja": "{}農業協同組合", "jf": "{}漁業協同組合", "npo": "特定非営利活動法人{}"}
_WITH_INITIALS = re.compile(rf"({'|'.join(_INITIALS)})(?![a-z])(.+)")
_CYRILLIC_TO_LATIN = str.maketrans("авекмнорстх", "abekmhopctx")  # an IME offers both

# What a list says in place of a name. Some are also names: 株式会社ナシ.
_PLACEHOLDERS = re.compile(
    r"個人(?:事業主?|客|のお客)?|一般|自営業?|フリーランス|無職|学生|不明|不詳|未定|未入力|非公開|匿名"
    r"|(?:該当|特に)?(?:なし|無し?|ナシ)|同上|その他|na|none|null|unknown|"
)
_COUNT = r"[0-9,.]+[社件名]?"
_TOTAL = re.compile(
    rf"\W*(?:.{{0,20}}(?:[合小総中累]計|平均)|(?:.{{0,20}}[\W県都府道])?計|(?:sub|grand ?)?totals?)"
    rf"\W*(?:{_COUNT})?\W*"
)


def is_total(cell: str) -> bool:
    """合計, 東京 小計, 合　計(12社) and their like."""
    text = re.sub("(?<=[合小総]) +", "", fold_text(cell[:50])) if len(cell) < 50 else ""
    return bool(_TOTAL.fullmatch(text))


def is_a_count(cell: str) -> bool:
    return len(cell) < 10 and bool(re.fullmatch(_COUNT, fold_text(cell)))


def addressee(written: str) -> str:
    """`【重要】青葉㈱ 御中` is `青葉(株)`. Nothing for 個人, 不明 and their like."""
    name = fold_text(unescaped(written[:_LONGEST]))
    name = _BRACKETED_FORM.sub(lambda form: f"({form[1].removeprefix('合')[0]})", name)
    name = _HONORIFIC.sub("", _NOTE.sub(" ", name).strip())
    name = _MARKS.sub("", name)
    if short := next(filter(name.startswith, _FORMS), None):
        name = _FORMS[short] + name.removeprefix(short)
    parsed = parse_name(name)
    is_name = parsed.core if parsed.legal_form else not _PLACEHOLDERS.fullmatch(parsed.core)
    return name if is_name else ""


def other_names(name: str) -> list[str]:
    """What an addressee may be without its code, branch or aside, or spelt out. Likeliest first."""
    names = dict.fromkeys([name, *_without_code(name)])
    for change in (_around_arrow, _around_aside, _without_brand, _without_subunits, _spelt_out):
        names |= {changed: None for each in names for changed in change(each)}
    others = dict.fromkeys(map(addressee, list(names)[1:]))
    return [each for each in others if each not in ("", name)]


def names_a_branch(name: str) -> bool:
    """株式会社青葉 大阪支店, whose address is not the registered one."""
    is_office = _ENDS_IN_OFFICE.fullmatch(name) and not name.endswith(("本社", "本店"))
    return bool(is_office and _without_subunits(name))


def is_a_local_government(name: str) -> bool:
    return name[-1:] in "都道府県市区町村" and name in _places()


def _without_code(name: str) -> Iterator[str]:
    """10234 株式会社青葉, (取引停止)株式会社青葉."""
    if (code := _CODE.match(name)) and not (code[1] and read_legal_form(code[1])):
        yield name[code.end() :]


def _around_arrow(name: str) -> list[str]:
    """青葉商店→青葉株式会社, the present name first."""
    return _ARROW.split(name)[::-1][:3]


def _without_brand(name: str) -> Iterator[str]:
    """喫茶こもれび/株式会社青葉 and 喫茶こもれび (有)青葉: the one part that has a legal form."""
    if _AFFILIATE.search(name):
        return
    parts = re.split("[/_]", name)
    if len(companies := [part for part in parts if parse_name(part).legal_form]) == 1:
        yield companies[0].strip()
    # Only before a form that starts a name, since 日本 青葉株式会社 may be one name.
    words = name.split()
    first = next((n for n, word in enumerate(words) if parse_name(word).legal_form), 0)
    if first and (company := parse_name(words[first])).form_first and company.core:
        yield " ".join(words[first:])


def _around_aside(name: str) -> Iterator[str]:
    """An aside may be a note, a former or later name, or the corporation that runs a clinic."""
    if (aside := _ASIDE.search(name)) and parse_name(aside[0]).core:
        if _NOW.match(aside[1]):
            yield _NOW.sub("", aside[1])
        yield name[: aside.start()]
        is_alone = not parse_name(name[: aside.start()]).legal_form
        if _FORMERLY.match(aside[1]) or (is_alone and parse_name(aside[1]).legal_form):
            yield _FORMERLY.sub("", aside[1]).strip()


def _spelt_out(name: str) -> Iterator[str]:
    yield name.translate(_CYRILLIC_TO_LATIN)
    yield _KK.sub("株式会社", name)
    yield _ABBREVIATED.sub(lambda found: _IN_FULL[found[0]], name)
    if (found := _WITH_INITIALS.fullmatch(name)) and not parse_name(name).legal_form:
        yield _INITIALS[found[1]].format(found[2])


def _without_subunits(name: str) -> list[str]:
    """Only what is plainly a subunit is cut: 青葉ホールディングス大阪支店 never becomes 青葉."""
    words, parsed = name.replace("/", " ").split(), parse_name(name)
    # Whatever follows a 医療法人's or 学校法人's name is something that it runs.
    runs_places = parsed.form_first and parsed.legal_form not in _COMPANY_FORMS
    cuts = [n for n in range(len(words) - 1, 0, -1) if runs_places or _is_subunit(words[n])]
    names = [" ".join(words[:n]) for n in cuts]
    if runs_places:
        names += [name[: end.end()] for end in _CORPORATION_ENDING.finditer(name)][::-1]
    if found := _IN_ENGLISH.fullmatch(name):
        names.append(found[1])
    if (found := _AFTER_THE_FORM.fullmatch(name)) and _is_subunit(found[2].split()[-1]):
        names.append(found[1])
    return names + [shorter for each in (name, *names) for shorter in _before_place(each)]


def _is_subunit(word: str) -> bool:
    """A branch, a department, a shop or a person."""
    if _SUBUNIT.search(word) or _before_place(word) == [""]:
        return True
    *before, last = read_entries(word.removesuffix("さん") or word)
    if last.text == "店":  # イオン高松店, unlike 工務店
        return bool(before) and before[-1].is_name
    return all(entry.is_person for entry in (*before, last))


def _before_place(name: str) -> list[str]:
    """株式会社青葉大阪支店 and 株式会社青葉本社 are both 株式会社青葉."""
    if not (found := _ENDS_IN_OFFICE.fullmatch(name)):
        return []
    stem = found[1]
    names = [stem[:-n] for n in range(2, min(len(stem), 8) + 1) if stem[-n:] in _places()]
    return [stem, *names] if name.endswith(("本社", "本店")) and "" not in names else names


@cache
def _places() -> frozenset[str]:
    names = [*PREFECTURES, *(area.name for area in all_areas() if area.name)]
    return frozenset(map(fold_text, [*names, *(name[:-1] for name in names), *_REGIONS.split()]))


_READ_ALOUD |= {"&": "アンド", "+": "プラス"}
_SPELT_OUT = {"エイチ": "h", "エイ": "a", "ケイ": "k", "ジェイ": "j"}
_SPELT_OUT |= {kana: letter for letter, kana in _READ_ALOUD.items()}
_INITIALS_IN_A_NAME = re.compile("(?<![a-z])[a-z&]{2,5}(?![a-z])|&")
# Kanji that look like kana or stand for one, and kanji that one surname is written with.
_SAME = dict(
    zip("卜力工口二夕八之乃齋齊斎嶋嶌冨曾籔藪", "トカエロニタハノノ斉斉斉島島富曽薮薮", strict=True)
)
_PLAIN = str.maketrans(_READ_ALOUD | _SAME)
_SHORTER = {"ホールディングス": "hd", "ホールディング": "hd", "エッチ": "エイチ"}

_LOST_KANJI = re.compile("[_〓?]+")  # a kanji that Shift_JIS lacks
_WILDCARD = "□"
KANA_OR_LETTERS = re.compile("[a-zぁ-ゖァ-ヺー]+")
_MIN_LENGTH_FOR_TYPO = 6
_ACCENTS = re.compile("[\u0300-\u036f]")
_DIGITS = re.compile("[0-9]+")
_JOINING_GA = re.compile("(?<=[一-鿿])[ガカ](?=[一-鿿])")  # 緑が丘 and 緑ヶ丘
_KANJI_ONE_FOR_LONG_VOWEL = re.compile("(?<=[ァ-ヺ]{2})一")  # センタ一
_LONG_VOWEL = re.compile(
    "ー|(?<=[エケセテネヘメレゲゼデベペ])イ|(?<=[オコソトノホモヨロゴゾドボポ])ウ"
)


def respellings(name: str) -> list[str]:
    """Letters as they are read, and numbers in kanji, or the reverse: SKR物産, 第3交通."""
    core, aloud = parse_name(name).core, "|".join(_SPELT_OUT)
    read = _INITIALS_IN_A_NAME.sub(lambda found: found[0].translate(_PLAIN), core)
    respelt = (
        read,
        read.replace("エー", "エイ").replace("ケー", "ケイ").replace("ェー", "ェイ"),
        re.sub(f"(?:{aloud}){{2,}}", lambda run: re.sub(aloud, _letter, run[0]), core),
        core.replace("アンド", "&"),
        _DIGITS.sub(lambda digits: in_kanji(digits[0]), core),
        re.sub("(?<=第)[一二三四五六七八九十]+", lambda kanji: in_digits(kanji[0]), core),
    )
    return [each for each in dict.fromkeys(respelt) if each != core]


def _letter(spelt_out: re.Match[str]) -> str:
    return _SPELT_OUT[spelt_out[0]]


def slip_between(a: str, b: str) -> str:
    """The characters in which they differ, if one is added, lost, changed or swapped."""
    while a and a[:1] == b[:1]:
        a, b = a[1:], b[1:]
    while a and a[-1:] == b[-1:]:
        a, b = a[:-1], b[:-1]
    return a + b if max(len(a), len(b)) == 1 or (len(a) == 2 and a == b[::-1]) else ""


# The tests below are too loose for a whole country. They are for the few companies at one address.
def are_alike(a: str, b: str) -> bool:
    """MKT and エム・ケー・ティー, 第1 and 第一, メイプル and メープル; not 第一 and 第二."""
    ours, theirs = loose_spelling(a), loose_spelling(b)
    if _WILDCARD not in ours + theirs or len(ours) != len(theirs) or len(ours) < 3:
        return bool(ours) and ours == theirs
    differing = [pair for pair in zip(ours, theirs, strict=True) if pair[0] != pair[1]]
    return len(differing) <= 1 and all(_WILDCARD in pair for pair in differing)


def shortens(short: str, long: str) -> bool:
    """住友電工 of 住友電気工業, and 日セラ of 日本セラミック: its characters, in their order.

    青葉 may stand for 青葉運輸, but 株式会社青葉 is a whole name, and so another company's.
    """
    ours, theirs = loose_spelling(short), loose_spelling(long)
    if len(ours) < 2 or (ours in theirs and parse_name(short).legal_form):
        return False
    remaining = iter(theirs)
    return all(character in remaining for character in ours)


def is_mistyped(a: str, b: str) -> bool:
    """One kana or letter added, lost or changed in a long name. Another kanji is another name."""
    ours, theirs = parse_name(a).core, parse_name(b).core
    is_long = min(len(ours), len(theirs)) >= _MIN_LENGTH_FOR_TYPO
    return is_long and bool(KANA_OR_LETTERS.fullmatch(slip_between(ours, theirs)))


@lru_cache(maxsize=4096)
def loose_spelling(name: str) -> str:
    """What the names that `are_alike` share."""
    text = without_repeat_marks(parse_name(_LOST_KANJI.sub(_WILDCARD, fold_text(name))).core)
    text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", text)))
    text = _KANJI_ONE_FOR_LONG_VOWEL.sub("ー", text)
    text = to_katakana(_DIGITS.sub(lambda digits: in_kanji(digits[0]), text))
    for word, shorter in _SHORTER.items():
        text = text.replace(word, shorter)
    text = fold_kana(_JOINING_GA.sub("ケ", text).translate(_PLAIN))
    return _LONG_VOWEL.sub("", text)
