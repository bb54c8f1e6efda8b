"""The questions that an index answers. Each selects one set of rows and shows a page of it."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self, get_args

from pyroaring import BitMap

from jp_enterprise_query.batches import Progress, batched, silent
from jp_enterprise_query.corpus.company import Company
from jp_enterprise_query.corpus.freshness import REGISTER, Freshness
from jp_enterprise_query.corpus.sites import LICENCES, SITES
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.index.layout import SOURCES
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.locations import DataFolder, bundled
from jp_enterprise_query.messages import OR, Message, joined
from jp_enterprise_query.search import advice
from jp_enterprise_query.search.clause import as_tuple, check_text
from jp_enterprise_query.search.conditions import Condition, among, conditions, named_prefectures
from jp_enterprise_query.search.facets import facets
from jp_enterprise_query.search.filters import Filters, corporate_numbers, is_meant_as_a_number
from jp_enterprise_query.search.groups import count_groups
from jp_enterprise_query.search.order import Sort, ordered
from jp_enterprise_query.search.page import Excerpt, Hit, Page, Ranked, Ranking, View
from jp_enterprise_query.search.selection import count_estimates, select
from jp_enterprise_query.search.text import TextMatch

if TYPE_CHECKING:
    from jp_enterprise_query.search.lookup.names import NameSearch
    from jp_enterprise_query.search.matching.matcher import Match
    from jp_enterprise_query.search.matching.sheet import Entry
    from jp_enterprise_query.search.text.synonyms import Synonyms


Mode = Literal["query", "own", "any", "any-own", "regex", "literal"]

SYNONYMS = bundled("skill/jp-enterprise-query/memory/synonyms.txt")

_BY_SCORE = ("score", "score:desc")


_MOST_GUESSES = 5
BATCH = 5000  # hits held at a time


class Searcher:
    """An open index. It goes on answering from the state in which it was opened."""

    def __init__(self, folder: DataFolder | Path | str, index: Index | None = None) -> None:
        self.folder = DataFolder.of(folder)
        self.index = index or Index(self.folder.db)
        self._synonyms: dict[Path | None, Synonyms] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.index.close()

    @cached_property
    def freshness(self) -> Freshness:
        """Each source's dates, and the gaps in its data."""
        index = self.index
        sources = () if REGISTER in index.sources else index.sources  # it leads, however small
        with index.reading():
            sizes = {name: len(index.having(SOURCES, name)) for name in sources}
        minor = [name for name, size in sizes.items() if 2 * size < max(sizes.values())]
        return Freshness.load(self.folder.state, index.sources)._replace(minor=minor)

    def search(self, filters: Filters | None = None, view: View | None = None) -> Page:
        """The companies that pass the filters, by dr_score; with a name, the likeliest first."""
        with self.index.reading():
            return self._answer(filters or Filters(), view or View(), None)

    def grep(
        self,
        query: str,
        filters: Filters | None = None,
        view: View | None = None,
        *,
        mode: Mode = "query",
        synonyms: Path | None = SYNONYMS,
        progress: Progress = silent,
    ) -> Page:
        """The companies whose name or description matches, best first; a pattern's by dr_score.

        The mode `own` keeps those whose own business the query names, and `any` counts the related
        as matches.
        """
        filters, view = filters or Filters(), view or View()
        implied: list[str] = []
        check_text(query, Message("The query"))
        if mode not in get_args(Mode):
            raise BadRequest(
                "The mode is {modes}, not {mode!r}.", modes=joined(get_args(Mode), OR), mode=mode
            )
        with self.index.reading():
            if mode in ("regex", "literal"):
                from jp_enterprise_query.search.text.scan import match_pattern

                match = match_pattern(self.index, query, progress, literal=mode == "literal")
            else:
                from jp_enterprise_query.search.text.box import SearchBox
                from jp_enterprise_query.search.text.synonyms import Synonyms

                if synonyms not in self._synonyms:
                    self._synonyms[synonyms] = Synonyms(synonyms)
                index, known = self._index_for(filters), self._synonyms[synonyms]
                box = SearchBox(
                    index, query, filters, known, own="own" in mode, loose="any" in mode
                )
                match, filters, implied = box.match(), box.filters, box.flags
            page = self._answer(filters, view, match.ranking, match.conditions, match)
        return replace(page, applied={**page.applied, "from_query": implied}) if implied else page

    def flags_in(self, query: str, mode: Mode) -> list[str]:
        """The filters that a query stands for, as 鳥取の stands for a location."""
        if mode in ("regex", "literal"):
            return []
        from jp_enterprise_query.search.text.typed_filters import read_filters

        check_text(query, Message("The query"))
        return read_filters(self.index, query, is_prose="any" in mode).flags

    def show(self, numbers: Sequence[str], *, sources: bool = False) -> Page:
        """These companies in full and in this order, closed or not. See `look_up`.

        With `sources`, each hit's details say where each value came from.
        """
        index, (numbers, read) = self.index.with_estimates, self.look_up(numbers)
        with index.reading():
            rows = index.rows_of(numbers)
            companies = index.companies_at(list(rows.values()), described=True)
        notes: tuple[str, ...] = tuple(
            Message("{number} is not in the index.", number=number)
            for number in numbers
            if number not in rows
        )
        hits = tuple(Hit(company, {}) for company in companies)
        if sources:
            from jp_enterprise_query.search.origins import with_origins

            hits, more = with_origins(self.folder, index.files(rows.values()), companies)
            notes += more
        applied = {"ids": {"listed": len(numbers), "found": len(hits)}, **read}
        return Page(len(hits), 0, len(hits), hits, applied, notes=(*notes, *self.freshness.notes()))

    def look_up(self, typed: Sequence[str]) -> tuple[list[str], dict[str, object]]:
        """The numbers of companies that are given by number, code or name; and what was taken."""
        texts, taken = as_tuple(typed), {}
        if names := [text for text in texts if not is_meant_as_a_number(text)]:
            from jp_enterprise_query.search.lookup.names import look_up

            with self.index.reading():
                taken = look_up(self.index, names)
        numbers = [taken[t].company.corporate_number if t in taken else t for t in texts]
        read = {each.text: each.applied for each in taken.values()}
        return list(dict.fromkeys(corporate_numbers(numbers))), {"taken": read} if read else {}

    def suggest(self, text: str, most: int, *, guessing: bool = False) -> list[Hit]:
        """The companies that a name, a code or the start of one is likeliest to mean.

        With `guessing`, also by a slip or as a brand.
        """
        from jp_enterprise_query.search.lookup.names import NameSearch, in_order

        check_text(text, Message("The query"))
        with self.index.reading(), suppress(ValueError):  # it can be no name
            names = NameSearch(self.index, text)
            found = names.likeliest(names.rows, most + 2)
            found = in_order([*found, *names.guessed(BitMap, names.rows)]) if guessing else found
            return [Hit(each.company, {"is_whole": each.fit.is_whole}) for each in found[:most]]
        return []

    def similar(
        self,
        numbers: Sequence[str],
        filters: Filters | None = None,
        view: View | None = None,
        *,
        private: bool = False,
    ) -> Page:
        """The other companies that are most like these, each with what it shares.

        If these are `private`, as customers are, the notes name none of them.
        """
        from jp_enterprise_query.search.similar import SimilarityQuery

        filters, (numbers, read) = filters or Filters(), self.look_up(numbers)
        with self.index.reading():
            like = SimilarityQuery(self._index_for(filters), numbers, private)
            page = self._answer(filters, view or View(), like.ranking, [like.condition])
        return replace(page, applied={**read, **page.applied}, notes=(*like.notes, *page.notes))

    def match(
        self, entries: Iterable["Entry"], *, most_candidates: int | None = None
    ) -> list["Match"]:
        """Which company each row of a customer list means, in the same order."""
        from jp_enterprise_query.search.matching.matcher import Matcher

        with self.index.reading():
            found = Matcher(self.index.with_estimates).match_all(entries)
            return [
                replace(m, candidates=m.candidates[:most_candidates]) if m.candidates else m
                for m in found
            ]

    def changes(
        self,
        since: str,
        filters: Filters | None = None,
        view: View | None = None,
        *,
        kinds: Sequence[str] = (),
        until: str | None = None,
    ) -> Page:
        """One hit for each change published since this day, newest first.

        Grouped by `month` or `kind`, it counts changes; otherwise groups count companies.
        """
        from jp_enterprise_query.search.changes import changes

        filters, view, state = filters or Filters(), view or View(), self.folder.state
        index = self._index_for(filters)
        page = changes(index, state, self.freshness, (since, until), filters, view, as_tuple(kinds))
        return replace(page, notes=(*page.notes, *self._notes_on_gaps(filters)))

    def _index_for(self, filters: Filters) -> Index:
        return self.index if filters.stated_only else self.index.with_estimates

    def _notes_on_gaps(self, filters: Filters) -> list[str]:
        named = named_prefectures(self.index, filters)
        sources = self.freshness.narrowed(named).leading
        return [*advice.on_data_end(self.index, filters, sources), *self.freshness.notes(named)]

    def _answer(
        self,
        filters: Filters,
        view: View,
        by_score: Ranking | None,
        more: Sequence[Condition] = (),
        text: "TextMatch | None" = None,
    ) -> Page:
        """The page of the rows that pass the filters and `more`."""
        index = self._index_for(filters)
        of_filters = conditions(index, filters)
        tests = [*of_filters, *more]
        asked = [condition.column for condition in tests if condition.column]
        rows, applied, unknown, notes, *_ = selection = select(index, filters, tests)
        names = [search for condition in tests for search in condition.looked_up]
        notes += self._notes_on_gaps(filters)
        if view.advice and text and text.conditions:
            searched = advice.searched_rows(index, filters, of_filters)
            notes += text.advice(searched) if text.advice else ()
            notes += advice.on_missing_descriptions(index, searched)
        if any(its.intersect(rows) for test in tests for its in test.stand_ins.values()):
            asked.append(LICENCES)  # which says why a builder is among the restaurants
        sorted_by = []
        if view.sort is not None and view.sort not in _BY_SCORE:
            sort = Sort.read(index, view.sort)
            applied["sort"], ranking = str(sort), _sorted(index, sort)
            sorted_by.append(sort.field)
        elif view.sort is not None and by_score is None:
            raise BadRequest("Only a search for words has a score. Try <sort> dr_score.")
        else:
            ranking = by_score or _sorted(index, Sort.read(index, "dr_score"), names)
        grouping = count_groups(index, rows, view)
        estimated, on_estimates = count_estimates(index, selection, [*sorted_by, *grouping.fields])
        notes += on_estimates
        size = max(0, len(rows) - view.offset)
        size = size if view.limit is None else min(size, view.limit)
        related = text and self._related(filters, of_filters, view, text, rows)
        if names and not (text or by_score):
            related = self._guessed(filters, of_filters, view, rows)
        if view.advice and not (rows or (names and related)):
            with suppress(BadRequest):  # without one filter, another may have too much to read
                notes += advice.on_nothing(index, filters, tests)
        hits = Hits(
            index,
            lambda: ranking(rows, view.offset, size) if size else (),
            view,
            text.excerpt if text else None,
            estimated,
            tests,
        )
        return Page(
            total=len(rows),
            offset=view.offset,
            size=size,
            hits=tuple(hits) if size <= BATCH else hits,
            applied={**applied, **grouping.applied},
            unknown=unknown,
            notes=(*notes, *grouping.notes),
            groups=grouping.groups,
            bands=grouping.bands,
            asked=tuple(dict.fromkeys([*asked, *(field.key for field in sorted_by)])),
            estimated=estimated,
            totals=grouping.totals,
            related=related,
            closed=selection.closed,
            data_date=self.freshness.narrowed(named_prefectures(index, filters)).stated_date,
            asides=selection.asides,
            facets=facets(index, rows) if view.facets else (),
        )

    def _related(
        self,
        filters: Filters,
        tests: Sequence[Condition],
        view: View,
        text: "TextMatch",
        rows: BitMap,
    ) -> tuple[Hit, ...]:
        """As many as the matches leave room for on the first page."""
        index = self._index_for(filters)
        if not (text.related and (room := _room(view, rows))):
            return ()
        wider = text.related()
        others, ranking = (
            select(index, filters, [*tests, *wider.conditions]).rows - rows,
            wider.ranking,
        )
        assert ranking
        return tuple(Hits(index, lambda: ranking(others, 0, room), view, wider.excerpt, ()))

    def _guessed(
        self, filters: Filters, tests: Sequence[Condition], view: View, rows: BitMap
    ) -> tuple[Hit, ...]:
        """Those that a name may mean by a slip or as a brand."""
        if not (room := min(_room(view, rows), _MOST_GUESSES)):
            return ()
        from jp_enterprise_query.search.lookup.names import in_order

        index = self._index_for(filters)

        def passing(guessed: BitMap) -> BitMap:
            others = [test for test in tests if not test.looked_up]
            return select(index, filters, [among("", {}, guessed - rows), *others]).rows

        names = (search for test in tests for search in test.looked_up[:_MOST_GUESSES])
        found = in_order(each for search in names for each in search.guessed(passing, rows))
        return tuple(Hits(index, lambda: [(f.row, {}) for f in found[:room]], view, None, ()))


