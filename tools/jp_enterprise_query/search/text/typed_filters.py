"""The place, size and industry in a query: 大阪の従業員100人以上の製造業."""

import operator
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from jp_enterprise_query.corpus.fields.categories import NoSuchValue
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.japanese.phrases import (
    COMPANY_WORDS,
    DOING_WORDS,
    OR_WORDS,
    last_noun,
    without_request,
)
from jp_enterprise_query.japanese.words import read_entries
from jp_enterprise_query.locations import bundled
from jp_enterprise_query.messages import Label
from jp_enterprise_query.search.clause import as_tuple
from jp_enterprise_query.search.filters import FILTERS, Filters, count, flag_of, yen
from jp_enterprise_query.search.text import grammar

if TYPE_CHECKING:
    from jp_enterprise_query.japanese.classification import Span
    from jp_enterprise_query.japanese.places import Place

_FIGURE = "[0-9一二三四五六七八九十百千][0-9,.〇一二三四五六七八九十百千万億]{0,20}"
_HEADCOUNT = f"(?:{_FIGURE}[-〜~])?{_FIGURE}[人名]"
_SIZE = (
    rf"(?:(?:従業員|正?社員)数?|(?P<capital>資本金)"
    rf"|(?:^|(?<=[の上])|(?<=上、))(?={_HEADCOUNT}))[がは]? ?"
    rf"(?P<figure>{_FIGURE})(?P<unit>[人名円]?)"
    rf"(?:(?P<bound>以上|以下|以内|まで|未満|超え?)|(?:[-〜~]|から)(?P<high>{_FIGURE})[人名円](?:まで|以下)?)"
    "(?:いる|規模)?[ので、]?"
)
_BEYOND = {"未満": -1, "超": 1, "超え": 1}
_AFTER_A_PLACE = "にある|に本社[がの]ある|に本社を置く|の|で"
_LONGEST_PLACE = 40
_LATE_PLACE = (
    rf"(?P<business>.+[るたな])(?P<place>\w{{2,12}})の(?P<rest>(?:{COMPANY_WORDS}).{{0,15}})"
)
_AREA = "(?:[都道府県市区町村郡圏内]|地方|丁目)$"
_WITH_A_PHONE = "電話番号(?:[のが](?:ある|分かる|わかる)|あり|有り|付き)[ので、]?"
_LISTED = rf"(?<![非未])上場(?:している|の)?(?=(?:{COMPANY_WORDS}))"
# Such a place or size is the customer's: 従業員100人以上の企業向けの研修.
_OF_A_CUSTOMER = rf"\w{{0,2}}(?:{COMPANY_WORDS})(?:向け|を対象|に対|への)"


class Narrowed(NamedTuple):
    text: str  # what is left to look for
    filters: dict[str, Any]  # arguments of `Filters`
    industry: str = ""  # the last word of `text`, if it is to match by industry too
    is_listed: bool = False  # it asks for 上場企業 in some business

    @property
    def flags(self) -> list[str]:
        names = [*self.filters, *["industry"] * bool(self.industry)]
        return [Label(FILTERS[name].flag or name) for name in names]

    def apart(self) -> tuple[str, dict[str, list[str]]]:
        """Nearly the same search as words and flags, any of which can be dropped."""
        flags = {"industry": [self.industry]} if self.industry else {}
        for name, value in self.filters.items():
            unit = "円" * name.endswith("_yen")
            flags[FILTERS[name].flag or name] = [each + unit for each in as_tuple(value)]
        return (self.text.removesuffix(self.industry) + " 上場企業" * self.is_listed).strip(), flags


def read_filters(index: Index, query: str, *, is_prose: bool = False) -> Narrowed:
    """`is_prose` text may be about anything, so its place must be one that has companies."""
    grammar.check_length(query)
    if not grammar.is_plain(query):
        return Narrowed(query, {})
    text, filters = unicodedata.normalize("NFKC", query).strip(), dict[str, Any]()
    if "電話番号" in text and (rest := re.sub(_WITH_A_PHONE, "", text).strip()) != text:
        text, filters["where"] = rest, ("phone=*",)
    for size in list(re.finditer(_SIZE, text))[::-1] if re.search("[人名]|資本金", text) else ():
        if not re.match(_OF_A_CUSTOMER, text[size.end() :]) and (bounds := _bounds(size)):
            text, filters = text[: size.start()] + text[size.end() :], filters | bounds
    if (late := re.fullmatch(_LATE_PLACE, text)) and _places(late["place"], is_prose):
        text = f"{late['place']}の{late['business']}{late['rest']}"
    for cut in re.finditer(_AFTER_A_PLACE, text[:_LONGEST_PLACE]):
        names, rest = re.split(f"[、・やと]|{OR_WORDS}", text[: cut.start()]), text[cut.end() :]
        places = [_places(name, is_prose) for name in names] if rest and all(names) else [()]
        if all(places) and not re.match(_OF_A_CUSTOMER, rest):
            if not is_prose or index.having("prefecture", places[0][0].prefecture):
                text, filters = rest.lstrip("、 "), {"location": tuple(names), **filters}
            break
    listed = re.search(_LISTED, text) if "上場" in text else None
    if is_listed := bool(listed and not without_request(text[listed.end() :])):
        text = re.sub(_LISTED, "", text)
    if not (filters or is_listed):
        return Narrowed(query, {})
    head, noun = last_noun(without_request(text) or ("メーカー" if "メーカー" in text else ""))
    is_an_act = without_request(head) and noun in DOING_WORDS  # as in 金型を製造
    industry = noun if filters and not is_an_act and is_an_industry(index, noun) else ""
    if is_listed and (industry or not (head or noun)):
        filters["where"], is_listed = (*filters.get("where", ()), "listed=yes"), False
    text = f"{head} {noun}".strip() if industry else text if head or noun else ""
    return Narrowed(text, filters, industry, is_listed)


