"""The units that figures are written in: 千円 in a header, or 12件 and △3.5% in a cell."""

import re

from jp_enterprise_query.japanese.amounts import read_count, read_unit, read_yen
from jp_enterprise_query.japanese.folding import fold_text
from jp_enterprise_query.messages import Message

UNSTATED = 0  # the unit of a bare figure, which is taken for yen
# A unit's name in folded text.
UNIT = (
    r"(?:(?:[十百千]|100|10)?[万億]円?|千?円|千(?!\w)"
    r"|(?<![a-z])(?:thousand|[mb]illion|(?:hyaku)?man|oku|jpy|yen)s?(?:yen)?(?![a-z]))"
)
UNIT_NAMES = {
    10**digits: f"{name}円"
    for digits, name in enumerate(["千", "万", "十万", "百万", "千万", "億", "十億"], 3)
}

_MAX_SHRINK_FACTOR = 500


_SIGN = re.compile(r"[-△▲+]? ?")
# With a leading zero or over 15 digits it is a code, which a spreadsheet would spoil.
_PLAIN = re.compile(
    r"((?:[1-9][0-9]{0,2}(?:,[0-9]{3}){1,4}|[1-9][0-9]{0,14}|0)(?:\.[0-9]{1,17})?)"
    r" ?(?:[%人名件個台社回点本枚歳倍位]|店舗?|拠点)?"
)


def unit_in(header: str) -> int | None:
    """The yen that a header's unit counts: 10,000 for 資本金(万円)."""
    found = re.search(rf"{UNIT}.*", fold_text(header), re.DOTALL)
    return read_unit(found[0]) if found else None


def written_unit(text: str, column_unit: int) -> int:
    """The yen that the last digit of a readable amount counts: 1,000,000 for 635百万円."""
    if text.isdigit():
        return column_unit
    text = fold_text(text)
    found = re.search(
        r"(?:\.([0-9]+))? ?(?:(?<=[0-9 ])(百万|千(?!万))|(万|億|兆)) ?(?:円|\(|$)", text
    )
    if not found:
        is_in_yen = re.search(r"[¥\\]|(?<![千万])円|yen|jpy", text)
        return 1 if is_in_yen else read_unit(text) or column_unit
    decimals, unit = len(found[1] or ""), read_unit(found[2] or found[3]) or 1
    # Whoever writes 1億円 means just that, and not anything up to 2億.
    return max(1, min(unit // 10**decimals, 10**6 if decimals or found[2] else 10**4))


def is_rounding_of(rounded: int, exact: int, unit: int) -> bool:
    """Whether `rounded` is `exact` in this unit, cut or rounded half up."""
    return unit > 1 and rounded in (exact // unit * unit, (exact + unit // 2) // unit * unit)


def are_too_small_for_yen(figures: list[int], usually_above: int) -> bool:
    """Whether a column of bare figures must count something larger. One 1円 company does not."""
    figures = sorted(filter(None, figures))
    return bool(figures) and figures[len(figures) // 2] < usually_above


def is_too_small_beside(figure: int, known: int, usually_above: int) -> bool:
    """Whether a bare figure is more likely the known amount in a larger unit than a new amount."""
    return figure < usually_above <= known or figure * _MAX_SHRINK_FACTOR < known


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
