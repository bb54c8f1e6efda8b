"""A field's value out of text, whether from a raw file or from front matter."""

import re
from collections.abc import Callable
from functools import lru_cache, partial

from jp_enterprise_query.corpus.company import Value
from jp_enterprise_query.corpus.schema import Field
from jp_enterprise_query.japanese.amounts import is_blank, read_count, read_yen
from jp_enterprise_query.japanese.dates import read_date
from jp_enterprise_query.japanese.folding import fold_text
from jp_enterprise_query.japanese.identifiers import read_corporate_number, read_postal_code
from jp_enterprise_query.japanese.municipalities import read_prefecture

Reader = Callable[[str], Value | None]

_YES = ("yes", "true", "1", "閉鎖")
_NO = ("no", "false", "0")


def reader_for(field: Field, yen_unit: int = 1) -> Reader:
    """A function that gives None for a blank, and raises ValueError for what it cannot read."""
    if field.name in ("name", "description"):
        return lambda text: text.strip() or None  # a company may be called N/A
    read: Reader
    if field.choices:
        read = partial(_read_choice, field.choices)
    elif field.name == "prefecture":
        read = _read_prefecture
    elif field.type == "yen":
        read = partial(read_yen, unit=yen_unit)
    else:
        read = _READERS[field.type]
    return lambda text: None if not (text := text.strip()) or is_blank(text) else read(text)


def _read_choice(choices: tuple[str, ...], text: str) -> str:
    if text not in choices and (text := fold_text(text)) not in choices:
        raise ValueError(f"not one of {', '.join(choices)}")
    return text


def _read_prefecture(text: str) -> str:
    if prefecture := read_prefecture(text):
        return prefecture
    raise ValueError("not a prefecture")


def _read_score(text: str) -> int | float:
    score = round(float(text), 2)
    if not 0 <= score <= 100:
        raise ValueError("not between 0 and 100")
    return int(score) if score.is_integer() else score


def _read_flag(text: str) -> bool | None:
    if (text := fold_text(text)) not in _YES + _NO:
        raise ValueError("neither yes nor no")
    return text in _YES or None


def _read_closure(text: str) -> str | None:
    if text.lower() in _YES + _NO:
        return "yes" if _read_flag(text) else None
    return read_date(text)


def _read_list(text: str) -> tuple[str, ...] | None:
    return tuple(filter(None, map(str.strip, re.split("[;；|\n]", text)))) or None


_READERS: dict[str, Reader] = {
    "number": read_corporate_number,
    "text": str,
    "category": str,
    "list": _read_list,
    "count": read_count,
    "date": lru_cache(maxsize=4096)(read_date),
    "score": _read_score,
    "postal_code": read_postal_code,
    "closure": _read_closure,
    "flag": _read_flag,
}
