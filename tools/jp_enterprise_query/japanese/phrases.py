"""What a typed phrase asks for: its free-standing words, less particles and words of request."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Literal, NamedTuple

from jp_enterprise_query.japanese.folding import fold_text
from jp_enterprise_query.japanese.words import NEGATIONS, Entry, read_entries


def _words(*lines: str) -> frozenset[str]:
    return frozenset(" ".join(lines).split())


OR_WORDS = "または|又は|もしくは|若しくは|あるいは|或いは"
COMPANY_WORDS = "会社|企業|メーカー|業者|事業者|ところ|法人"

# The most words that may stand between two words of a phrase.
IN_A_LOANWORD = 2  # クラウド型サービス, but no 老人ホームと、その給食センター
IN_A_COMPOUND = 5
IN_A_CLAUSE = 8
ANYWHERE = 0
_LONGEST_KNOWN = 4  # parts that together may have a synonym: 電子+商+取引

_ASKING = (
    rf"(?<=.)({COMPANY_WORDS})(?:の\w{{2,3}})?(?:[をはが]|って).{{0,15}}"
    r"(?:[てたか?]|たい|さい|ます|どこ)\W*$"
)
_LAST_NOUNS = {*COMPANY_WORDS.split("|"), "一覧", "リスト", "関連", "関係", "系", "さん", "どこ"}
_LEGAL_FORMS = ("株式", "有限", "合同", "合資", "合名")
_OF_A_COMPANY = ("子", "親", "孫", "持株", *_LEGAL_FORMS)  # which 会社 completes
# By their lemmas.
_REQUESTS = _words(
    "探す 捜す 教える 知る 調べる 見付ける 欲しい 頼む 頼める 作る 造る 手掛ける 扱う 取り扱う",
    "取り組む 請け負う 行う 営む 持つ 使う 強い 得意 有名 大手 人気",
    "就く 付く 因る 於く 関する 対する",
)
_FORMAL_NOUNS = ("こと", "もの", "ため", "よう", "等", "など", "すすめ", "勧め")
_LIGHT_ACTS = ("提供", "展開", "対応", "特化", "活用", "利用")  # as verbs
_FOR = ("向け", "向", "用")
_SHOP = "屋"
DOING_WORDS = _words(
    "製造 製作 制作 生産 開発 販売 卸 卸売 小売 運営 経営 施工 提供 事業 業務 サービス"
)
# What may follow a noun. After anything else, MeCab has cut a word apart: 冷凍+か+に.
_AFTER_A_NOUN = _words(
    "の を に が は で と へ も や な だ から まで など です って なら し する さ できる でき"
)


class Part(NamedTuple):
    text: str
    reach: int  # from the part before
    is_topic: bool = True  # unlike the 製造 of 金型製造, and the 高齢者 of 高齢者向け


Reading = tuple[Part, ...]


class _Piece(NamedTuple):
    text: str
    kind: Literal["word", "prefix", "dropped", "for", "pause", "or"]


def readings(typed: str, is_known: Callable[[str], object]) -> list[Reading]:
    """One for each alternative that it offers. One that cannot be cut is left whole.

    Where words that have synonyms (`is_known`) are cut otherwise, there is a reading for that too.
    """
    found: list[Reading] = []
    for text in filter(None, re.split(OR_WORDS, fold_text(typed))):
        subject = without_request(text)
        found += [(Part(subject, ANYWHERE),)] if subject and is_known(subject) else ()
        for parts in _alternatives(_pieces(subject)) or [[Part(subject or text, ANYWHERE)]]:
            parts[0] = parts[0]._replace(reach=ANYWHERE)
            found += tuple(_without_trade_suffix(parts)), tuple(_around_known(parts, is_known))
    return list(dict.fromkeys(filter(None, found)))


def without_request(text: str) -> str:
    """ハムを作っているメーカーを教えて is ハム. Nothing is left of 会社."""
    text = re.sub("^(?:日本|国内|全国)の(?=.)", "", re.sub(_ASKING, r"\1", fold_text(text)))
    text = whole = re.sub("事?業者$", "会社", text.rstrip())
    entries = read_entries(text)
    while entries and _is_idle(entries, len(entries) - 1, is_last=True):
        text = text.removesuffix(entries.pop().text).rstrip()
    return whole if entries and entries[-1].kind == "助詞" else text


def is_request(word: str) -> bool:
    return word in _LAST_NOUNS or word in _LEGAL_FORMS or read_entries(word)[0].lemma in _REQUESTS


def last_noun(text: str) -> tuple[str, str]:
    """A text before its last run of nouns, and that run."""
    start = len(text)
    for entry in reversed(read_entries(text)):
        if not (text.endswith(entry.text, 0, start) and is_nominal(entry)) or entry.text in _FOR:
            break
        start -= len(entry.text)
    return text[:start], text[start:]


def is_nominal(entry: Entry) -> bool:
    return entry.is_noun or entry.kind in ("接頭辞", "接尾辞", "記号")


def _is_idle(entries: Sequence[Entry], at: int, *, is_last: bool = False) -> bool:
    """Whether a word says nothing of the business."""
    entry, before = entries[at], entries[at - 1] if at else None
    after = "".join(each.text for each in entries[at + 1 : at + 2])
    follows_a_noun = before is not None and is_nominal(before)
    if entry.lemma in _REQUESTS or entry.text in _FORMAL_NOUNS:
        return not (after and entries[at + 1].kind == "接尾辞")  # ものづくり
    if entry.text in _LAST_NOUNS:
        is_bound = before and (before.kind == "接頭辞" or before.text in _OF_A_COMPANY)
        return is_last and not is_bound and not (follows_a_noun and entry.text == "法人")
    if entry.text == _SHOP:  # of ラーメン屋, but not of 高島屋
        return before is not None and len(before.text) > 1 and not before.is_name
    if entry.text in ("お", "ご"):  # of お葬式, but not of お茶
        return len(after) > 1
    if entry.text in _LIGHT_ACTS:
        return before is not None and not follows_a_noun
    if entry.kind == "補助記号":
        return entry.text in "、。,?!"
    if (
        entry.kind in ("助詞", "助動詞", "代名詞", "連体詞", "接続詞")
        or entry.detail == "非自立可能"
    ):
        is_miscut = (follows_a_noun or not at) and entry.text not in _AFTER_A_NOUN
        return not is_miscut or entry.kind in ("代名詞", "連体詞", "接続詞")
    return False


def _pieces(text: str) -> list[_Piece]:
    """Nothing, if MeCab seems to have cut a word apart."""
    entries, pieces = read_entries(text), list[_Piece]()
    for at, entry in enumerate(entries):
        word, last = entry.text, pieces[-1] if pieces else _Piece("", "pause")
        if word.isascii() and last.text.isascii() and last.kind == "word":  # m+&+a, node+.+js
            pieces[-1] = _Piece(last.text + word, "word")
        elif word in "、。・,":
            pieces.append(_Piece(word, "pause"))
        elif word in _FOR and at:
            pieces.append(_Piece(word, "for"))
        elif _is_idle(entries, at):
            pieces.append(_Piece(word, "or" if word == "や" else "dropped"))
        elif not is_nominal(entry) and (len(word) < 2 or entry.kind not in ("動詞", "形容詞")):
            return []
        elif word in _OF_A_COMPANY and text.count(f"{word}会社"):
            pieces.append(_Piece(word, "prefix"))
        elif last.kind == "prefix" or (last.kind == "word" and _is_bound(last.text, entry)):
            pieces[-1] = _Piece(last.text + word, "word")
        else:
            is_prefix = entry.kind == "接頭辞" or word in NEGATIONS
            stem = word.removesuffix("る") if "一段" in entry.conjugation else word
            pieces.append(_Piece(stem, "prefix" if is_prefix else "word"))
    return pieces


def _is_bound(before: str, entry: Entry) -> bool:
    """Whether two pieces mean nothing apart."""
    word, both = entry.text, before + entry.text
    if entry.kind == "接頭辞" or word in DOING_WORDS:
        return False
    if re.fullmatch("[ァ-ヺー]+", both):  # コンサ+ル, コン+サル
        return min(len(before), len(word)) == 1 or len(both) <= 4 or not entry.lemma
    is_hiragana = re.fullmatch("[ぁ-ゖー]+", before[-1] + word)
    is_short = 1 in (len(before), len(word)) or before.isdecimal() or before[-1] == "-"
    return entry.kind == "接尾辞" or is_short or bool(is_hiragana)


def _alternatives(pieces: Sequence[_Piece]) -> list[list[Part]]:
    """橋の建設や補修 is 橋の建設 or 橋の補修, and ハムやベーコンの製造 likewise."""
    options: list[list[list[Part]]] = [[]]  # each has runs of nouns
    for before, piece in zip([_Piece("", "pause"), *pieces], pieces, strict=False):
        runs = options[-1]
        if piece.kind == "or":
            options.append([])
        elif piece.kind == "for" and runs:
            runs[-1] = [part._replace(is_topic=False) for part in runs[-1]]
        elif piece.kind in ("word", "prefix"):
            runs += [[]] * (before.kind != "word" or not runs)
            runs[-1].append(_part(piece.text, before))
    if not (options := list(filter(None, options))):
        return []
    if all(len(runs) == 1 for runs in options[1:]):
        options = [[*options[0][:-1], runs[-1]] for runs in options]
    elif all(len(runs) == 1 for runs in options[:-1]):
        options = [[runs[0], *options[-1][1:]] for runs in options]
    return [[*chain(*runs)] for runs in options]


def _part(text: str, before: _Piece) -> Part:
    if before.kind == "pause":
        reach = ANYWHERE
    elif before.kind != "word" or text in DOING_WORDS:
        reach = IN_A_CLAUSE
    else:
        reach = IN_A_LOANWORD if re.fullmatch("[ァ-ヺー]+", before.text + text) else IN_A_COMPOUND
    return Part(text, reach, text not in DOING_WORDS)


def _without_trade_suffix(parts: Sequence[Part]) -> Iterator[Part]:
    """金型製造業 is 金型の製造. Alone, 建設業 is more than any 建設."""
    for part in parts:
        stem = part.text.removesuffix("業")
        is_a_trade = part.reach != ANYWHERE and len(stem) == 2 and stem != part.text
        yield Part(stem, part.reach, stem not in DOING_WORDS) if is_a_trade else part


def _around_known(parts: Sequence[Part], is_known: Callable[[str], object]) -> list[Part]:
    """MeCab cuts 人工知能 in two, and leaves スマホゲーム whole. Empty if no such word is there."""
    found, at = [], 0
    while at < len(parts):
        part, texts = parts[at], [each.text for each in parts[at : at + _LONGEST_KNOWN]]
        length = next((n for n in range(len(texts), 1, -1) if is_known("".join(texts[:n]))), 1)
        text, at = "".join(texts[:length]), at + length
        is_unknown = re.fullmatch("[ァ-ヺー]{6,30}", text) and not read_entries(text)[0].lemma
        cuts = range(3, len(text) - 2) if is_unknown and not is_known(text) else ()
        cut = next((n for n in cuts if is_known(text[:n])), None)
        found += [
            part._replace(text=text[:cut]),
            *([Part(text[cut:], IN_A_LOANWORD)] if cut else ()),
        ]
    return found if found != parts else []
