"""How well a written name agrees with a company's, for matching and for merging alike."""

import re
from enum import IntEnum
from typing import NamedTuple

from jp_enterprise_query.corpus.company import ALSO_KNOWN_AS, Company
from jp_enterprise_query.japanese.folding import fold_text
from jp_enterprise_query.japanese.name_variants import addressee, other_names
from jp_enterprise_query.japanese.names import Name, legal_form_of, name_key, parse_name
from jp_enterprise_query.messages import Message

_BANKS_FORM = re.compile(r"^[ァ-ヺ]{1,3}\)|\([ァ-ヺ]{1,3}$")  # ｶ)ｱｵﾊﾞ and ｱｵﾊﾞ(ｶ
_OTHER_NAMES = {
    "kana": Message("reading"),
    "name_en": Message("English name"),
    ALSO_KNOWN_AS: Message("name in another source"),
}


class NameLevel(IntEnum):
    """How well the names agree."""

    OTHER = 0  # another name, or another legal form: 有限会社青葉 may be 株式会社青葉's sister
    SHORTENED = 1  # 青葉 of 青葉運輸
    SHORT_NAME = 2  # a well-known one: ホンダ
    LOOSE = 3
    FORMER = 4
    EXACT = 5


class Evidence(NamedTuple):
    level: int  # a NameLevel, or the matcher's level of a place
    words: str


def is_spelling(written: str, company: Company | str) -> bool:
    """Whether this is one of its names, perhaps with ㈱, a department or 【解約】."""
    company = Company({"name": company}) if isinstance(company, str) else company
    name = addressee(written)
    return bool(name) and any(by_name(each, company).level for each in (name, *other_names(name)))


def is_mere_spelling(name: str, company: Company, *, by_its_source: bool) -> bool:
    """Whether a list's name is one that the company has or had, and no better spelling of it."""
    if _BANKS_FORM.search(fold_text(name)) and not _BANKS_FORM.search(fold_text(company.name)):
        return True  # a reading, whether or not the company's is known
    if _is_in_full(name) and is_spelling(company.name, name):
        is_no_better = _is_in_full(company.name) and is_spelling(name, company.name)
        return is_no_better and not by_its_source
    if not by_its_source:
        return is_spelling(name, company)
    # The source of a name may take its change back, or rename 青葉 to アオバ.
    names = (company.name, *company.former_names)
    return name not in names and any(is_spelling(name, each) for each in names)


def _is_in_full(name: str) -> bool:
    return (form := legal_form_of(name)) is not None and form in name


def by_name(name: str, company: Company) -> Evidence:
    ours, key = parse_name(name), name_key(name)
    found = [Evidence(NameLevel.OTHER, Message("another name"))]
    if name_key(company.name) == key:
        found.insert(0, _compare_names(ours, parse_name(company.name)))
    for former in company.former_names:
        if name_key(former) == key:
            level = min(_compare_names(ours, parse_name(former)).level, NameLevel.FORMER)
            found.insert(-1, Evidence(level, Message("former name")))
    for field, words in _OTHER_NAMES.items():
        if key in map(name_key, company.texts(field)):
            # A union's reading is often just its employer's: 青葉労働組合 reads アオバ.
            is_other = ours.legal_form not in (None, parse_name(company.name).legal_form)
            found.insert(-1, Evidence(NameLevel.OTHER if is_other else NameLevel.LOOSE, words))
    return max(found, key=lambda evidence: evidence.level)


def by_form(name: str, registered: str) -> int:
    """The best NameLevel that their legal forms allow."""
    return _compare_names(parse_name(name), parse_name(registered)).level


def _compare_names(ours: Name, theirs: Name) -> Evidence:
    if ours.legal_form and theirs.legal_form and ours.legal_form != theirs.legal_form:
        # One body goes from 財団法人 to 一般財団法人 to 公益財団法人, and is (財) throughout.
        is_same_kind = ours.legal_form[-4:] == theirs.legal_form[-4:] in ("社団法人", "財団法人")
        return Evidence(
            NameLevel.LOOSE if is_same_kind else NameLevel.OTHER, Message("name with another form")
        )
    if ours.legal_form != theirs.legal_form:
        return Evidence(NameLevel.LOOSE, Message("name without legal form"))
    if {ours.form_first, theirs.form_first} == {True, False}:
        return Evidence(NameLevel.LOOSE, Message("name with legal form moved"))
    if ours.core != theirs.core:
        return Evidence(NameLevel.LOOSE, Message("name in other kana"))
    return Evidence(NameLevel.EXACT, Message("name"))
