"""A search as its URL has it. The parameters are the flags of the commands, with _ for -."""

import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import urlencode

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.service import searches
from jp_enterprise_query.service.answer import Answer, Output, Paging
from jp_enterprise_query.service.context import FILTER_FLAGS, FilterFlags
from jp_enterprise_query.service.searches import QueryFlags
from jp_enterprise_query.service.service import Request

PAGE_ROWS = 30

_READING = ("own_business", "no_synonyms", "any_word")
_OTHERS = ("q", "similar", "like", "since", "kind", "sort", "offset")
LISTS = ("ids", "exclude", "like")
_NO_PATH = re.compile(r"list:[0-9a-f]{12}|favorites(?::[^/\\]+)?")


class Query(NamedTuple):
    pairs: tuple[tuple[str, str], ...] = ()

    @classmethod
    def read(cls, pairs: Iterable[tuple[str, str]]) -> "Query":
        """A form sends its blank fields too."""
        query = cls(tuple(dict.fromkeys((k, v.strip()) for k, v in pairs if v.strip())))
        for name, value in query.pairs:
            if name not in (*FILTER_FLAGS, *_READING, *_OTHERS):
                raise BadRequest("There is no filter called {name}.", name=name[:40])
            if name in LISTS and not _NO_PATH.fullmatch(value):
                raise BadRequest("There is no saved list {name}.", name=value[:80])
            if name == "offset" and not re.fullmatch("[0-9]{1,9}", value):
                raise BadRequest("There is no such page.")
        return query

    def all(self, name: str) -> list[str]:
        return [value for key, value in self.pairs if key == name]

    def one(self, name: str) -> str:
        return next(iter(self.all(name)), "")

    def adding(self, name: str, *values: object) -> "Query":
        """Any change but to the offset leads to the first page."""
        pairs = [*self.without("offset").pairs, *((name, str(value)) for value in values)]
        return Query(tuple(dict.fromkeys(pairs)))

    def without(self, name: str, value: str | None = None) -> "Query":
        kept = ((k, v) for k, v in self.pairs if k != name or value not in (None, v))
        return Query(tuple(pair for pair in kept if pair[0] != "offset"))

    def setting(self, name: str, value: object) -> "Query":
        return self.without(name).adding(name, *[value] * bool(value))

    def __str__(self) -> str:
        return "?" + urlencode(self.pairs)

    @property
    def words(self) -> str:
        return " ".join(self.all("q"))

    @property
    def is_similarity(self) -> bool:
        return bool(self.one("similar") or self.one("like"))

    @property
    def reading(self) -> QueryFlags:
        return QueryFlags(**{name: bool(self.words and self.one(name)) for name in _READING})

    @property
    def filters(self) -> FilterFlags:
        given = (flag for flag in FILTER_FLAGS if self.one(flag))
        return {flag: self.all(flag) if FILTER_FLAGS[flag].metavar else True for flag in given}

    def page(self) -> Request[Answer]:
        paging = Paging(limit=PAGE_ROWS, offset=int(self.one("offset") or 0), facets=True)
        return self.request(paging, Output())

    def request(self, paging: Paging, output: Output) -> Request[Answer]:
        rest = self.filters, paging._replace(sort=self.all("sort")), output
        if self.words and (self.is_similarity or self.one("since")):
            raise BadRequest("Words cannot narrow look-alikes or changes. Use the filters.")
        if since := self.one("since"):
            return searches.changes(since, self.all("kind"), *rest)
        if self.is_similarity:
            return searches.similar(self.all("similar"), self.all("like"), *rest)
        if self.words:
            return searches.grep(self.words, self.reading, False, *rest)
        return searches.search(*rest)
