"""A number in a column of unknown meaning: 1,200, △3.5%, 12件 or 1億2,000万円."""

import re

from jp_enterprise_query.japanese.amounts import read_count, read_yen
from jp_enterprise_query.japanese.folding import fold_text
from jp_enterprise_query.wording import Message

_SIGN = re.compile(r"[-△▲+]? ?")
# With a leading zero or over 15 digits it is a code, which a spreadsheet would spoil.
_PLAIN = re.compile(
    r"((?:[1-9][0-9]{0,2}(?:,[0-9]{3}){1,4}|[1-9][0-9]{0,14}|0)(?:\.[0-9]{1,17})?)"
    r" ?(?:[%人名件個台社回点本枚歳倍位]|店舗?|拠点)?"
)


def is_bare_figure(text: str) -> bool:
    """Whether it is a number with no unit: 1,200 or △35, but not 12% or 0012."""
    return text[-1:].isdecimal() and bool(_PLAIN.fullmatch(_SIGN.sub("", fold_text(text), count=1)))


def read_figure(text: str, yen_unit: int = 1) -> float:
    """An amount with a unit of its own is counted in `yen_unit`. Raises ValueError."""
    text = fold_text(text).strip()
    body = _SIGN.sub("", text, count=1)
    if found := _PLAIN.fullmatch(body):
        size = float(found[1].replace(",", ""))
    elif body.endswith(("人", "名")):
        size = read_count(body)
    elif re.search(r"[円¥\\万億兆]", body):
        size = read_yen(body) / yen_unit
    else:
        raise ValueError(Message("not a number"))
    return -size if text[0] in "-△▲" else float(size)
