"""The news of some watches as one file, with the user's own columns beside it."""

from collections.abc import Sequence

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.ingest.sources import source_named
from jp_enterprise_query.messages import Message, counted
from jp_enterprise_query.personal.preferences import load_personal
from jp_enterprise_query.render.spreadsheets import Grid
from jp_enterprise_query.service.output import export, formats
from jp_enterprise_query.service.output.columns import as_cell, japanese_heading
from jp_enterprise_query.service.output.settings import Output
from jp_enterprise_query.service.watching import COLUMNS, WatchReport


def check_digest(output: Output) -> None:
    if output.out and output.out.suffix.lower() not in (".xlsx", ".csv", ".jsonl"):
        raise BadRequest("--out needs a name ending in .xlsx, .csv or .jsonl.")
    output.check_file()


def write_digest(reports: Sequence[WatchReport], output: Output, command: str) -> list[str]:
    """Returns the lines that say what was written."""
    assert output.out
    with export.keeping_own_work(output.out) as kept:
        rows = _write(reports, output, command)
    written = Message("Wrote {rows} to {file}", rows=counted(rows, "row"), file=output.out)
    return [written, *kept] if rows else kept


def _write(reports: Sequence[WatchReport], output: Output, command: str) -> int:
    assert output.out
    news = [(row, r.own_cells[str(row["corporate_number"])]) for r in reports for row in r.rows]
    for report in reports:
        report.limits.check_export(len(news), output.approved)
    if output.format() == "jsonl":
        lines = (formats.dumps({**row, "extra": own}, is_utf8=True) + "\n" for row, own in news)
        export.write_text(output.out, lines, for_excel=False)
        return len(news)
    language = output.language(load_personal().language)
    theirs = list(dict.fromkeys(heading for _, own in news for heading in own))
    is_japanese = output.has_japanese_headings(language)
    headings = [japanese_heading(name) if is_japanese else name for name in COLUMNS]
    headings += [heading + "_" * (heading in headings) for heading in theirs]
    rows = [[*map(row.get, COLUMNS), *(as_cell(own.get(h)) for h in theirs)] for row, own in news]
    rows = language._replace(translates_labels=is_japanese).say_all(rows)
    if output.format() == "csv":
        text = formats.csv_text(headings, rows, on_terminal=False)
        export.write_text(output.out, text, for_excel=True)
        return len(rows)
    notes = dict.fromkeys(note for report in reports for note in (*report.warnings, *report.notes))
    sources = dict.fromkeys(source for report in reports for source in report.sources)
    credits = [source_named(source).credit for source in sources]
    about = export.about_sheet(language, command, notes=notes, sources=credits)
    grid = Grid(language.say(export.COMPANIES), headings, rows)
    export.write_workbook(output.out, len(rows), [grid, about])
    return len(rows)
