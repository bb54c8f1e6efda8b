"""From a caller's paging and output to a `View`, and from the page that it gave to an `Answer`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.messages import Message, counted
from jp_enterprise_query.search.page import DEFAULT_LIMIT, Page, View
from jp_enterprise_query.service.context import RequestContext
from jp_enterprise_query.service.output import estimates, formats
from jp_enterprise_query.service.output.answer import Answer, Table
from jp_enterprise_query.service.output.columns import Column, Columns
from jp_enterprise_query.service.output.settings import Output, Paging
from jp_enterprise_query.textfiles import replacing

if TYPE_CHECKING:
    from jp_enterprise_query.render.spreadsheets import Grid, Worksheet

Render = Callable[[Page], Iterable[str]]
GiveBack = Callable[[Path, "Grid", Sequence["Worksheet"]], None]


class Presenter:
    """It checks all that it can before the search. `details` are the columns that a search adds."""

    def __init__(
        self,
        context: RequestContext,
        paging: Paging,
        output: Output,
        details: Sequence[str] = (),
        made_from: Path | None = None,  # the user's list, if the answer repeats it
    ) -> None:
        self._made_from = made_from
        self._context, self._paging, self._output = context, paging, output
        self._index, self._file = context.searcher.index, output.out
        self.format = output.format()
        output.check_file()
        caller, personal = context.caller, context.personal
        self.language = output.language(
            personal.language if personal else None,
            caller.system_language if caller.on_terminal else None,
        )
        self.has_japanese_headings = output.has_japanese_headings(self.language)
        self._columns = Columns(self._index, self.format, self.has_japanese_headings, details)
        named = self._columns.named(output.fields or (), all_has_own=not caller.is_a_model)
        self.named = named or None
        self._is_capped = False
        self._group_by = tuple(self._columns.split(paging.group_by or ()))

    def view(self) -> View:
        paging, names = self._paging, [column.name for column in self.named or ()]
        if len(set(self._columns.split(paging.sort or ()))) > 1:
            raise BadRequest("--sort takes one field. Ties go by corporate number.")
        if self._group_by and (paging.sort or paging.offset or paging.limit is not None):
            self._note(Message("All groups are shown: --sort, --limit and --offset are for rows."))
        lists = paging.compare
        return View(
            sort=paging.sort[0] if paging.sort and not self._group_by else None,
            limit=self._limit(),
            offset=paging.offset,
            group_by=self._group_by,
            descriptions="description" in names,
            excerpts="excerpt" in names or self.named is None,
            compare=tuple(self._context.listed("compare", lists)) if lists else None,
            totals=self.format == "xlsx" or self._context.caller.on_terminal,
        )

    def _limit(self) -> int | None:
        paging, personal, limit = self._paging, self._context.personal, self._paging.limit
        if paging.all and limit is not None:
            raise BadRequest("--all and --limit contradict each other. Drop one.")
        if paging.count_only and self._file and not self._group_by and self.format != "json":
            raise BadRequest("--count has no rows for --out to write. Drop one of them.")
        if paging.count_only or self._group_by:
            return 0
        if limit is None and not (paging.all or self._file):
            limit = (personal and personal.page_size) or DEFAULT_LIMIT
        most = None if self._file else self._context.limits.page_rows
        if most and (limit is None or limit > most):
            self._is_capped = True
            return most
        return limit

    def _note(self, note: str) -> None:
        self._context.notes.append(note)

    def answer(self, page: Page, table: Sequence[str] = (), noun: str = "companies") -> Answer:
        """`table` replaces the usual columns of a table."""
        if page.groups is not None:
            columns = self._columns.of_groups(
                self._group_by, are_compared=bool(self._paging.compare)
            )
        elif self.format == "table":
            columns = self.named or self._columns.of_a_table(page, table)
            if estimates.needs_legend(page, columns):
                page = replace(page, notes=(*page.notes, estimates.LEGEND))
        else:
            columns = self.named or self._columns.of_records(page, for_a_file=bool(self._file))
            columns = self._with_estimates(page, columns)
        return self.answer_with_columns(page, columns, noun)

    def _with_estimates(self, page: Page, columns: list[Column]) -> list[Column]:
        index = self._index.with_estimates
        if self.format in ("json", "jsonl"):
            return estimates.in_json(index, page, columns, bool(self.named))
        # A program that reads CSV gets the columns that it named, and no others.
        names = set() if self.named and self.format == "csv" else set(page.estimated)
        is_for_people = self.format == "xlsx" or (self._file and not self.named)
        if is_for_people and not page.applied.get("stated_only"):
            names |= {column.name for column in columns if index.estimated(column.name)}
        fields = [field for field in index.schema.estimated if field.name in names]
        return estimates.in_a_sheet(columns, fields, self.has_japanese_headings)

    def answer_with_columns(
        self,
        page: Page,
        columns: Sequence[Column],
        noun: str,
        sheets: Sequence["Worksheet"] = (),
        give_back: GiveBack | None = None,
    ) -> Answer:
        """A workbook ends with `sheets`. It is a new one, unless `give_back` writes it."""
        if self.format == "xlsx":
            return self._written(page, partial(self._write_workbook, columns, sheets, give_back))
        is_count = self._paging.count_only and page.groups is None
        if is_count and self.format != "json" and not self._file:
            return self.answer_as(page, lambda page: [f"{page.total}\n"], has_notes=False)
        render = partial(self._text, columns=columns, noun=noun)
        answer = self.answer_as(page, render, self.format in ("table", "json"))
        if self.format != "table" or self._file:
            return answer
        asked = [column.name for column in columns] if self.named else page.asked
        spare = [name for name in ("industry", "employees") if name not in asked]
        return answer._replace(table=Table(columns, noun, spare, self.language))

    def answer_as(self, page: Page, render: Render, has_notes: bool = True) -> Answer:
        """Write the page to its file, or cut it to what an agent may be sent."""
        if self._file:
            return self._written(page, partial(self._write_text, render=render))
        limits = self._context.limits
        if self._is_capped and page.next_offset is not None:
            self._note(
                Message(
                    "A page has at most {most} rows. Go on with --offset, or use --out.",
                    most=limits.page_rows,
                )
            )
        page = self._context.annotated(page)
        text: Iterable[str] = self._read_lazily(render, page)
        if limits.page_characters:
            from jp_enterprise_query.service.output.fitting import fits, fitted

            if not fits(text := list(text), limits.page_characters):
                page = fitted(page, render, limits.page_characters)
                text = list(render(page))
        return Answer(page, text, () if has_notes else formats.remarks(page))

    def _written(self, page: Page, write: Callable[[Path, Page], None]) -> Answer:
        from jp_enterprise_query.service.output import export

        assert self._file
        page = self._context.annotated(page)
        limits, skipped = self._context.limits, page.offset if page.size else 0
        limits.check_export(skipped + _rows_in(page), self._output.approved)  # slices add up
        with export.keeping_own_work(self._file, self._made_from) as kept:
            write(self._file, page)
        rows, file = counted(_rows_in(page), "row"), self._file
        if page.totals and self.format == "xlsx":
            written = Message(
                "Wrote {rows} to {file}, with totals and a chart on its third sheet",
                rows=rows,
                file=file,
            )
        else:
            written = Message("Wrote {rows} to {file}", rows=rows, file=file)
        return Answer(
            page, (), [written, *kept, *formats.remarks(page, offers_more=not limits.guards)]
        )

    def _write_text(self, path: Path, page: Page, render: Render) -> None:
        from jp_enterprise_query.service.output import export

        export.write_text(path, render(page), for_excel=self.format == "csv")

    def _write_workbook(
        self,
        columns: Sequence[Column],
        more: Sequence["Worksheet"],
        give_back: GiveBack | None,
        path: Path,
        page: Page,
    ) -> None:
        from jp_enterprise_query.service.output import export

        context, language = self._context, self.language
        about = export.about(page, context.searcher.freshness, context.command, language)
        grid = export.rows_sheet(page, columns, language)
        if give_back:
            with replacing(path) as temporary:
                give_back(temporary, grid, [about, *more])
            return
        sheets: list[Worksheet] = [grid, about, *more]
        if page.totals:
            from jp_enterprise_query.service.output.report import ReportSheet

            report = ReportSheet(page, columns, language)
            sheets.append(report.sheet(self._index, context.searcher.freshness))
        export.write_workbook(path, _rows_in(page), sheets)

    def _read_lazily(self, render: Render, page: Page) -> Iterator[str]:
        with self._index.reading():
            yield from render(page)

    def _text(self, page: Page, columns: Sequence[Column], noun: str) -> Iterable[str]:
        caller = self._context.caller
        is_utf8 = bool(self._file) or caller.reads_utf8

        def dump(value: object) -> str:
            return formats.dumps(self.language.say_all(value), is_utf8)

        if self.format == "json":
            return formats.json_text(page, columns, dump, with_rows=not self._paging.count_only)
        if self.format == "jsonl":
            return formats.json_lines(page, columns, dump)
        if self.format == "csv":
            on_terminal = caller.on_terminal and not self._file
            headings, rows = formats.grid(page, columns, self.language)
            return formats.csv_text(headings, rows, on_terminal=on_terminal)
        return formats.plain_table(page, columns, noun, self.language)


def _rows_in(page: Page) -> int:
    return page.size if page.groups is None else len(page.groups)
