"""The companies that a row may mean: those of its name, and those nearly of it at its address."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from pyroaring import BitMap

from jp_enterprise_query.corpus.company import Company
from jp_enterprise_query.corpus.name_evidence import Evidence, NameLevel, by_form, by_name
from jp_enterprise_query.index import layout
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.japanese.addressees import other_names
from jp_enterprise_query.japanese.alike_names import are_alike, is_mistyped, shortens
from jp_enterprise_query.japanese.names import name_key
from jp_enterprise_query.japanese.streets import block_pattern, town_key, with_grid_in_full
from jp_enterprise_query.japanese.websites import is_same_site, site_key
from jp_enterprise_query.search.matching.evidence import PlaceLevel, RowLocation
from jp_enterprise_query.wording import Message, joined

_CACHED_NAMES = 64  # a list may repeat a name that thousands have


class Candidate(NamedTuple):
    company: Company
    name: Evidence
    place: Evidence

    @property
    def reason(self) -> str:
        return joined(filter(None, (self.name.words, self.place.words)), Message(" + "))

    @property
    def is_at_address(self) -> bool:
        return self.place.level >= PlaceLevel.TOWN

    def beats(self, other: "Candidate") -> bool:
        """A former name is as good as the present one: after a buyout or a move to a holding
        company, two corporations have had the same name at the same address."""
        ours, theirs = ((min(c.name.level, NameLevel.FORMER), c.place.level) for c in (self, other))
        return ours != theirs and ours[0] >= theirs[0] and ours[1] >= theirs[1]


class Candidates:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._namesakes = lru_cache(_CACHED_NAMES)(self._read_namesakes)

    def named(self, written: str, where: RowLocation) -> list[Candidate]:
        """The companies that have the first variant of the name that any company has.

        If none is at the row's address, a looser variant counts too, but only at that address: an
        unrelated ヤマトHD must not hide ヤマトホールディングス.
        """
        names = (written, *other_names(written))
        found: dict[str, Candidate] = {}
        for group in self._by_name_variant(names, where):
            for each in [each for each in group if each.is_at_address or not found]:
                found.setdefault(each.company.corporate_number, each)
            if any(each.is_at_address for each in group):
                break
        return list(found.values())

    def on_site(self, site: str) -> list[Company]:
        rows = self._index.named([layout.SITE + key]) if (key := site_key(site)) else BitMap()
        companies = self._index.companies_at(list(rows))
        return [company for company in companies if is_same_site(site, company.text("website"))]

    def _by_name_variant(
        self, names: tuple[str, ...], where: RowLocation
    ) -> Iterator[list[Candidate]]:
        for name in names:
            yield [
                Candidate(company, evidence, where.by_place(company))
                for company, evidence in self._namesakes(name, names[0])
            ]
        yield [each for each in self._nearly_named(names, where) if each.is_at_address]

    def _read_namesakes(self, name: str, written: str) -> list[tuple[Company, Evidence]]:
        rows = self._index.with_name(name_key(name), whole=True)
        companies = self._index.companies_at(list(rows))
        return [
            (company, _loosened(by_name(name, company), name, written)) for company in companies
        ]

    def _nearly_named(self, names: tuple[str, ...], where: RowLocation) -> Iterator[Candidate]:
        for rows, registered in self._index.cells("name", self._at_the_block(where)):
            for row, theirs in zip(rows, registered, strict=True):
                if evidence := _near_name_evidence(names, str(theirs)):
                    [company] = self._index.companies_at([row])
                    yield Candidate(company, evidence, where.by_place(company))

    def _at_the_block(self, where: RowLocation) -> BitMap:
        city, rest = where.address.city, with_grid_in_full(where.address.rest)
        if not (city and (block := block_pattern(rest))):
            return BitMap()
        town = self._index.named([layout.town_token(city, town_key(rest))])
        return BitMap(
            row
            for rows, addresses in self._index.cells("address", town)
            for row, address in zip(rows, addresses, strict=True)
            if block.search(str(address))
        )


def _loosened(evidence: Evidence, name: str, written: str) -> Evidence:
    if name == written:
        return evidence
    if len(name) >= len(written):
        words = Message("{evidence} (spelt out)", evidence=evidence.words)
    else:
        words = Message("{evidence} (branch or note left out)", evidence=evidence.words)
    return Evidence(min(evidence.level, NameLevel.LOOSE), words)


def _near_name_evidence(names: tuple[str, ...], theirs: str) -> Evidence | None:
    for name in names:
        if are_alike(name, theirs):
            return Evidence(
                min(by_form(name, theirs), NameLevel.LOOSE), Message("name in another spelling")
            )
    if any(shortens(name, theirs) or is_mistyped(name, theirs) for name in names):
        return Evidence(NameLevel.OTHER, Message("a similar name"))
    return None
