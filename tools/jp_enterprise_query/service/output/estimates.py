"""Estimates beside the columns of an answer. A field's own key or column keeps stated values."""

from collections.abc import Sequence
from functools import partial

from jp_enterprise_query.corpus.company import Estimate
from jp_enterprise_query.corpus.fields.field import Field
from jp_enterprise_query.corpus.output_columns import DETAILS, estimate_headings
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.messages import Language, Message, joined
from jp_enterprise_query.search.page import Hit, Page
from jp_enterprise_query.service.output.columns import Column

LEGEND = Message(
    "≈ marks an estimate. `company show` gives its basis, and --stated-only uses none."
)


_BASES: dict[str, str] = {
    "name": Message("name"),
    "legal form": Message("legal form"),
    "licence": Message("licence"),
    "insured": Message("insured"),
    "registered": Message("registered"),
}


def basis_of(estimate: Estimate) -> str:
    kind, colon, words = estimate.basis.partition(": ")
    return _BASES.get(kind, kind) + colon + words


def in_json(index: Index, page: Page, columns: Sequence[Column], are_named: bool) -> list[Column]:
    """With `estimates`, for the fields that are shown or asked about."""
    wanted = {*page.asked, *(column.name for column in columns)}
    wanted |= {field.estimated_from for field in index.schema.derived if field.name in wanted}

    def estimates(hit: Hit) -> object:
        found = hit.company.estimates.items()
        shown = {
            name: {"value": e.value, "basis": basis_of(e)} for name, e in found if name in wanted
        }
        return shown or (None if are_named else {})

    return [*columns, Column("estimates", "estimates", read=estimates, is_optional=True)]


def in_a_sheet(
    columns: Sequence[Column], fields: Sequence[Field], is_japanese: bool
) -> list[Column]:
    """With a column for the estimates of each of `fields`, so that figures stay figures."""
    # No program counts on a derived field being stated, so its own cell is marked.
    sheet = [
        c._replace(read=partial(_marked, c)) if c.field and c.field.is_derived else c
        for c in columns
    ]
    for field in (field for field in fields if not field.is_derived):
        name, japanese = estimate_headings(field)
        heading = japanese if is_japanese else name
        sheet.append(Column(name, heading, read=partial(_estimate, field)))
    if fields:
        heading = DETAILS["estimate_basis"] if is_japanese else "estimate_basis"
        sheet.append(Column("estimate_basis", heading, read=partial(_basis, fields)))
    return sheet


def needs_legend(page: Page, columns: Sequence[Column]) -> bool:
    """Whether a table has a ≈ that no note explains. A streamed page is assumed to have one."""
    if page.estimated:
        return False
    if not isinstance(page.hits, tuple):
        return not page.applied.get("stated_only")
    names = {column.name for column in columns}
    return any(not names.isdisjoint(hit.company.estimates) for hit in page.hits)


def _marked(column: Column, hit: Hit) -> object:
    return (
        column.text(hit, Language()) if column.name in hit.company.estimates else column.value(hit)
    )


def _estimate(field: Field, hit: Hit) -> object:
    estimate = hit.company.estimates.get(field.name)
    return estimate and estimate.value


def _basis(fields: Sequence[Field], hit: Hit) -> object:
    found = (hit.company.estimates.get(field.name) for field in fields)
    return joined(dict.fromkeys(map(basis_of, filter(None, found))), "; ") or None
