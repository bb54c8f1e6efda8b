"""Undoing what a list did when it was read as plain facts, as far as the provenance shows it."""

from contextlib import suppress
from pathlib import Path

from pyroaring import BitMap64

from jp_enterprise_query.corpus.company import EXTRA, Company
from jp_enterprise_query.corpus.document import Document
from jp_enterprise_query.corpus.fields.field import union
from jp_enterprise_query.corpus.headers import Headers
from jp_enterprise_query.corpus.name_evidence import is_mere_spelling, is_spelling
from jp_enterprise_query.corpus.output_columns import ADDED, ADDED_LAST, REVIEW_HEADINGS, worked_out
from jp_enterprise_query.corpus.provenance import EITHER, Origin
from jp_enterprise_query.corpus.schema import load_schema
from jp_enterprise_query.errors import NoIndex
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.ingest.records import Record

_OF_A_MATCH = {h for its in (ADDED, ADDED_LAST, REVIEW_HEADINGS) for p in its.items() for h in p}
_TELLING = ("candidate", "match", ADDED["match"], REVIEW_HEADINGS["candidate"])


def unsettled_companies(db: Path) -> BitMap64:
    """Those that hold the columns of a match. A mere candidate is in none of its settled rows."""
    with suppress(NoIndex), Index(db, of_any_format=True) as index, index.reading():
        rows = union(index.known(EXTRA + heading) for heading in _TELLING)
        return BitMap64(int(number) for _, number in index.columns(rows, "corporate_number"))
    return BitMap64()


def unmerge(document: Document, as_facts: str, record: Record) -> bool:
    """Give an account list what it gave under the name `as_facts`. False if that was another."""
    given = _given_by(document, as_facts)
    own = {key.removeprefix(EXTRA) for key in given if key.startswith(EXTRA)}
    is_matched = not own.isdisjoint(_TELLING)
    wrong = [EXTRA + h for h in own if is_matched and h.rstrip("_") in _OF_A_MATCH]
    wrong += (key for key in _fields_of_own_cells(document, record) if key in given)
    is_same_list = bool(wrong or given & {*record.values, *record.blank} - {*load_schema()})
    is_renamed = "name" in given and _restore_name(document, as_facts, is_same_list)
    for key in wrong:
        document.set(key, load_schema().defaults.get(key), Origin(as_facts))
    provenance = document.provenance
    if is_same_list:
        for slot, origin in provenance.origins.items():
            if origin.source == as_facts:
                provenance.origins[slot] = Origin(record.source)
        provenance.sources.setdefault(record.source, provenance.sources.pop(as_facts))
    return is_same_list or is_renamed


def respell(document: Document, source: str) -> bool:
    """Give back a name that a file of facts replaced with a mere spelling of it."""
    company = Company(document.values)
    names = (Company({"name": name}) for name in company.former_names)
    return (
        any(is_mere_spelling(company.name, each, by_its_source=False) for each in names)
        and "name" in _given_by(document, source)
        and _restore_name(document, source, is_same_list=False)
    )


def thaw_derived(document: Document, record: Record) -> None:
    """An export's score and classes were stored as if a source had stated them."""
    given = _given_by(document, record.source)
    derived = {EXTRA + h for h in worked_out(["dr_score", *Company(document.values).extra])}
    for key in given & derived.union({"dr_score"} - record.values.keys()):
        document.set(key, None, Origin(record.source))


def _given_by(document: Document, source: str) -> set[str]:
    origins = ((key, document.origin(key)) for key in document.values)
    return {k for k, its in origins if its and source in its.sources and not document.is_edited(k)}


def _fields_of_own_cells(document: Document, record: Record) -> list[str]:
    """The fields that hold what the record has in an own column: a contact's phone, a memo."""
    found = []
    for header, value in Company(record.values).extra.items():
        field = load_schema().get(Headers().column(header).field or "")
        for text in value if isinstance(value, tuple) else [str(value)]:
            with suppress(ValueError):
                if field and field.name not in ("corporate_number", "name"):
                    is_held = field.reader()(text) == document.values.get(field.name)
                    found += [field.name] * is_held
    return found


def _restore_name(document: Document, as_facts: str, is_same_list: bool) -> bool:
    company, provenance = Company(document.values), document.provenance
    former, others = company.former_names, [s for s in provenance.sources if s != as_facts]
    spelt = [name for name in former if is_spelling(company.name, name)]
    is_sole = is_same_list and len(former) == 1 and "former_names" in _given_by(document, as_facts)
    if not (others and (spelt or is_sole)):
        return False
    name, origin = min(spelt or former, key=len), Origin(EITHER.join(others))
    document.set("name", name, origin)
    document.set(
        "former_names", tuple(f for f in former if not is_spelling(f, name)) or None, origin
    )
    provenance.overruled = frozenset()
    return True
