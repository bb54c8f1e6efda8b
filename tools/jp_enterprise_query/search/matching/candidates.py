"""The companies that a row may mean, and how well each one's address and contacts agree."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from pyroaring import BitMap

from jp_enterprise_query.corpus.company import Company
from jp_enterprise_query.corpus.fields.field import union
from jp_enterprise_query.corpus.fields.places import city_key
from jp_enterprise_query.corpus.name_evidence import Evidence, NameLevel, by_form, by_name
from jp_enterprise_query.corpus.place_evidence import ANOTHER_PREFECTURE, PlaceLevel, by_address
from jp_enterprise_query.index import layout
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.japanese.addresses import Address, parse_address
from jp_enterprise_query.japanese.identifiers import (
    is_same_site,
    read_postal_code,
    read_securities_code,
    site_key,
    telling_phones,
)
from jp_enterprise_query.japanese.name_variants import (
    are_alike,
    is_a_local_government,
    is_mistyped,
    other_names,
    shortens,
)
from jp_enterprise_query.japanese.names import name_key, parse_name
from jp_enterprise_query.japanese.short_names import as_head_of_a_group, is_short_for
from jp_enterprise_query.japanese.streets import (
    block_pattern,
    town_key,
    with_grid_in_full,
)
from jp_enterprise_query.messages import Message, joined
from jp_enterprise_query.search.lookup.names import known_as
from jp_enterprise_query.search.matching.sheet import Entry
from jp_enterprise_query.search.order import largest

_WEBSITE, _MAIL_DOMAIN = Message("website"), Message("mail domain")
_MOST_WORDS = 5  # of a building before the address
_MOST_SHORTENED = 20  # the largest, of the many that may start with 山田
_CACHED_NAMES = 64  # a list may repeat a name that thousands have


class RowLocation:
    """A row's address and contacts, read once for all its candidates."""

    def __init__(self, entry: Entry) -> None:
        self._written, self.address = entry.address, parse_address(entry.address)
        if not self.address.city:
            self.address = _after_a_building(entry.address) or self.address
        self._hinted: dict[str, Address] = {}
        self.sites: dict[str, str] = {_WEBSITE: entry.website, _MAIL_DOMAIN: entry.email}
        self._phones = telling_phones(entry.phone) if entry.phone else set()
        self._postal_code, self._securities_code = self.address.postal_code, ""
        if entry.postal_code:
            with suppress(ValueError):
                self._postal_code = read_postal_code(entry.postal_code)
        if entry.securities_code:
            with suppress(ValueError):
                self._securities_code = read_securities_code(entry.securities_code)[:4]
        self.has_contacts = any((self._phones, self._securities_code, *self.sites.values()))
        prefecture = self.address.prefecture or ""
        self.stated_prefecture = prefecture if prefecture in entry.address else ""

    def by_place(self, company: Company) -> Evidence:
        for words, site in self.sites.items():
            if site and is_same_site(site, company.text("website")):
                return Evidence(PlaceLevel.BLOCK, words)
        if self._securities_code and self._securities_code == company.text("securities_code")[:4]:
            return Evidence(PlaceLevel.BLOCK, Message("securities code"))
        if self._phones and self._phones & telling_phones(company.text("phone")):
            return Evidence(PlaceLevel.BLOCK, Message("phone"))
        evidence = self._by_address(company)
        has_the_code = self._postal_code and self._postal_code == company["postal_code"]
        if has_the_code and evidence.level < PlaceLevel.OTHER_BLOCK:
            return Evidence(PlaceLevel.TOWN, Message("postal code"))
        return evidence

    def _by_address(self, company: Company) -> Evidence:
        ours, prefecture = self.address, company.text("prefecture")
        if not (self._written and prefecture):
            return Evidence(PlaceLevel.NONE, "")
        if ours.prefecture == prefecture:
            return by_address(ours, company)
        # 北区梅田1-1 is read as Tokyo's 北区, until a company in Osaka has that very street.
        if not self.stated_prefecture:
            if prefecture not in self._hinted:
                self._hinted[prefecture] = parse_address(self._written, prefecture, is_stated=True)
            evidence = by_address(self._hinted[prefecture], company)
            if evidence.level >= PlaceLevel.TOWN:
                return evidence
        return Evidence(PlaceLevel.NONE, ANOTHER_PREFECTURE if ours.prefecture else "")


