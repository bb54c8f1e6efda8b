"""The request to match a list."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from types import MappingProxyType

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.messages import Message
from jp_enterprise_query.search.matching.headings import more_address
from jp_enterprise_query.search.matching.reading import read_sheet
from jp_enterprise_query.search.matching.rematch import settle, with_choices
from jp_enterprise_query.search.matching.report import SHOWN_CANDIDATES, MatchedList, report
from jp_enterprise_query.service.answer import Answer, AnswerBuilder, Output, Paging
from jp_enterprise_query.service.context import Context
from jp_enterprise_query.service.service import request


@request("match")
def match(
    context: Context,
    file: Path,
    columns: Mapping[str, str] = MappingProxyType({}),  # the header of each field named
    encoding: str | None = None,
    limit: int | None = None,  # None for every row
    offset: int = 0,
    output: Output = Output(),
    choices: Mapping[str, str] = MappingProxyType({}),  # as `with_choices` takes them
) -> Answer:
    if output.layout or output.sheets_by:
        raise BadRequest("For <layout> or <sheets_by>, give the result to company-search <ids>.")
    builder = AnswerBuilder(context, Paging(limit=limit, offset=offset, all=limit is None), output)
    asked = [column for column in builder.named or () if column.name != "description"]
    if asked != (builder.named or []) and "all" not in (output.fields or ()):
        raise BadRequest("For descriptions, give the result to company-search <ids>.")
    view, searcher = builder.view(), context.searcher
    sheet, notes = read_sheet(file, columns, encoding, to_give_back=builder.format == "xlsx")
    matches = searcher.match(sheet.entries, most_candidates=SHOWN_CANDIDATES)
    index = searcher.index.with_estimates
    matches = list(with_choices(index, sheet, settle(index, sheet, matches), choices))
    is_private = context.caller.is_a_model and not output.out
    shown = [n for n in range(len(sheet.headings)) if not is_private or sheet.tells_company(n)]
    matched = MatchedList(file, sheet, matches, shown)
    page = report(matched, view)
    notes += (*searcher.freshness.notes(), *page.notes)
    if len(shown) < len(sheet.headings) - len(sheet.added):
        notes.append(Message("The list's other columns are private. <out> keeps them."))
    answer = builder.answer_as("rows", replace(page, notes=tuple(notes)), asked)
    context.outcome = f"{page.total} rows"
    return answer._replace(noun="rows", matched=matched)


def named_columns(
    name: str | None,
    address: Sequence[str] | None,
    postal_code: str | None,
    website: str | None,
    phone: str | None,
    number: str | None,
) -> dict[str, str]:
    """For the `columns` of `match`, from the headers that were given."""
    parts = enumerate(address or (), 1)
    named = {
        "name": name,
        **{more_address(n) if n > 1 else "address": header for n, header in parts},
        "postal_code": postal_code,
        "website": website,
        "phone": phone,
        "corporate_number": number,
    }
    return {field: header for field, header in named.items() if header}
