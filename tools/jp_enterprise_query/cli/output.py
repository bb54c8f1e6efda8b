"""A page in the format asked for, on stdout or in a file."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice

from jp_enterprise_query.agent.governance import Call
from jp_enterprise_query.cli import columns, formats
from jp_enterprise_query.cli.app import tell, write
from jp_enterprise_query.cli.options import OutputFlags, ViewFlags
from jp_enterprise_query.corpus.schema import field_name
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.search.page import Page
from jp_enterprise_query.search.searcher import Searcher

_SUFFIXES = {".xlsx": "xlsx", ".csv": "csv", ".json": "json", ".jsonl": "jsonl", ".txt": "table"}
_TABLE = ("corporate_number", "name", "industry", "location", "employees")


class Output:
    def __init__(
        self,
        flags: OutputFlags,
        paging: ViewFlags,
        searcher: Searcher,
        call: Call,
        language: str | None,
    ) -> None:
        self._flags, self._call = flags, call
        self._searcher, self._index = searcher, searcher.index
        self.file = flags.out
        self.format = _format(flags)
        self.paging = paging
        self._given_headings: Mapping[str, str] = {}
        # A workbook is for people; CSV keeps the field names unless a language is asked for.
        preferred = "ja" if language in (None, "ja") else "en"
        self.language = flags.lang or (preferred if self.format == "xlsx" else "en")
        if self.file and self.file.is_dir():
            raise BadRequest(f"{self.file} is a folder. Give --out a file's name.")
        if self.file and not self.file.parent.is_dir():
            raise BadRequest(f"There is no folder {self.file.parent} to write to.")
        if self.file and self.file.exists() and not flags.force:
            raise BadRequest(f"{self.file} exists. Add --force to replace it.")

    def wants(self, column: str, by_default: bool = False) -> bool:
        if self._flags.fields is None:
            return by_default
        names = map(field_name, self._flags.fields.split(","))
        return self._flags.fields == "all" or column in names

    def show(
        self,
        page: Page,
        details: Sequence[str] = (),
        *,
        table: Sequence[str] = (),
        noun: str = "companies",
    ) -> None:
        """`details` are the columns that this kind of search adds to a company's own."""
        self._show(page, self._columns(page, details, table), noun)

    def show_under(self, page: Page, headings: Mapping[str, str], noun: str) -> None:
        """Show exactly these columns, each under the heading given."""
        self._given_headings = headings
        self._show(page, list(headings), noun)

    def _show(self, page: Page, names: Sequence[str], noun: str) -> None:
        is_count = self.paging.count_only and page.groups is None
        if is_count and self.format != "json" and not self.file:
            write(f"{page.total}\n")
            self.tell_notes(page)
        elif self.format == "table" and not self.file and sys.stdout.isatty():
            from jp_enterprise_query.cli.terminal import show_on_terminal

            asked = names if self._flags.fields else columns.asked_about(self._index, page)
            spare = [name for name in ("industry", "employees") if name not in asked]
            show_on_terminal(page, names, self._headings(names), noun, spare)
        else:
            self.deliver(page, lambda page: self._text(page, names, noun), names)

    def deliver(
        self, page: Page, render: Callable[[Page], Iterable[str]], names: Sequence[str] = ()
    ) -> Page:
        """Send a page to its file, or to stdout within an agent's limits; return what was sent."""
        if self.file:
            from jp_enterprise_query.cli import export

            rows = page.size if page.groups is None else len(page.groups)
            self._call.allow_export(rows, self._flags.approved)
            if self.format == "xlsx":
                headings, cells = self._grid(page, names)
                about = export.about(page, self._searcher.freshness, self.language)
                export.write_workbook(self.file, headings, cells, rows, about, self.language)
            else:
                export.write_text(self.file, render(page), for_excel=self.format == "csv")
            tell(f"Wrote {rows:,} rows to {self.file}")
        else:
            if self._call.page_characters:
                page = _fitted(page, render, self._call.page_characters)
            parts = iter(render(page))
            while text := "".join(islice(parts, 1000)):
                write(text)
        if self.file or self.format in ("csv", "jsonl"):
            self.tell_notes(page)
        return page

    def tell_notes(self, page: Page) -> None:
        for note in page.notes:
            tell(f"Note: {note}")
        for key in ("synonyms", "default_filters", "blacklist", "exclude", "rows"):
            if key in page.applied:
                tell(f"Applied: {formats.describe({key: page.applied[key]})}")
        if page.next_offset is not None:
            tell(f"Note: {formats.shown_of(page)}")

    def _columns(self, page: Page, details: Sequence[str], table: Sequence[str]) -> list[str]:
        index = self._index
        if self._flags.fields is not None:
            names = columns.named(index, self._flags.fields, details)
        else:
            usual: Sequence[str] = columns.USUAL
            if self.format == "table":
                usual = table or _TABLE
                details = [] if table else [name for name in details if name != "score"]
            elif self.file and self.format in ("csv", "xlsx"):
                usual = columns.for_a_file(index)
            names = list(dict.fromkeys([*usual, *columns.asked_about(index, page), *details]))
        if page.groups is None:
            return names
        if page.groups:
            return list(page.groups[0])
        fields = [field_name(name) for name in (self.paging.group_by or "").split(",")]
        if "city" in fields and "prefecture" not in fields:
            fields.insert(fields.index("city"), "prefecture")
        return [*fields, "count"]

    def _headings(self, names: Sequence[str]) -> list[str]:
        if self._given_headings:
            return [self._given_headings[name] for name in names]
        if self.format == "table" and self.language == "en":
            return [formats.TABLE_HEADINGS.get(name, name.upper()) for name in names]
        names = ["address" if name == "location" else name for name in names]
        return [columns.heading(self._index, name, self.language) for name in names]

    def _grid(self, page: Page, names: Sequence[str]) -> tuple[list[str], Iterator[formats.Cells]]:
        rows = formats.records(page, names)
        return self._headings(names), ([columns.as_cell(row[n]) for n in names] for row in rows)

    def _text(self, page: Page, names: Sequence[str], noun: str) -> Iterable[str]:
        is_utf8 = bool(self.file) or _stdout_is_utf8()
        if self.format == "json":
            return formats.json_text(page, names, is_utf8, with_rows=not self.paging.count_only)
        if self.format == "jsonl":
            return (formats.dumps(row, is_utf8) + "\n" for row in formats.records(page, names))
        if self.format == "csv":
            on_terminal = not self.file and sys.stdout.isatty()
            return formats.csv_text(*self._grid(page, names), on_terminal=on_terminal)
        return formats.plain_table(page, names, self._headings(names), noun)


