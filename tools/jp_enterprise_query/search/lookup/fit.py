"""How well a typed name fits a company, and how prominent that is.

Both are in points, and are added. One point is worth as much as being ten times as large.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from jp_enterprise_query.corpus.company import ALSO_KNOWN_AS, Company
from jp_enterprise_query.japanese.folding import fold_kana, to_katakana
from jp_enterprise_query.japanese.names import name_key, parse_name
from jp_enterprise_query.japanese.short_names import as_head_of_a_group, word_breaks
from jp_enterprise_query.messages import Label

NUMBER, CODE, NAME = Label("corporate_number"), Label("securities_code"), Label("name")
PART, READING, ENGLISH = Label("part of the name"), Label("reading"), Label("English name")
FORMER, OTHER = Label("former name"), Label("name in another source")
SHORT, BRAND, SLIP = Label("short name"), Label("brand"), Label("a similar name")
SITE = Label("shop or facility")

WHOLE, HEAD_OF_A_GROUP, START, WORD = 7.0, 6.8, 3.0, 3.0
_SAME_FORM, _SAME_SIDE, OTHER_FORM = 3.0, 1.0, 3.0
_OTHER_KANA = 2.0
# What each kind of name costs. Katakana is more often a name as written than a reading.
_COSTS: dict[str, float] = {NAME: 0, ENGLISH: 0.5, FORMER: 1, OTHER: 1, READING: 2.5}
_READING_IN_HIRAGANA, _CLOSE_READING = 0.5, 1.5

_SMALL = 20  # people. Most sizes are unknown, so to be known as small must be no advantage.
_YEN_A_HEAD = 10**7  # of capital, where that tells of more people than the headcount
_LISTED, _FEWEST_IF_LISTED = 0.3, 300


class Fit(NamedTuple):
    points: float
    by: str
    is_whole: bool = False
    is_enough: bool = True  # to be taken. 株式会社青葉 is a whole name, and not 株式会社青葉運輸.

    def less(self, cost: float) -> "Fit":
        return self._replace(points=self.points - cost)


def prominence(company: Company) -> float:
    people, yen = (
        int(str(size or 0))
        for size in (company["employees"] or company["insured"], company["capital_yen"])
    )
    is_listed = company["listed"] is True or bool(company["securities_code"])
    people = max(people, yen // _YEN_A_HEAD, _FEWEST_IF_LISTED * is_listed, _SMALL)
    return math.log10(people / _SMALL) + _LISTED * is_listed


def names_of(company: Company) -> Iterator[tuple[str, str]]:
    """Each of its names, after what kind it is."""
    fields = {"name": NAME, "name_en": ENGLISH, "former_names": FORMER, ALSO_KNOWN_AS: OTHER}
    for field, kind in (fields | {"kana": READING}).items():
        yield from ((kind, name) for name in company.texts(field))


class TypedName:
    def __init__(self, text: str) -> None:
        self.text, self.key, self.parsed = text, name_key(text), parse_name(text)
        self.keys = [self.key, *as_head_of_a_group(self.key)]  # of the names that fit it whole
        self._core = fold_kana(self.parsed.core)

    def fits(self, company: Company) -> Iterator[Fit]:
        for kind, name in names_of(company):
            if self.key in (key := name_key(name)):
                yield self._fit(kind, name, key, company)

    def _fit(self, kind: str, name: str, key: str, company: Company) -> Fit:
        theirs, form, cost = parse_name(name), self.parsed.legal_form, _COSTS[kind]
        core = fold_kana(theirs.core)
        if kind == READING:
            cost = cost if to_katakana(self._core) == self._core else _READING_IN_HIRAGANA
            cost += _CLOSE_READING * (to_katakana(self._core) not in to_katakana(core))
        elif self._core not in core or (key == self.key and core != self._core):
            cost += _OTHER_KANA
        if key == self.key:
            stated = (theirs if kind in (FORMER, OTHER) else parse_name(company.name)).legal_form
            if form and stated and form != stated:
                return Fit(WHOLE - cost - OTHER_FORM, kind, is_enough=False)
            if form and kind == NAME:
                cost -= _SAME_FORM + _SAME_SIDE * (theirs.form_first == self.parsed.form_first)
            return Fit(WHOLE - cost, kind, is_whole=True)
        points = HEAD_OF_A_GROUP if key in self.keys else self._as_a_part(name, key)
        by = PART if kind == NAME else kind
        return Fit(points - cost - OTHER_FORM * bool(form), by, key in self.keys, not form)

    def _as_a_part(self, name: str, key: str) -> float:
        before, after = word_breaks(self.text, name)
        start = START if key.startswith(self.key) else WORD * before - 0.5
        return start + math.ceil(after) + len(self.key) / len(key)
