"""The rows of a list that are one customer, whether or not it is known which company that is."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product, starmap

from jp_enterprise_query.japanese.addresses import parse_address
from jp_enterprise_query.japanese.folding import fold_text
from jp_enterprise_query.japanese.identifiers import number_in, site_key, telling_phones
from jp_enterprise_query.japanese.name_variants import (
    addressee,
    is_mistyped,
    loose_spelling,
    other_names,
)
from jp_enterprise_query.japanese.names import parse_name
from jp_enterprise_query.japanese.short_names import is_short_for
from jp_enterprise_query.japanese.streets import street_key, with_grid_in_full
from jp_enterprise_query.japanese.words import is_kana, reading_of
from jp_enterprise_query.search.matching.matcher import Match
from jp_enterprise_query.search.matching.sheet import Entry

_MOST_COMPARED = 50  # earlier rows with one clue; a list may repeat a name that thousands have

_Identity = tuple[str | None, str | None]  # a corporate number and a legal form, where known


class _Row:
    def __init__(self, entry: Entry, match: Match) -> None:
        self._entry, self._match, self._address = entry, match, parse_address(entry.address)
        self.number = match.company.corporate_number if match.company else None
        self.number = self.number or (
            None if match.candidates else number_in(entry.corporate_number)
        )
        self.city, self.prefecture = self._address.city or "", self._address.prefecture or ""
        digits = entry.postal_code and re.sub(r"\D", "", fold_text(entry.postal_code))
        self.postal_code = digits or self._address.postal_code
        # Each of these is seldom shared by two companies of like names.
        self.contacts = set(map(site_key, filter(None, (entry.website, entry.email)))) - {None}
        self.contacts |= telling_phones(entry.phone) if entry.phone else set()
        self.whereabouts = {self.city, self.postal_code, *self.contacts} - {None}

    def read_names_and_street(self) -> None:
        """The costly half, which only a row that is to be compared needs."""
        name, match = addressee(self._entry.name), self._match
        self.names = [name, *other_names(name)] if name else []
        self.keys = set(map(loose_spelling, self.names))
        self.form = next(filter(None, (parse_name(each).legal_form for each in self.names)), None)
        self.candidates = [each.corporate_number for each in match.candidates]
        if self.candidates[1:] == []:  # its only one lends its name: ｱｵﾊﾞ is 青葉
            self.keys.update(loose_spelling(each.name) for each in match.candidates)
        self.keys.update([loose_spelling(match.company.name)] if match.company and name else ())
        self.street = street_key(with_grid_in_full(self._address.rest))
        self.contacts |= {self.city + self.street} if self.street[-1:].isdecimal() else set()

    def clues(self) -> Iterator[object]:
        """What an earlier row must share with it to be compared."""
        yield from self.contacts if self.names else ()
        yield from product(self.keys, [self.city, *filter(None, [self.postal_code])])

    def is_like(self, other: "_Row") -> bool:
        if self.number and other.candidates and self.number not in other.candidates:
            return False
        if other.number and self.candidates and other.number not in self.candidates:
            return False
        if self.contacts & other.contacts:
            pairs = product(self.names, other.names)
            return bool(self.keys & other.keys) or any(starmap(_are_near, pairs))
        return self._is_in_the_same_place(other)

    def _is_in_the_same_place(self, other: "_Row") -> bool:
        """As far as the vaguer of the two says. A row that says nothing is like only its twin."""
        if self.postal_code and self.postal_code == other.postal_code:
            return not (self.street and other.street) or self._is_on_the_street_of(other)
        if self.city and self.city == other.city:
            return self._is_on_the_street_of(other)
        ours, theirs = (
            (row.prefecture, row.city, row.street, row.postal_code, row.contacts)
            for row in (self, other)
        )
        return ours == theirs and not (self.number or other.number)

    def _is_on_the_street_of(self, other: "_Row") -> bool:
        shorter, longer = sorted((self.street, other.street), key=len)
        return bool(re.match(re.escape(shorter) + r"(?!(?<=\d)\d)", longer))


def _are_near(a: str, b: str) -> bool:
    """One is short for the other, mistyped, or its reading, as a bank gives it."""
    if is_short_for(a, b) or is_short_for(b, a) or is_mistyped(a, b):
        return True
    ours, theirs = parse_name(a).core, parse_name(b).core
    sounds = (loose_spelling(reading_of(each)) for each in (ours, theirs))
    return is_kana(ours) != is_kana(theirs) and len(set(sounds)) == 1


def first_rows(rows: Iterable[tuple[Entry, Match]]) -> list[int]:
    """For each row, the position of the first that is the same company, which may be its own."""
    firsts: list[int] = []
    known: dict[int, _Identity] = {}  # of each first row, from all the rows that repeat it
    by_number: dict[str | None, int] = {}
    by_clue: dict[object, list[tuple[int, _Row]]] = defaultdict(list)
    every = list(starmap(_Row, rows))
    # Two numbers tell two rows apart, so only the neighbours of a row without one are compared.
    unsettled = {each for row in every if not row.number for each in row.whereabouts}
    compared = {row.number for row in every if not unsettled.isdisjoint(row.whereabouts)}
    for position, row in enumerate(every):
        if row.number and row.number not in compared:
            firsts.append(by_number.setdefault(row.number, position))
            continue
        row.read_names_and_street()
        seen = [by_clue[clue] for clue in row.clues()]
        alike = (
            first
            for earlier in seen
            for first, other in earlier[-_MOST_COMPARED:]
            if _agree((row.number, row.form), known[first]) and row.is_like(other)
        )
        first = by_number[row.number] if row.number in by_number else min(alike, default=position)
        number, form = known.get(first, (None, None))
        known[first] = number or row.number, form or row.form
        if row.number:
            by_number[row.number] = first
        for earlier in seen:
            earlier.append((first, row))
        firsts.append(first)
    return firsts


def _agree(ours: _Identity, theirs: _Identity) -> bool:
    return all(None in pair or pair[0] == pair[1] for pair in zip(ours, theirs, strict=True))
