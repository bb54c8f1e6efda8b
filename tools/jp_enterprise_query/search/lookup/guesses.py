"""The companies that a text may mean although none of their names has it."""

import math
import re
from collections.abc import Callable, Iterator
from itertools import product
from unicodedata import normalize

from pyroaring import BitMap

from jp_enterprise_query.corpus.company import Company
from jp_enterprise_query.corpus.sites import SITES
from jp_enterprise_query.index.bit_slices import Counts
from jp_enterprise_query.index.layout import WHOLE_NAME, fts_phrase
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.japanese.name_variants import KANA_OR_LETTERS, slip_between
from jp_enterprise_query.japanese.names import name_key
from jp_enterprise_query.japanese.short_names import is_abbreviation
from jp_enterprise_query.japanese.words import reading_of
from jp_enterprise_query.search.lookup.fit import (
    BRAND,
    READING,
    SHORT,
    SITE,
    SLIP,
    Fit,
    TypedName,
    names_of,
)
from jp_enterprise_query.search.order import largest

Guess = tuple[int, Company, Fit]  # after its row
Passing = Callable[[BitMap], BitMap]  # of some rows, those that pass the other filters

LARGE = 300  # people; a smaller company is seldom known by anything but its name
_MOST_READ = 200

_SHORT_NAME, _LONGEST = 4, 40  # characters
# Another kanji is mostly another name: 山口工務店 for 山田工務店.
_SLIP, _SLIP_IN_A_SHORT_NAME, _OTHER_KANJI = 5.0, 4.0, 2.5
_ABBREVIATION, _SITE, _PART_OF_A_SITE = 2.5, 6.5, 4.2
_BRAND, _MOST_SHARING, _MOST_FOR_REPEATS = 4.5, 30, 2.0


def large(index: Index, rows: BitMap) -> BitMap:
    return index.with_estimates.bit_slices("employees").at_least(LARGE, rows) if rows else rows


def guesses(index: Index, typed: TypedName, passing: Passing, is_named: bool) -> Iterator[Guess]:
    """`is_named` if some company has just this name."""
    has_kanji = bool(re.search("[一-鿿]", typed.key))
    may_be_a_slip = not (is_named and has_kanji)  # 山田工務店 has hundreds of near namesakes
    if may_be_a_slip and _SHORT_NAME - has_kanji <= len(typed.key) <= _LONGEST:
        yield from _by_slip(index, typed, passing)
    if _SHORT_NAME - 1 - has_kanji <= len(typed.key) <= _LONGEST and not typed.parsed.legal_form:
        yield from _by_abbreviation(index, typed.key, passing) if has_kanji else ()
        from jp_enterprise_query.index.spelling import spell

        if texts := index.known("description") | index.known(SITES):
            counts = index.postings.counts(spell(index, typed.text).whole).within(texts)
            yield from _by_site(index, typed, passing(counts.known & index.known(SITES)))
            yield from _by_brand(index, typed.text, counts, passing, is_named)


def _read(index: Index, rows: BitMap) -> Iterator[tuple[int, Company]]:
    chosen = list(largest(index, rows, _MOST_READ))
    return zip(chosen, index.companies_at(chosen), strict=True)


def _by_slip(index: Index, typed: TypedName, passing: Passing) -> Iterator[Guess]:
    key = typed.key
    # One slip leaves two of a name's three parts as they were, unless it swaps across a joint.
    n = (len(key) + 1) // 3
    first, second, third = (fts_phrase(list(part)) for part in (key[:n], key[n:-n], key[-n:]))
    query = f"{first} + {second} OR {second} + {third} OR NEAR({first} {third}, {len(key)})"
    if n == 1:  # single characters are too common to look for, so one half must do
        query = f"{fts_phrase([WHOLE_NAME + key[:2]])}* OR {fts_phrase(list(key[-2:]))}"
        query = f"{query} OR {first} AND {third}" if len(key) == 3 else query  # kanji are rarer
    swapped = (key[:at] + key[at + 1] + key[at] + key[at + 2 :] for at in range(len(key) - 1))
    rows = index.matching_names(query) | index.with_any_name(swapped)
    for row, company in _read(index, passing(rows)):
        is_same_form = typed.parsed.legal_form in (None, company["legal_form"])
        for kind, name in names_of(company):
            if not (slip := _slip(typed, name_key(name))):
                continue
            if not (KANA_OR_LETTERS.fullmatch(slip) or _sounds_like(typed, company)):
                yield row, company, Fit(_OTHER_KANJI, SLIP, is_enough=False)
            else:
                points = _SLIP if len(key) > _SHORT_NAME else _SLIP_IN_A_SHORT_NAME
                yield row, company, Fit(points - (kind == READING), SLIP, is_enough=is_same_form)


def _slip(typed: TypedName, theirs: str) -> str:
    """A key has lost the final ー of モーター, which モータース has."""
    pairs = product(
        typed.keys if len(theirs) > len(typed.key) + 1 else [typed.key], (theirs, f"{theirs}ー")
    )
    near = (slip_between(a, b) for a, b in pairs if abs(len(a) - len(b)) < 2)
    return "" if theirs in typed.keys else next(filter(None, near), "")


def _sounds_like(typed: TypedName, company: Company) -> bool:
    """As 任天道 does, where the wrong kanji was picked."""
    sound = name_key(reading_of(typed.parsed.core))
    return sound in map(name_key, (company.text("kana"), reading_of(name_key(company.name))))


def _by_abbreviation(index: Index, key: str, passing: Passing) -> Iterator[Guess]:
    rows = index.matching_names(" AND ".join(fts_phrase([each]) for each in key))
    for row, company in _read(index, large(index, passing(rows))):
        if is_abbreviation(key, theirs := name_key(company.name)):
            yield row, company, Fit(_ABBREVIATION + len(key) / len(theirs), SHORT)


def _by_site(index: Index, typed: TypedName, rows: BitMap) -> Iterator[Guess]:
    """A shop's name may be followed by its branch's: しゃぶしゃぶ温野菜 高松店."""
    for row, company in _read(index, rows):
        for site in (site for site in company.texts(SITES) if typed.key in name_key(site)):
            is_whole = typed.key in (name_key(site), *map(name_key, site.split()))
            points = _SITE if is_whole else _PART_OF_A_SITE + len(typed.key) / len(name_key(site))
            yield row, company, Fit(points, SITE)


def _by_brand(
    index: Index, text: str, counts: Counts, passing: Passing, is_named: bool
) -> Iterator[Guess]:
    """A brand is a word that few descriptions have, and its owner's has it most often."""
    counts = counts.within(index.known("description"))
    if len(counts.known) > _MOST_SHARING:
        return
    name, form = re.escape(normalize("NFKC", text)), r"(?:株式会社|\(株\))"
    as_a_company = re.compile(f"{form} ?{name}|{name} ?{form}", re.IGNORECASE)
    for row, company in _read(index, passing(counts.known)):
        # A parent's filing tells of ヤマト運輸㈱, which is then no brand but the company itself.
        if is_named and as_a_company.search(
            normalize("NFKC", index.texts.descriptions([row])[row])
        ):
            continue
        times = counts.lowest(BitMap([row]))[0] + 1
        points = _BRAND + min(_MOST_FOR_REPEATS, math.log2(times)) - math.log2(len(counts.known))
        yield row, company, Fit(points, BRAND, is_enough=times > 1 or len(counts.known) == 1)
