"""The industry that a name suggests, by the words of data/industry_words.tsv.

A name ends in what the company is: 建設機械販売 sells, and 建設業協会 is an association.
"""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from jp_enterprise_query.japanese.classification import Span, group_named
from jp_enterprise_query.japanese.folding import fold, fold_kana
from jp_enterprise_query.japanese.municipalities import PREFECTURES
from jp_enterprise_query.japanese.names import parse_name
from jp_enterprise_query.locations import bundled_table

_MISLEADING = "-"  # the code of a word that misleads
_SMALL_FORMS = ("有限会社", "合同会社")
_ONE_PURPOSE_FORMS = ("特定非営利活動法人", "一般社団法人", "合同会社")
_SHORT = 3  # kana or letters; such a word is found by chance in others, as ビル is in アズビル


class Guess(NamedTuple):
    span: Span
    basis: str  # "name: 工務店"


class _Word(NamedTuple):
    span: Span  # empty if it misleads
    written: str

    def as_guess(self, found_in: str) -> Guess | None:
        return Guess(self.span, f"{found_in}: {self.written}") if self.span.codes else None


_Endings = dict[str, list[tuple[str, _Word]]]
_TAIL = _Word(Span(), "")  # an ending to skip, such as 工業 or a prefecture


def guess_industry(
    name: str, legal_form: str, licences: Iterable[str] = (), is_young: bool = False
) -> Guess | None:
    # What kind of 組合 it is stands before that word: 農業協同組合 does not farm.
    core = parse_name(name).core + (legal_form if legal_form == "協同組合" else "")
    word = _in_name(fold_kana(core), _endings_for(legal_form, is_young))
    form = _words("form").get(legal_form)
    if form and not (word and _is_finer(word.span, form.span)):
        return form.as_guess("legal form")
    if word:
        return word.as_guess("name")
    for licence in licences if legal_form in _ONE_PURPOSE_FORMS else ():
        if found := _pattern("licence").search(fold(licence)):
            return Guess(_words("licence")[found[0]].span, f"licence: {licence}")
    return None


def span_of_a_trade(text: str) -> Span | None:
    """For a trade that is written as a name would end: 歯科医院, 食品卸."""
    word = _in_name(fold(text).strip(), _endings())
    return word.span if word and word.span.codes else None


def _is_finer(span: Span, other: Span) -> bool:
    return bool(span.codes and other.holds(span)) and span != other


@lru_cache(maxsize=256)
def _endings_for(legal_form: str, is_young: bool) -> _Endings:
    return _endings(*_extra_positions(legal_form, is_young))


def _extra_positions(legal_form: str, is_young: bool) -> tuple[str, ...]:
    """The positions (the table's first column) whose words suit only this kind of company."""
    if not legal_form:
        return "formless", "body"
    if legal_form in _SMALL_FORMS:
        return "small", "young"
    if "会社" in legal_form or "財団" in legal_form:
        return ("young",) if is_young else ()
    return ("body",)


def _in_name(core: str, endings: _Endings) -> _Word | None:
    rest = core
    while ending := _longest_ending(rest, endings):
        if (word := ending[1]) is not _TAIL:
            return word
        rest = rest.removesuffix(ending[0])
    if found := _pattern("anywhere").findall(core):
        return _words("anywhere")[found[-1]]
    start = _pattern("start").match(core)
    if start and not _is_inside_a_word(start[0][::-1], core[start.end() :][:1]):  # カフェイン
        return _words("start")[start[0]]
    return None


def _longest_ending(text: str, endings: _Endings) -> tuple[str, _Word] | None:
    for key, word in endings.get(text[-2:]) or endings.get(text[-1:], []):
        if text.endswith(key) and not _is_inside_a_word(key, text.removesuffix(key)[-1:]):
            return key, word
    return None


def _is_inside_a_word(key: str, before: str) -> bool:
    if len(key) > _SHORT:
        return False
    return (
        "a" <= before <= "z" if key.isascii() else all("ァ" <= c <= "ー" for c in (key[0], before))
    )


@cache
def _words(position: str) -> dict[str, _Word]:
    rows = (row for row in bundled_table("industry_words.tsv") if row[0] == position)
    return {
        fold(word): _Word(_span(code), word) for _, code, words in rows for word in words.split()
    }


@cache
def _span(code: str) -> Span:
    if code == _MISLEADING:
        return Span()
    return group.span if not code.isascii() and (group := group_named(code)) else Span((code,))


@cache
def _endings(*extra_positions: str) -> _Endings:
    """The words that may end a name, keyed by their last two characters, longest first."""
    prefectures = (each for name in PREFECTURES for each in (name, re.sub("[都府県]$", "", name)))
    words = dict.fromkeys([*_words("tail"), *prefectures], _TAIL)
    for position in ("end", *extra_positions):
        words |= _words(position)
    endings: _Endings = {}
    for key in sorted(words, key=len, reverse=True):
        endings.setdefault(key[-2:], []).append((key, words[key]))
    for last, its in endings.items():
        its += endings.get(last[1:], ())
    return endings


@cache
def _pattern(position: str) -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, sorted(_words(position), key=len, reverse=True))))
