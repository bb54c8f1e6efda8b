"""The companies of a page, read from the index only as they are wanted."""

from collections.abc import Callable, Container, Iterable, Iterator

from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.portions import portions
from jp_enterprise_query.search.page import Excerpt, Hit, Ranked, View

PORTION = 5000  # hits held at a time


class Hits:
    """Hits read from the index a portion at a time, as often as they are iterated."""

    def __init__(
        self,
        index: Index,
        ranked: Callable[[], Iterable[Ranked]],
        view: View,
        excerpt: Callable[[str], Excerpt | None] | None,
        estimated: Container[str],
    ) -> None:
        self._index, self._ranked, self._estimated = index, ranked, estimated
        self._excerpt = excerpt if view.excerpts else None
        self._described = view.descriptions or self._excerpt is not None

    def __iter__(self) -> Iterator[Hit]:
        with self._index.reading():
            for portion in portions(self._ranked(), PORTION):
                rows = [row for row, _ in portion]
                companies = self._index.companies_at(
                    rows, described=self._described, bounded=self._estimated
                )
                for company, (_, details) in zip(companies, portion, strict=True):
                    yield Hit(company, details, self._excerpt_of(company.text("description")))

    def _excerpt_of(self, description: str) -> Excerpt | None:
        if self._excerpt is None:
            return None
        from jp_enterprise_query.search.text.excerpts import around

        # When the name alone matched, the opening still says what the company does.
        return self._excerpt(description) or around(description, [])