def _after_a_building(written: str) -> Address | None:
    """見本ビル8階 名古屋市中区錦2-4-6."""
    gaps = islice(re.finditer(r"[\s,、，]+|(?<=\d)(?:階|[FＦ]|号室)", written), _MOST_WORDS)
    addresses = (parse_address(written[gap.end() :]) for gap in gaps)
    return next((each for each in addresses if each.city and town_key(each.rest)), None)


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

    def at_their_addresses(
        self, names: Sequence[str], places: Sequence[RowLocation]
    ) -> list[Candidate | None]:
        """For each row, the only company with just its name at the very address, as most have.

        `named` would lead to the same, but reads every namesake in the country.
        """
        near = list(map(self._near, names, places))
        rows = list(union(near))
        companies = dict(zip(rows, self._index.companies_at(rows), strict=True))
        return [
            _only_one_there(name, where, [companies[row] for row in its])
            for name, where, its in zip(names, places, near, strict=True)
        ]

    def _near(self, name: str, where: RowLocation) -> BitMap:
        if not (name and where.stated_prefecture):
            return BitMap()
        rows = self._index.with_name(name_key(name), whole=True)
        near = rows & self._index.having("prefecture", where.stated_prefecture)
        for contact in ("phone", "website", "securities_code") if where.has_contacts else ():
            near |= rows & self._index.known(contact)
        return near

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
        if not any(
            each.is_at_address and each.name.level >= NameLevel.LOOSE for each in found.values()
        ):
            for each in self._called_for_short(names, where):
                held = found.setdefault(each.company.corporate_number, each)
                found[each.company.corporate_number] = max(held, each, key=lambda c: c.name.level)
        return list(found.values())

    def _called_for_short(self, names: tuple[str, ...], where: RowLocation) -> Iterator[Candidate]:
        """A name's opening counts only in the row's city, and a well-known short name anywhere."""
        index, words = self._index, Message("short name")
        for name in names:
            key, form = name_key(name), parse_name(name).legal_form
            for company in known_as(index, key).values():
                is_same_form = form in (None, company["legal_form"])
                level = NameLevel.SHORT_NAME if is_same_form else NameLevel.OTHER
                yield Candidate(company, Evidence(level, words), where.by_place(company))
            if len(key) < 2 or not _may_be_shortened(names):
                continue
            rows = index.with_any_name(as_head_of_a_group(key))
            if city := where.address.city:
                start = city_key(where.address.prefecture or "", city)  # and so its wards too
                near = union(index.having("city", each) for each in index.keys("city", start))
                rows |= near & index.named([layout.WHOLE_NAME + key], prefix=True)
            for company in index.companies_at(list(largest(index, rows, _MOST_SHORTENED))):
                if is_short_for(name, company.name):
                    evidence = Evidence(NameLevel.SHORTENED, words)
                    yield Candidate(company, evidence, where.by_place(company))

    def _with_site(self, site: str) -> BitMap:
        return self._index.named([layout.SITE + key]) if (key := site_key(site)) else BitMap()

    def on_site(self, site: str) -> list[Company]:
        companies = self._index.companies_at(list(self._with_site(site)))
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
        near = union([self._at_the_block(where), *map(self._with_site, where.sites.values())])
        for rows, registered in self._index.cells("name", near):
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


def _only_one_there(name: str, where: RowLocation, near: list[Company]) -> Candidate | None:
    placed = ((company, where.by_place(company)) for company in near)
    best = [(company, place) for company, place in placed if place.level == PlaceLevel.BLOCK]
    found = [Candidate(company, by_name(name, company), place) for company, place in best]
    return found[0] if [each.name.level for each in found] == [NameLevel.EXACT] else None


def _may_be_shortened(names: tuple[str, ...]) -> bool:
    """With a legal form a name is whole, and so is that of 江戸川区."""
    return not any(parse_name(name).legal_form or is_a_local_government(name) for name in names)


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
    if _may_be_shortened(names) and any(is_short_for(name, theirs) for name in names):
        return Evidence(NameLevel.SHORTENED, Message("short name"))
    if any(shortens(name, theirs) or is_mistyped(name, theirs) for name in names):
        return Evidence(NameLevel.OTHER, Message("a similar name"))
    return None
