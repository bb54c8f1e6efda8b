"""The companies that a lone term names by something other than their present name."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import cast

from pyroaring import BitMap

from jp_enterprise_query.index.layout import WHOLE_NAME
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.japanese.names import name_key, parse_name
from jp_enterprise_query.japanese.words import tokenize
from jp_enterprise_query.search.filters import Texts


def named_rows(index: Index, text: str) -> BitMap:
    """Those with this number, code or full name, or with an English or former one starting so."""
    if rows := index.identified(text):
        return rows
    if len(key := name_key(text)) < 2:
        return BitMap()
    form, _, core = parse_name(text)
    if form:  # however it is abbreviated: (株)青葉
        named = index.columns(index.with_name(key, whole=True), "name")
        if rows := BitMap(row for row, name in named if parse_name(name)[::2] == (form, core)):
            return rows
    rows = index.named([WHOLE_NAME + key], prefix=True)
    rows &= index.known("name_en") | index.known("former_names")
    return BitMap(
        row
        for row, company in zip(rows, index.companies_at(list(rows)), strict=True)
        for name in (company.text("name_en"), *cast(Texts, company["former_names"] or ()))
        if name_key(name).startswith(key) and key in map(name_key, _openings(name))
    )


def _openings(name: str) -> Iterator[str]:
    """Its first word, its first two, and so on."""
    if name.isascii():
        return accumulate(re.findall(r"\w+", name), "{} {}".format)
    return accumulate(tokenize(name).split())
