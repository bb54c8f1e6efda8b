"""Which company a licence is of. Nobody reviews a join, so any doubt leaves a row unjoined."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from pyroaring import BitMap

from jp_enterprise_query.corpus.company import Company
from jp_enterprise_query.corpus.name_evidence import NameLevel, by_name
from jp_enterprise_query.corpus.place_evidence import PlaceLevel, by_address
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.japanese.addresses import Address, parse_address
from jp_enterprise_query.japanese.name_variants import addressee, other_names
from jp_enterprise_query.japanese.names import legal_form_of, name_key, parse_name
from jp_enterprise_query.messages import Message, some_of

# scripts/measure_joins.py shows the effect of these.
_MOST_NAMESAKES = {PlaceLevel.OTHER_TOWN: 4, PlaceLevel.PREFECTURE: 1}  # in the whole folder
_CROWDED = 200_000  # companies; to be in so large a prefecture says too little
_CHAIN_PEOPLE, _CHAIN_YEN = 300, 10**8  # from which a company may have sites anywhere
_CACHED = 100_000
_READ = ("corporate_number", "name", "prefecture", "city", "address")


class Join(NamedTuple):
    number: str = ""
    doubt: str = ""  # with neither, no company here has the name


class _Namesakes(NamedTuple):
    rows: BitMap  # the open ones
    name: str  # the first form of the written name that any has


class Joiner:
    def __init__(self, index: Index) -> None:
        self.index = index
        self._open = index.live.difference(*map(index.known, index.schema.hiding))
        self._namesakes = lru_cache(_CACHED)(self._find_namesakes)
        self._in_prefecture = lru_cache(_CACHED)(self._read_in_prefecture)
        self._remembered = lru_cache(_CACHED)(self._by_place)
        self.has = lru_cache(_CACHED)(self._has)
        self.company = lru_cache(1000)(self._company)

    def _has(self, number: str) -> bool:
        return bool(self.index.rows_of([number]))

    def _company(self, number: str) -> Company | None:
        return next(iter(self.index.companies_at([*self.index.rows_of([number]).values()])), None)

    def join(self, name: str, address: str, site: Address) -> Join:
        """By the operator's address if the row has one, and else by where the site is."""
        if not self._namesakes(name).rows:
            return Join()
        own = parse_address(address, site.prefecture) if address else None
        if own and (own.city or own.prefecture != site.prefecture):  # else it adds nothing
            return self._remembered(name, own, False)
        # Comparing streets is slow, and the city alone settles most rows.
        found = self._remembered(name, site._replace(rest="", postal_code=None), True)
        return found if found.number else self._by_place(name, site, True)

    def _by_place(self, name: str, where: Address, is_the_sites: bool) -> Join:
        local = [
            (by_address(where, company).level, level, company)
            for company, level in self._in_prefecture(name, where.prefecture or "")
        ]
        at_the_block = [its for place, _, its in local if place == PlaceLevel.BLOCK]
        if len(at_the_block) == 1:
            return Join(at_the_block[0].corporate_number)
        exact = [(place, its) for place, level, its in local if level >= NameLevel.FORMER]
        in_the_city = [its for place, its in exact if place >= PlaceLevel.OTHER_TOWN]
        in_the_town = [its for place, its in exact if place >= PlaceLevel.OTHER_BLOCK]
        if len(in_the_town) == 1 and not is_the_sites:
            return Join(in_the_town[0].corporate_number)
        if len(in_the_town) == len(in_the_city) == 1:
            return self._if_unique(name, in_the_town, PlaceLevel.OTHER_BLOCK, is_the_sites=True)
        nearest = in_the_city or [its for _, its in exact if is_the_sites]
        level = PlaceLevel.OTHER_TOWN if in_the_city else PlaceLevel.PREFECTURE
        return self._if_unique(name, nearest, level, is_the_sites)

    def _if_unique(
        self, name: str, nearest: Sequence[Company], level: PlaceLevel, is_the_sites: bool
    ) -> Join:
        if len(nearest) != 1:
            numbers = some_of([each.corporate_number for each in nearest], 5)
            if nearest:
                return Join(
                    doubt=Message("several here have this name: {numbers}", numbers=numbers)
                )
            return Join(doubt=Message("the companies of this name are elsewhere"))
        [company], index = nearest, self.index
        number, every = company.corporate_number, self._namesakes(name).rows
        others = every - BitMap(index.rows_of([number]).values())
        neighbours = index.having("prefecture", company.text("prefecture"))
        is_crowded = level == PlaceLevel.PREFECTURE and len(neighbours) > _CROWDED
        may_be_a_chain = is_the_sites and others.intersect(self._large)
        if len(every) > _MOST_NAMESAKES.get(level, len(every)) or is_crowded or may_be_a_chain:
            doubt = Message("it may be {number}, or a namesake's from elsewhere", number=number)
            return Join(doubt=doubt)
        return Join(number)

    @cached_property
    def _large(self) -> BitMap:
        index = self.index.with_estimates
        by_people = index.bit_slices("employees").at_least(_CHAIN_PEOPLE, self._open)
        return by_people | index.bit_slices("capital_yen").at_least(_CHAIN_YEN, self._open)

    def _find_namesakes(self, written: str) -> _Namesakes:
        """A representative or a branch may follow the name."""
        name = addressee(written)
        if rows := self.index.with_name(name_key(name), whole=True) & self._open:
            return _Namesakes(rows, name)
        for other in filter(legal_form_of, other_names(name)):
            if rows := self.index.with_name(name_key(other), whole=True) & self._open:
                return _Namesakes(rows, other)
        return _Namesakes(rows, name)

    def _read_in_prefecture(self, written: str, prefecture: str) -> list[tuple[Company, int]]:
        rows, name = self._namesakes(written)
        rows = rows & self.index.having("prefecture", prefecture)
        return [found for row in rows if (found := self._read(row, name))[1] >= NameLevel.LOOSE]

    def _read(self, row: int, name: str) -> tuple[Company, int]:
        """Only a little of it, if the name is its present one."""
        [(_, *cells)] = self.index.columns([row], *_READ)
        company = Company({field: cell for field, cell in zip(_READ, cells, strict=True) if cell})
        if parse_name(company.name) == parse_name(name):
            return company, NameLevel.EXACT
        return company, by_name(name, self.index.companies_at([row])[0]).level
