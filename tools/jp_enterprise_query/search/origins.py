"""Where a company's values came from, which only its file knows, and what has happened to it."""

from collections.abc import Sequence
from contextlib import suppress

from jp_enterprise_query.corpus.change_log import ChangeLog, without_repeats
from jp_enterprise_query.corpus.company import ACCOUNTS, EXTRA, Company, Value
from jp_enterprise_query.corpus.document import Document
from jp_enterprise_query.corpus.freshness import Freshness
from jp_enterprise_query.corpus.front_matter import BrokenFile
from jp_enterprise_query.corpus.schema import Schema
from jp_enterprise_query.corpus.store import Store
from jp_enterprise_query.index.changes import read_logged
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.locations import DataFolder
from jp_enterprise_query.messages import Label, Message, joined
from jp_enterprise_query.search.page import Hit, Page

HAND_EDIT = Label("hand edit")


def with_origins(
    folder: DataFolder, files: Sequence[str], companies: Sequence[Company]
) -> tuple[tuple[Hit, ...], tuple[str, ...]]:
    """Each company with its `sources` by field, and notes on the files that cannot tell."""
    hits, notes = [], []
    for file, company in zip(files, companies, strict=True):
        try:
            document = Store(folder.companies).read(file)
        except BrokenFile as error:
            document = Document()
            notes.append(
                Message(
                    "The sources of {corporate_number} are unknown: {reason}.",
                    corporate_number=company.corporate_number,
                    reason=error.reason,
                )
            )
        now = document.company().values
        if now and any(company[key] != value for key, value in now.items()):
            notes.append(
                Message("{file} has changed since it was indexed. Run `company build`.", file=file)
            )
        held = (key for key, value in company.values.items() if now.get(key) == value)
        hits.append(Hit(company, {"sources": {key: _origin(document, key) for key in held}}))
    return tuple(hits), tuple(notes)


def with_background(
    folder: DataFolder, index: Index, freshness: Freshness, page: Page, with_own: bool
) -> tuple[Hit, ...]:
    """Each company with what its profile adds: its changes, sources' dates and own columns."""
    companies, hits = page.companies, []
    rows = index.rows_of(company.corporate_number for company in companies)
    log = ChangeLog(folder.state)
    marks = index.log_marks if log.continues(index.log_marks) else {}
    for file, company in zip(index.files(rows.values()), companies, strict=True):
        document = Document()
        with suppress(BrokenFile):  # `company verify` says why
            document = Store(folder.companies).read(file)
        known = freshness.narrowed([company.text("prefecture")]).sources
        sources = (name for name in document.provenance.sources if name in known)
        details = {
            "changes": without_repeats(
                read_logged(index.db, log, marks, [company.corporate_number])
            ),
            "dates": {s: known[s] for s in sources if with_own or not s.startswith(ACCOUNTS)},
            "own": _own_columns(index.schema, company, document) if with_own else {},
        }
        hits.append(Hit(company, details))
    return tuple(hits)


def _own_columns(schema: Schema, company: Company, document: Document) -> dict[str, Value]:
    """Without an official file's spare columns, or what only repeats a field."""
    given = {field.label for field in schema.values() if company[field.key] is not None}

    def is_own(header: str) -> bool:
        if not (origin := document.origin(EXTRA + header)) or origin.source.startswith(ACCOUNTS):
            return True
        return origin.source.startswith("file:") and header.partition(" (")[0] not in given

    return {header: value for header, value in company.extra.items() if is_own(header)}


def _origin(document: Document, key: str) -> dict[str, str | None]:
    origin = document.origin(key)
    is_derived_anew = key in ("prefecture", "city") and document.is_edited("address")
    if origin is None or is_derived_anew or document.is_edited(key):
        return {"source": HAND_EDIT, "date": None}
    if sources := [source for field, source in document.provenance.tags if field == key]:
        return {"source": joined(sources, Label(" and ")), "date": None}
    return {"source": joined(origin.sources, Label(" or ")), "date": origin.date or None}
