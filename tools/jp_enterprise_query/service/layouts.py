"""Lists that are fit to hand over: one to call from, and one to print labels from."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from jp_enterprise_query.corpus.output_columns import DETAILS
from jp_enterprise_query.corpus.schema import Schema
from jp_enterprise_query.japanese.streets import around_building
from jp_enterprise_query.search.page import Hit, Page
from jp_enterprise_query.service.columns import Column, column_of, for_people


def laid_out(
    layout: str, page: Page, schema: Schema, more: Sequence[Column], noun: str
) -> tuple[Page, list[Column]]:
    """`more` are the columns that the caller adds."""
    ours = _calls(schema, noun) if layout == "calls" else _labels(schema)
    names = {column.name for column in ours}
    place = next((n for n, column in enumerate(ours) if column.read is _blank), len(ours))
    ours[place:place] = (for_people(column) for column in more if column.name not in names)
    if layout == "labels" and noun == "changes":  # one label, however often it changed
        hits = tuple({hit.company.corporate_number: hit for hit in page.hits}.values())
        page = replace(page, hits=hits, size=len(hits), total=page.total - page.size + len(hits))
    return page, ours


def _calls(schema: Schema, noun: str) -> list[Column]:
    def field(name: str) -> Column:
        return for_people(column_of(schema[name]))._replace(is_always_shown=True)

    news = [Column(name, DETAILS[name]) for name in ("date", "change") if noun == "changes"]
    return [
        field("name"),
        field("phone"),
        Column("phone_of", "電話先の店舗・施設", read=_whose_phone),
        Column("address", "住所", read=lambda hit: hit.company.full_address or None),
        field("industry"),
        field("employees"),
        *news,
        Column("call_date", "架電日", read=_blank, is_always_shown=True),
        Column("call_result", "結果", read=_blank, is_always_shown=True),
        field("corporate_number"),  # by which the sheet is read when it comes back
    ]


def _labels(schema: Schema) -> list[Column]:
    def postal_code(hit: Hit) -> str | None:
        code = hit.company.text("postal_code")
        return schema["postal_code"].show(code) if code else None

    def line(position: int, hit: Hit) -> str | None:
        return around_building(hit.company.full_address)[position] or None

    columns = [
        Column("postal_code", "郵便番号", read=postal_code),
        Column("address_1", "住所1", read=partial(line, 0)),
        Column("address_2", "住所2", read=partial(line, 1)),
        Column("name", "宛名", read=lambda hit: f"{hit.company.name} 御中"),
    ]
    return [column._replace(is_always_shown=True) for column in columns]


def _whose_phone(hit: Hit) -> str | None:
    estimate = hit.company.estimates.get("phone")
    return estimate and estimate.basis.partition(": ")[2]


def _blank(_: Hit) -> None:
    return None