def _format(flags: OutputFlags) -> str:
    by_suffix = _SUFFIXES.get(flags.out.suffix.lower()) if flags.out else None
    if flags.out and not (by_suffix or flags.output):
        raise BadRequest("--out needs a name ending in .xlsx, .csv, .json, .jsonl or .txt.")
    if flags.output and by_suffix not in (None, "table", flags.output):
        raise BadRequest(
            f"--output {flags.output} contradicts the name {flags.out}. Drop --output."
        )
    if flags.output == "xlsx" and not flags.out:
        raise BadRequest("A workbook needs a file: add --out list.xlsx")
    return flags.output or by_suffix or "table"


def _fitted(page: Page, render: Callable[[Page], Iterable[str]], characters: int) -> Page:
    """The page cut at a whole row, so that an agent reads all of what it is sent."""

    def fits(page: Page) -> bool:
        return sum(map(len, render(page))) < characters - 500  # the notes on stderr count too

    if fits(page):
        return page
    hits, groups = tuple(page.hits), page.groups

    def cut(size: int) -> Page:
        if groups is not None:
            note = f"Only {size:,} of {len(groups):,} groups fit: add a filter, or use --out"
            return replace(page, groups=groups[:size], notes=(*page.notes, note))
        note = f"Cut to stay under {characters:,} characters"
        return replace(page, hits=hits[:size], size=size, notes=(*page.notes, note))

    from bisect import bisect_left

    sizes = range(1, len(hits if groups is None else groups))
    size = bisect_left(sizes, True, key=lambda size: not fits(cut(size)))
    if size or groups is not None or not hits:
        return cut(size)
    page, length = cut(1), characters  # one company is too long by itself
    while not fits(page) and (length := length * 3 // 4):
        page = replace(page, hits=(formats.shortened(hits[0], length),))
    return replace(page, notes=(*page.notes, "Long text is cut at …; --out writes all of it"))


def print_json(value: Mapping[str, object]) -> None:
    write(formats.dumps(value, _stdout_is_utf8()) + "\n")


def _stdout_is_utf8() -> bool:
    return sys.stdout.encoding.lower().replace("-", "") == "utf8"
