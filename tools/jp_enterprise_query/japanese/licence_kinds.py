"""What kind of business a licence is for, by the words of data/licence_kinds.tsv."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import NamedTuple

from jp_enterprise_query.japanese.classification import Span
from jp_enterprise_query.locations import bundled_table

_LONGEST = 40


class Kind(NamedTuple):
    name: str
    span: Span
    has_premises: bool  # unlike a vending machine, which stands in someone else's


@lru_cache(maxsize=4096)
def read_kinds(cell: str) -> tuple[str, ...]:
    """`① 飲食店営業（仮設）` is 飲食店営業."""
    text = re.sub(r"^\W*(?:[①-⑳㉑-㉟㊱-㊿]|\d+\W)", "", cell[:500])
    text = re.sub(r"\((?:[^()]|\([^()]*\))*\)", "", unicodedata.normalize("NFKC", text))
    parts = re.split(r"[;|/\n]|(?<=[業所式事])[、,]", text)
    return tuple(kind[:_LONGEST] for part in parts if (kind := "".join(part.split()).strip("-")))


@lru_cache(maxsize=4096)
def kind_in(text: str) -> Kind | None:
    text = text.lower()
    return next((kind for words, kind in _table() if any(word in text for word in words)), None)


@cache
def _table() -> list[tuple[list[str], Kind]]:
    return [
        (words.split(), Kind(name, Span(tuple(codes.strip("-").split())), codes != "-"))
        for codes, name, words in bundled_table("licence_kinds.tsv")
    ]