def may_be_an_industry(word: str) -> bool:
    """A glance at the tables, which take 20 ms to read."""
    tables = (bundled(f"data/{name}.tsv").read_bytes() for name in ("industry_groups", "jsic"))
    names = b"".join(tables).lower().replace(b"\n", b"\t").replace(b",", b"\t")
    return any(f"\t{word}{end}".encode() in names for end in "\t（")


def is_an_industry(index: Index, word: str) -> bool:
    """Whether it names one, and the filter would take it."""
    with suppress(NoSuchValue):
        return bool(industry_named(word) and index.schema["industry"].compare(index, "=", [word]))
    return False


def industry_named(word: str) -> "Span | None":
    """A group, a class, or a trade such as 印刷 that is in the names of classes."""
    from jp_enterprise_query.japanese.industries import read_request, suggested_by

    request = read_request(word) if word else None
    is_one = request and request.is_word and request.span.codes
    return request.span if request and is_one and (request.is_class or suggested_by(word)) else None


def _bounds(size: re.Match[str]) -> dict[str, int]:
    name, read = ("capital_yen", yen) if size["capital"] else ("employees", count)
    if size["capital"] and not (size["unit"] or size["figure"][-1] in "万億"):
        return {}  # the 1 of 1〜5億円
    with suppress(ValueError):
        figure, bound = read(size["figure"] + size["unit"]), size["bound"]
        if not bound:
            return {f"min_{name}": figure, f"max_{name}": read(size["high"])}
        end = "min" if bound[0] == "超" or bound == "以上" else "max"
        return {f"{end}_{name}": max(0, figure + _BEYOND.get(bound, 0))}
    return {}


def _places(name: str, is_prose: bool) -> "tuple[Place, ...]":
    """Many a word is a town too (森, トヨタ), so a bare one must be a name, as it is written."""
    entries, is_marked = read_entries(name), re.search(_AREA, name)
    is_a_name = any(e.is_name for e in entries) or re.fullmatch("[ぁ-ゖ]{4,}", name)  # さいたま
    if not (is_marked or (is_a_name and len(name) > 1 and name != "中国")):
        return ()
    from jp_enterprise_query.japanese.places import former_place_message, places_named

    try:
        places = places_named(name)
        if not places and is_marked and (is_gone := former_place_message(name)):
            raise BadRequest(is_gone)
    except BadRequest:  # it is ambiguous, or gone
        if is_marked and not is_prose:
            raise
        places = ()
    if not places:
        return ()
    place, is_an_area = (
        places[0],
        all(e.is_place or e.is_numeral or re.match(_AREA, e.text) for e in entries),
    )
    if place.street:
        return places if is_an_area else ()
    is_as_written = name[:2] in place.label and (is_an_area or place.label.endswith("市"))
    return places if is_marked or len(places) > 1 or is_as_written else ()


def with_filters(filters: Filters, read: Narrowed, query: str) -> Filters:
    """Both those that were given and those of the query."""
    for name, given in _disagreeing(filters, read):
        raise BadRequest(
            "The query {query!r} disagrees with {flag} {value}. Drop one of them.",
            query=query[:80],
            flag=flag_of(name),
            value=", ".join(given) if isinstance(given, tuple) else given,
        )
    more = dict(read.filters)
    where = [*filters.where, *more.pop("where", ())]
    if filters.location and "location" in more:
        where.append("location=" + "|".join(more.pop("location")))
    return replace(filters, **more, where=tuple(where))


def _disagreeing(filters: Filters, read: Narrowed) -> Iterator[tuple[str, Any]]:
    for name, ours in read.filters.items():
        if name[:4] in ("min_", "max_"):
            low, high = (f"{end}_{name[4:]}" for end in ("min", "max"))
            for flag, agrees in ((low, operator.le), (high, operator.ge)):
                given = getattr(filters, flag)
                if given is not None and not (
                    given == ours if flag == name else agrees(given, ours)
                ):
                    yield flag, given
    if "location" in read.filters and (filters.location or filters.not_location):
        from jp_enterprise_query.japanese.places import resolve_location

        places, inside, outside = (
            [place for name in names for place in resolve_location(name)]
            for names in (read.filters["location"], filters.location, filters.not_location)
        )
        if inside and not any(a.holds(b) or b.holds(a) for a in places for b in inside):
            yield "location", filters.location
        if all(any(other.holds(place) for other in outside) for place in places):
            yield "not_location", filters.not_location
    if span := read.industry and industry_named(read.industry):
        given = [industry_named(name) for name in filters.industry]
        if given and all(its and its.holds(span) is False for its in given):
            yield "industry", filters.industry
        if any(its and its.holds(span) for its in map(industry_named, filters.not_industry)):
            yield "not_industry", filters.not_industry
