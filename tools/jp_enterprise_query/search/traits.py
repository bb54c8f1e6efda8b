"""What a company with no description can be compared by: trade, name, size, age and place."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from statistics import median
from typing import NamedTuple

from pyroaring import BitMap

from jp_enterprise_query.corpus.company import Company, Value
from jp_enterprise_query.corpus.fields.dates import FIRST_NUMBERED
from jp_enterprise_query.corpus.fields.places import city_key
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.japanese.classification import name_of
from jp_enterprise_query.japanese.names import name_key, parse_name
from jp_enterprise_query.japanese.words import read_entries, tokenize
from jp_enterprise_query.messages import Message, joined, labels

INDUSTRY, NAME, SIZE, AGE, PLACE, FORM = labels(
    "industry", "name", "size", "age", "place", "legal_form"
).values()

# Each field's kind of trait, and what sharing its value adds to a score.
_CATEGORIES = {
    "industry": (INDUSTRY, 0.6),
    "sub_industry": (INDUSTRY, 0.5),
    "services": (INDUSTRY, 0.6),
    "jsic": (INDUSTRY, 0.8),
    "sector": (INDUSTRY, 0.6),
    "city": (PLACE, 0.15),
    "prefecture": (PLACE, 0.15),
    "legal_form": (FORM, 0.1),
}
_NAME_WORD, _SIZE, _AGE = 0.8, 0.3, 0.2
_SIZE_RATIO, _YEARS = 3, 5
_MOST_VALUES = 20  # of one field, among many seeds
_COMMON, _FEW_COMPANIES = 0.1, 20  # a word in more names than either sets no one apart


class Trait(NamedTuple):
    kind: str
    label: str
    rows: BitMap
    weight: float


def traits_of(index: Index, seeds: Sequence[Company]) -> list[Trait]:
    """Weightiest first. Each weighs by the share of the seeds that have it."""
    found = [
        *_categories(index, seeds),
        *_name_words(index, seeds),
        *same_size(index, seeds, _SIZE, _SIZE_RATIO),
        *_same_age(index, seeds),
    ]
    return sorted((trait for trait in found if trait.rows), key=lambda trait: -trait.weight)


def _value(seed: Company, field: str) -> Value | None:
    estimate = seed.estimates.get(field)
    return estimate.value if estimate and not estimate.is_bound else seed[field]


def _mark(seeds: Iterable[Company], field: str) -> str:
    return "≈" * any(field in seed.estimates for seed in seeds)


def _categories(index: Index, seeds: Sequence[Company]) -> Iterator[Trait]:
    for field, (kind, weight) in _CATEGORIES.items():
        having: dict[str, list[Company]] = {}
        for seed in seeds:
            # An estimated industry is only the sector again.
            value = seed[field] if field == "industry" else _value(seed, field)
            if value and field == "city":
                value = city_key(seed.text("prefecture"), str(value))
            for each in value if isinstance(value, tuple) else filter(None, [value]):
                having.setdefault(str(each), []).append(seed)
        for key in sorted(having, key=lambda key: -len(having[key]))[:_MOST_VALUES]:
            label = name_of(key) if field == "jsic" else key.rpartition("\t")[2]
            share, mark = len(having[key]) / len(seeds), _mark(having[key], field)
            yield Trait(kind, mark + label, index.having(field, key), weight * share)


def _name_words(index: Index, seeds: Sequence[Company]) -> Iterator[Trait]:
    words = Counter(word for seed in seeds for word in _common_nouns(seed.name))
    for word, count in words.most_common(_MOST_VALUES):
        rows = index.postings.counts([tuple(tokenize(word).split())]).known & index.live
        rows &= index.with_name(name_key(word))  # and not only in a description
        if count < len(rows) <= max(_COMMON * len(index.live), _FEW_COMPANIES):
            rarity = math.log(len(index.live) / len(rows)) / math.log(len(index.live))
            yield Trait(NAME, word, rows, _NAME_WORD * rarity * count / len(seeds))


def _common_nouns(name: str) -> list[str]:
    """工務店 of 山田工務店. The first word of a name is mostly a person, a place or invented."""
    words: list[str] = []
    follows_one = False
    for entry in read_entries(parse_name(name).core)[1:]:
        is_common = bool(entry.lemma) and entry.is_noun and not (entry.is_name or entry.is_numeral)
        if follows_one and len(entry.text) == 1 and (is_common or entry.kind == "接尾辞"):
            words[-1] += entry.text
        elif follows_one := is_common:
            words.append(entry.text)
    # Neither the やま of なかやま, nor 同愛会.
    return [word for word in dict.fromkeys(words) if not re.fullmatch(".|[ぁ-ゖ]{2}|.*会", word)]


def same_size(index: Index, seeds: Sequence[Company], weight: float, ratio: int) -> Iterator[Trait]:
    for field in ("employees", "capital_yen"):
        if sizes := [size for seed in seeds if isinstance(size := _value(seed, field), int)]:
            low, high = int(median(sizes) / ratio), int(median(sizes) * ratio)
            show, noun = index.schema[field].show, index.schema[field].noun
            label = (
                noun + " " + joined([_mark(seeds, field) + show(low), show(high)], Message(" to "))
            )
            yield Trait(SIZE, label, index.bit_slices(field).between(low, high, index.live), weight)
            return


def _same_age(index: Index, seeds: Sequence[Company]) -> Iterator[Trait]:
    def founded(operator: str, date: object) -> BitMap:
        return index.schema["founded"].compare(index, operator, [str(date)]).test(index.live)[0]

    years = [int(str(date)[:4]) for seed in seeds if (date := _value(seed, "founded"))]
    older = [seed for seed in seeds if "founded" in seed.estimates and not _value(seed, "founded")]
    if len(older) > len(years):
        yield Trait(
            AGE,
            Message("≈{month} or earlier", month=FIRST_NUMBERED),
            founded("<=", FIRST_NUMBERED),
            _AGE,
        )
    elif years:
        first, last = round(median(years)) - _YEARS, round(median(years)) + _YEARS
        label = joined([f"{_mark(seeds, 'founded')}{first}", str(last)], Message(" to "))
        yield Trait(AGE, label, founded(">=", first) & founded("<=", last), _AGE)