def _room(view: View, matches: BitMap) -> int:
    """For related companies, on a first page."""
    is_wanted = view.related and not view.offset
    return max(0, min(view.limit or 0, BATCH) - len(matches)) * is_wanted


def _sorted(index: Index, sort: Sort, names: Sequence["NameSearch"] = ()) -> Ranking:
    def ranking(rows: BitMap, offset: int, count: int) -> Iterator[Ranked]:
        likeliest: list[int] = []
        if names:
            from jp_enterprise_query.search.lookup.names import in_order

            likeliest = [f.row for f in in_order(f for its in names for f in its.likeliest(rows))]
        page = likeliest[offset : offset + count]
        start, rest = max(0, offset - len(likeliest)), rows - BitMap(likeliest) if names else rows
        others = ordered(index, rest, sort, start, count - len(page)) if count > len(page) else ()
        return ((row, {}) for row in chain(page, others))

    return ranking


class Hits:
    """Hits read from the index a batch at a time, as often as they are iterated."""

    def __init__(
        self,
        index: Index,
        ranked: Callable[[], Iterable[Ranked]],
        view: View,
        excerpt: Callable[[str], Excerpt | None] | None,
        estimated: Container[str],
        tests: Sequence[Condition] = (),
    ) -> None:
        self._stand_ins = [(c.column, *each) for c in tests for each in c.stand_ins.items()]
        self._index, self._ranked, self._estimated = index, ranked, estimated
        self._excerpt = excerpt if view.excerpts else None
        self._described = view.descriptions or self._excerpt is not None

    def __iter__(self) -> Iterator[Hit]:
        with self._index.reading():
            for batch in batched(self._ranked(), BATCH):
                rows = [row for row, _ in batch]
                companies = self._index.companies_at(
                    rows, described=self._described, bounded=self._estimated
                )
                for company, (row, details) in zip(companies, batch, strict=True):
                    if its := {name: e for name, e, rows in self._stand_ins if row in rows}:
                        company = replace(company, estimates={**its, **company.estimates})
                    yield Hit(company, details, self._excerpt_of(company))

    def _excerpt_of(self, company: Company) -> Excerpt | None:
        if self._excerpt is None:
            return None
        from jp_enterprise_query.search.text.excerpts import around

        # When the name alone matched, the opening still says what the company does.
        description, sites = company.text("description"), "、".join(company.texts(SITES))
        found = self._excerpt(description) or (sites and self._excerpt(sites))
        return found or around(description or sites, [])
