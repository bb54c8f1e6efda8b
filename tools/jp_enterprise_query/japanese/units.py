"""The units that amounts of yen are written in, and what a unit says of an amount's precision."""

import re

from jp_enterprise_query.japanese.amounts import read_unit
from jp_enterprise_query.japanese.folding import fold_text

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
