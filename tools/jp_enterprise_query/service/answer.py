"""What a caller wants to see, and its answer: data, for `render` to put into a format."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from jp_enterprise_query.corpus.freshness import Freshness
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.messages import OR, Message, joined
from jp_enterprise_query.search.page import DEFAULT_LIMIT, Page, View
from jp_enterprise_query.service.columns import (
    Column,
    Columns,
    for_people,
    with_estimate_columns,
    with_estimates_key,
)
from jp_enterprise_query.service.context import Context

if TYPE_CHECKING:
    from jp_enterprise_query.search.matching.report import MatchedList

Shape = Literal["rows", "count", "paths", "profiles", "sources"]
Format = Literal["table", "json", "jsonl", "csv", "xlsx"]

_SUFFIXES = {".xlsx": "xlsx", ".csv": "csv", ".json": "json", ".jsonl": "jsonl", ".txt": "table"}


class Paging(NamedTuple):
    sort: Sequence[str] | None = None  # one field; a second is refused rather than dropped
    limit: int | None = None  # None for the usual page
    offset: int = 0
    all: bool = False
    count_only: bool = False
    group_by: Sequence[str] | None = None  # each may hold several fields, with commas
    compare: Sequence[str] | None = None  # lists, as for --ids
    facets: bool = False


class Output(NamedTuple):
    fields: Sequence[str] | None = None  # as for `Paging.group_by`
    output: Format | None = None
    out: Path | None = None
    force: bool = False
    lang: Literal["ja", "en"] | None = None
    approved: bool = False
    layout: Literal["calls", "labels"] | None = None
    sheets_by: str | None = None

    def format(self) -> str:
        by_suffix = _SUFFIXES.get(self.out.suffix.lower()) if self.out else None
        if self.out and not (by_suffix or self.output):
            raise BadRequest(
                "<out> needs a name ending in {suffixes}.", suffixes=joined(_SUFFIXES, OR)
            )
        if self.output and by_suffix not in (None, "table", self.output):
            raise BadRequest(
                "<output> {output} contradicts the name {file}. Drop <output>.",
                output=self.output,
                file=self.out,
            )
        if self.output == "xlsx" and not self.out:
            raise BadRequest("A workbook needs a file. Add <out> list.xlsx.")
        if self.sheets_by and (self.output or by_suffix) != "xlsx":
            raise BadRequest("<sheets_by> is for a workbook. Add <out> list.xlsx.")
        return self.output or by_suffix or "table"

    def check_file(self) -> None:
        if self.out and self.out.is_dir():
            raise BadRequest("{file} is a folder. Give <out> a file's name.", file=self.out)
        if self.out and not self.out.parent.is_dir():
            raise BadRequest("There is no folder {folder} to write to.", folder=self.out.parent)
        if self.out and self.out.exists() and not self.force:
            raise BadRequest("{file} exists. Add <force> to replace it.", file=self.out)


class Answer(NamedTuple):
    page: Page  # defaulted, guarded and capped, with all its notes
    columns: Sequence[Column]
    output: Output
    freshness: Freshness
    preferred_language: str | None
    shape: Shape = "rows"
    noun: str = "companies"  # what the total counts
    most_characters: int | None = None  # that an agent may be sent
    matched: "MatchedList | None" = None  # the user's list, whose rows these are
    sheets_by: Column | None = None

    @property
    def row_count(self) -> int:
        return self.page.size if self.page.groups is None else len(self.page.groups)


class AnswerBuilder:
    """It checks all that it can before the search. `details` are the columns that a search adds."""

    def __init__(
        self, context: Context, paging: Paging, output: Output, details: Sequence[str] = ()
    ) -> None:
        self._context, self._paging, self._output = context, paging, output
        self._index, self._file = context.searcher.index, output.out
        self.format = output.format()
        output.check_file()
        self._language = context.personal.language if context.personal else None
        self._columns = Columns(self._index, self.format, details)
        named = self._columns.named(output.fields or (), all_has_own=not context.caller.is_a_model)
        self.named = named or None
        self._is_capped = False
        self._group_by = tuple(self._columns.split(paging.group_by or ()))
        self._sheets_by = self._columns.one(output.sheets_by) if output.sheets_by else None
        if self._group_by and (output.layout or output.sheets_by):
            raise BadRequest("<layout> and <sheets_by> are for rows. Drop them, or <group_by>.")

    def view(self) -> View:
        paging, names = self._paging, [column.name for column in self.named or ()]
        if len(set(self._columns.split(paging.sort or ()))) > 1:
            raise BadRequest("<sort> takes one field. Ties go to the larger company.")
        if self._group_by and (paging.sort or paging.offset or paging.limit is not None):
            self._context.notes.append(
                Message("All groups are shown: <sort>, <limit> and <offset> are for rows.")
            )
        lists = paging.compare
        return View(
            sort=paging.sort[0] if paging.sort and not self._group_by else None,
            limit=self._limit(),
            offset=paging.offset,
            group_by=self._group_by,
            descriptions="description" in names,
            excerpts="excerpt" in names or self.named is None,
            compare=tuple(self._context.listed("compare", lists)) if lists else None,
            related=self.format in ("table", "json") and not self._output.layout,
            facets=paging.facets,
            totals=self.format in ("table", "xlsx"),
        )

    def _limit(self) -> int | None:
        paging, personal, limit = self._paging, self._context.personal, self._paging.limit
        if paging.all and limit is not None:
            raise BadRequest("<all> and <limit> contradict each other. Drop one.")
        if paging.count_only and self._file and not self._group_by and self.format != "json":
            raise BadRequest("<count> has no rows for <out> to write. Drop one of them.")
        if paging.count_only or self._group_by:
            return 0
        if limit is None and not (paging.all or self._file):
            limit = (personal and personal.page_size) or DEFAULT_LIMIT
        most = None if self._file else self._context.limits.page_rows
        if most and (limit is None or limit > most):
            self._is_capped = True
            return most
        return limit

    def answer(self, page: Page, table: Sequence[str] = (), noun: str = "companies") -> Answer:
        """`table` replaces the usual columns of a table."""
        if page.groups is not None:
            are_compared = bool(self._paging.compare)
            columns = self._columns.of_groups(self._group_by, are_compared=are_compared)
        elif layout := self._output.layout:
            from jp_enterprise_query.service.layouts import laid_out

            page, columns = laid_out(layout, page, self._index.schema, self.named or (), noun)
        elif self.format == "table":
            columns = self.named or self._columns.of_a_table(page, table)
            if _has_unexplained_estimate(page, columns):
                page = replace(page, asides={**page.asides, "estimated": True})
        else:
            columns = self.named or self._columns.of_records(page, for_a_file=bool(self._file))
            columns = self._with_estimates(page, columns)
        is_count = self._paging.count_only and page.groups is None
        return self.answer_as("count" if is_count else "rows", page, columns)._replace(noun=noun)

    def answer_as(self, shape: Shape, page: Page, columns: Sequence[Column] = ()) -> Answer:
        context, limits, output = self._context, self._context.limits, self._output
        if self.format == "xlsx" and page.groups is None:
            columns = list(map(for_people, columns))
        if self._is_capped and page.next_offset is not None:
            context.notes.append(
                Message(
                    "A page has at most {most} rows. Go on with <offset>, or use <out>.",
                    most=limits.page_rows,
                )
            )
        answer = Answer(
            context.annotated(page),
            columns,
            output,
            context.searcher.freshness,
            self._language,
            shape,
            most_characters=limits.page_characters,
            sheets_by=self._sheets_by,
        )
        if self._file:
            skipped = page.offset if page.size else 0  # slices add up
            limits.check_export(skipped + answer.row_count, output.approved)
        return answer

    def _with_estimates(self, page: Page, columns: list[Column]) -> list[Column]:
        index = self._index.with_estimates
        if self.format in ("json", "jsonl"):
            return with_estimates_key(index, page, columns, bool(self.named))
        # A program that reads CSV gets the columns that it named, and no others.
        names = set() if self.named and self.format == "csv" else set(page.estimated)
        is_for_people = self.format == "xlsx" or (self._file and not self.named)
        if is_for_people and not page.applied.get("stated_only"):
            names |= {column.name for column in columns if index.estimated(column.name)}
        fields = [field for field in index.schema.estimated if field.name in names]
        return with_estimate_columns(columns, fields, in_place=self.format == "xlsx")


def _has_unexplained_estimate(page: Page, columns: Sequence[Column]) -> bool:
    """Whether a table has a ≈ that no note explains. A streamed page is assumed to have one."""
    if page.estimated:
        return False
    if not isinstance(page.hits, tuple):
        return not page.applied.get("stated_only")
    names = {column.name for column in columns}
    return any(
        not names.isdisjoint(hit.company.estimates) for hit in (*page.hits, *(page.related or ()))
    )
