"""Whether a typed street is a registered one, however its numbers are written.

Alone, 琴似2-5-3-8 does not say where the town ends. Beside 琴似二条五丁目3番8号 it need not.
"""

import re
from functools import lru_cache

from jp_enterprise_query.japanese.folding import fold_text
from jp_enterprise_query.japanese.municipalities import place_key
from jp_enterprise_query.japanese.numerals import DIGITS, UNITS, in_digits
from jp_enterprise_query.japanese.streets import street_key

_NUMBER = re.compile(f"([0-9]+|[{DIGITS}{''.join(UNITS)}]+)")
_COUNTER = re.compile(r"^(?:条通?|丁目?|地割|番[町丁地]?|線|号)?[-ーのノ]?")
_FILLER = re.compile("[大小]?字|第$")
# Kyoto leads to a town from a crossing, which has many spellings: 烏丸通六角下る, 烏丸六角下ル.
_CROSSING = re.compile(r"^\D*(?:[上下][がガ]?[るル]|[東西]入[るル]?)(?=\D)")
_WHOLE_BLOCK = 3  # numbers; another after them is a room


def spells_street(typed: str, registered: str, *, in_kyoto: bool) -> bool:
    if in_kyoto:
        typed, registered = _CROSSING.sub("", typed), _CROSSING.sub("", registered)
    key = street_key(registered)
    if not key[-1:].isdecimal():
        return False
    theirs, ours = _words(key)[:-1], _words(typed)
    goes_on = ours[len(theirs) : -1][:1] == ("",) and len(theirs) < 2 * _WHOLE_BLOCK
    return any(theirs[::2]) and ours[: len(theirs)] == theirs and not goes_on


@lru_cache(maxsize=1024)
def _words(street: str) -> tuple[str, ...]:
    """Texts and numbers in turn. What only counts a number, such as 条 or a dash, is blank."""
    words = _NUMBER.split(fold_text(street))
    words[1::2] = [n.lstrip("0") if n.isascii() else in_digits(n) for n in words[1::2]]
    words[2::2] = [_COUNTER.sub("", text) for text in words[2::2]]
    words[::2] = [" " if t.isspace() else place_key(_FILLER.sub("", t)) for t in words[::2]]
    return tuple(words)
