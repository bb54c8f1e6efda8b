"""Deciding which company a row means. A wrong match costs more than a row left to a person."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from jp_enterprise_query.batches import batched
from jp_enterprise_query.corpus.company import Company
from jp_enterprise_query.corpus.fields.places import city_key
from jp_enterprise_query.corpus.name_evidence import NameLevel, is_spelling
from jp_enterprise_query.corpus.place_evidence import PlaceLevel, is_elsewhere, street_of
from jp_enterprise_query.index import layout
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.japanese.amounts import is_blank
from jp_enterprise_query.japanese.identifiers import (
    read_corporate_number,
)
from jp_enterprise_query.japanese.name_variants import addressee, names_a_branch
from jp_enterprise_query.japanese.streets import town_key
from jp_enterprise_query.messages import SEMICOLON, Message, joined
from jp_enterprise_query.search.lookup.fit import prominence
from jp_enterprise_query.search.matching.candidates import Candidate, Candidates, RowLocation
from jp_enterprise_query.search.matching.sheet import Entry

Status = Literal["matched", "ambiguous", "none"]

_BATCH = 500  # rows
_POINTS_FOR_A_NAME = 1.5  # over a part of one, in the points of `prominence`
_MOST_EXPECTED_NAMESAKES = 0.05  # in a place by chance; with more, being there is no evidence


@dataclass(frozen=True)
class Match:
    reason: str
    company: Company | None = None
    candidates: tuple[Company, ...] = ()  # of an ambiguous row, likeliest first
    has_unusable_number: bool = False

    @property
    def status(self) -> Status:
        return "matched" if self.company else "ambiguous" if self.candidates else "none"


class Matcher:
    """Matches the rows of one list, while the index stays as it is."""

    def __init__(self, index: Index) -> None:
        self._index, self._candidates = index, Candidates(index)

    def match(self, entry: Entry) -> Match:
        return next(self.match_all([entry]))

    def match_all(self, entries: Iterable[Entry]) -> Iterator[Match]:
        """Each step is taken for many rows before the next, so their companies are read at once."""
        for batch in batched(entries, _BATCH):
            names, places = [addressee(each.name) for each in batch], list(map(RowLocation, batch))
            sure = self._candidates.at_their_addresses(names, places)
            for entry, name, where, its in zip(batch, names, places, sure, strict=True):
                found = Match(its.reason, its.company) if its else self._by_name(name, where)
                if not is_blank(entry.corporate_number.strip()):
                    found = _with_number(self._index, entry, found)
                yield with_closure(found)

    def _by_name(self, name: str, where: RowLocation) -> Match:
        if name and (candidates := self._candidates.named(name, where)):
            return _choose(self._index, candidates)
        for words, site in where.sites.items():
            if companies := self._candidates.on_site(site):  # those of a group share a site
                return Match(
                    Message("{evidence} alone", evidence=words), candidates=tuple(companies)
                )
        return Match(Message("no company of this name") if name else Message("no name"))


def with_closure(found: Match) -> Match:
    if not (found.company and (closed := found.company.text("closed"))):
        return found
    flag: str = Message("closed") if closed == "yes" else Message("closed {date}", date=closed)
    if successor := found.company.text("successor"):
        flag += Message(", succeeded by {successor}", successor=successor)
    return replace(found, reason=joined([found.reason, flag], SEMICOLON))


def are_all_elsewhere(entry: Entry, candidates: Iterable[Company]) -> bool:
    """Whether every candidate is in another city, and the row is not a branch that would be."""
    where = RowLocation(entry)
    are_elsewhere = all(is_elsewhere(where.by_place(each)) for each in candidates)
    return are_elsewhere and not names_a_branch(addressee(entry.name))


def _with_number(index: Index, entry: Entry, named: Match) -> Match:
    """A number settles the row, unless it is damaged or the rest of the row contradicts it."""
    try:
        number = read_corporate_number(entry.corporate_number)
    except ValueError as error:
        reason = Message("unusable number ({error}); {reason}", error=error, reason=named.reason)
        return replace(named, reason=reason, has_unusable_number=True)
    others = (named.company,) if named.company else named.candidates
    if not (rows := index.rows_of([number])):
        return Match(
            Message("number not in the index; {reason}", reason=named.reason), candidates=others
        )
    [company] = index.companies_at(list(rows.values()))
    if not addressee(entry.name):
        return Match(Message("number"), company)
    if is_spelling(entry.name, company):
        return Match(Message("number + name"), company)
    others = tuple(other for other in others if other != company)
    is_at_address = RowLocation(entry).by_place(company).level >= PlaceLevel.TOWN
    if named.company or (others and not is_at_address):
        return Match(Message("the number and the name disagree"), candidates=(company, *others))
    return Match(Message("number, but another name"), company)


def _choose(index: Index, candidates: list[Candidate]) -> Match:
    candidates.sort(key=_likeliest_first)
    namesakes = sum(each.name.level >= NameLevel.LOOSE for each in candidates)
    enough = [each for each in candidates if _is_enough(index, each, namesakes)]
    for each in enough:
        if all(each.beats(other) for other in enough if other is not each):
            # Someone with nearly this name at the very address outweighs a namesake in the city.
            nearest = candidates[0].place.level
            if each.place.level >= min(nearest, PlaceLevel.TOWN):
                return Match(each.reason, each.company)
    if enough:
        candidates = [each for each in candidates if each.place.level >= enough[-1].place.level]
    best = candidates[0]
    reason = best.reason if best.place.words else Message("{evidence} alone", evidence=best.reason)
    if len(candidates) > 1:
        reason += Message("; {count:,} candidates", count=len(candidates))
    return Match(reason, candidates=tuple(each.company for each in candidates))


def _is_enough(index: Index, candidate: Candidate, namesakes: int) -> bool:
    company, (name, _), (place, _) = candidate
    if place >= PlaceLevel.TOWN:
        return name >= (NameLevel.SHORTENED if place == PlaceLevel.BLOCK else NameLevel.LOOSE)
    if place == PlaceLevel.CITY:
        return name >= NameLevel.FORMER
    if place < PlaceLevel.OTHER_TOWN or name < NameLevel.EXACT:
        return False
    # Nearby but elsewhere is a move or a namesake. The more have the name, and the more crowded
    # the place, the likelier a namesake: 株式会社トラスト in 銀座 proves nothing.
    city = company.text("city")
    if place == PlaceLevel.OTHER_BLOCK:
        neighbours = index.named([layout.town_token(city, town_key(street_of(company)))])
    else:
        neighbours = index.having("city", city_key(company.text("prefecture"), city))
    return (namesakes - 1) * len(neighbours) / len(index.live) < _MOST_EXPECTED_NAMESAKES


def _likeliest_first(candidate: Candidate) -> tuple[int, int, bool, float, str]:
    """Among names that are only loosely the same, the prominent company is the likelier."""
    company, (name, _), (place, _) = candidate
    is_loose = NameLevel.OTHER < name <= NameLevel.LOOSE
    points = prominence(company) + _POINTS_FOR_A_NAME * (name > NameLevel.SHORTENED)
    level = NameLevel.LOOSE if is_loose else name
    return -place, -level, bool(company["closed"]), -points, company.corporate_number
