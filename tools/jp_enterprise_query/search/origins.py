"""Where each of a company's values came from. Only its file knows; the index does not."""

from collections.abc import Sequence

from jp_enterprise_query.corpus.company import Company
from jp_enterprise_query.corpus.document import Document
from jp_enterprise_query.corpus.front_matter import BrokenFile
from jp_enterprise_query.corpus.store import Store
from jp_enterprise_query.locations import DataFolder
from jp_enterprise_query.messages import Label, Message, joined
from jp_enterprise_query.search.page import Hit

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


def _origin(document: Document, key: str) -> dict[str, str | None]:
    origin = document.origin(key)
    is_derived_anew = key in ("prefecture", "city") and document.is_edited("address")
    if origin is None or is_derived_anew or document.is_edited(key):
        return {"source": HAND_EDIT, "date": None}
    if sources := [source for field, source in document.provenance.tags if field == key]:
        return {"source": joined(sources, Label(" and ")), "date": None}
    return {"source": joined(origin.sources, Label(" or ")), "date": origin.date or None}
