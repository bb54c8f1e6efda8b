"""--out: a file that appears whole or not at all."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from jp_enterprise_query import textfiles
from jp_enterprise_query.corpus.freshness import Freshness
from jp_enterprise_query.corpus.review import COMMAND, FOUND
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.locations import file_edition
from jp_enterprise_query.messages import Language, Message, joined
from jp_enterprise_query.render.spreadsheets import EXCEL_ROWS, Grid, Pairs, Worksheet, write_xlsx
from jp_enterprise_query.search.page import Page
from jp_enterprise_query.service.output.applied import describe
from jp_enterprise_query.service.output.columns import Column
from jp_enterprise_query.service.output.formats import grid
from jp_enterprise_query.textfiles import replacing

COMPANIES, APPLIED = Message("Companies"), Message("Applied")
DATA_DATE, SOURCE = Message("Data date"), Message("Source")


@contextmanager
def keeping_own_work(path: Path, made_from: Path | None = None) -> Iterator[list[str]]:
    """While `path` is written, back up what it holds, unless that is our own untouched output.

    Yields the line that says where. `made_from` is the user's list, if the new file holds that.
    """
    origin = str(made_from.resolve()) if made_from else ""
    is_work = path.is_file() and not textfiles.is_ours(path, origin)
    backup = textfiles.back_up(path, keep_suffix=True) if is_work else None
    before = file_edition(path)
    try:
        yield [Message("The earlier file is kept as {backup}", backup=backup)] if backup else []
    finally:
        if backup and file_edition(path) == before:  # it was not replaced after all
            backup.unlink()
    if origin != str(path.resolve()):
        textfiles.mark_as_ours(path, origin)


def write_text(path: Path, parts: Iterable[str], *, for_excel: bool) -> None:
    encoding = "utf-8-sig" if for_excel else "utf-8"  # without the mark Excel reads cp932
    with replacing(path) as temporary, temporary.open("w", encoding=encoding, newline="") as file:
        file.writelines(parts)


def write_workbook(path: Path, count: int, sheets: Iterable[Worksheet]) -> None:
    """`count` is the number of rows on the first sheet."""
    if count >= EXCEL_ROWS:
        raise BadRequest(
            "{count:,} rows are more than a sheet's {limit:,}. Add a filter or --limit, or write a "
            ".csv file.",
            count=count,
            limit=EXCEL_ROWS - 1,
        )
    with replacing(path) as temporary:
        write_xlsx(temporary, sheets)


def rows_sheet(page: Page, columns: Sequence[Column], language: Language) -> Grid:
    shown = {n for n, column in enumerate(columns) if column.is_always_shown}
    return Grid(language.say(COMPANIES), *grid(page, columns, language), shown)


def about(page: Page, freshness: Freshness, command: str, language: Language) -> Pairs:
    from jp_enterprise_query.ingest.sources import source_named

    sources = freshness.sources.items()
    return about_sheet(
        language,
        command,
        result=[(APPLIED, describe(page.applied)), (FOUND, f"{page.total:,}")],
        notes=page.notes,
        data_date=freshness.data_date or "",
        sources=[joined([source_named(name).credit, str(dates)]) for name, dates in sources],
    )


def about_sheet(
    language: Language,
    command: str,
    *,
    result: Iterable[tuple[str, str]] = (),
    notes: Iterable[str],
    data_date: str = "",
    sources: Iterable[str],
) -> Pairs:
    """What someone who is handed the workbook needs in order to trust it."""
    entries = [
        (COMMAND, command),
        *result,
        *((Message("Note"), note) for note in notes),
        (DATA_DATE, data_date),
        (Message("Exported"), time.strftime("%Y-%m-%d %H:%M")),
        *((SOURCE, source) for source in sources),
    ]
    say = language._replace(translates_labels=True).say
    return Pairs(say(Message("About")), [(say(name), say(text)) for name, text in entries if text])
