"""Small pieces that many messages need."""

from collections.abc import Sequence

# Controls, and the marks that reverse the direction of text.
_UNSAFE = dict.fromkeys(
    [*range(0x20), *range(0x7F, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A)], " "
)


def safe(text: str) -> str:
    """Anyone's text on one line, with nothing in it that a terminal would obey."""
    return text if text.isprintable() else text.translate(_UNSAFE)


def counted(count: int, noun: str) -> str:
    """1 company, 1,200 companies."""
    if count != 1:
        noun = f"{noun[:-1]}ies" if noun.endswith("y") and noun != "day" else f"{noun}s"
    return f"{count:,} {noun}"


def agreeing(count: int, singular: str, plural: str) -> str:
    return singular if count == 1 else plural


def some_of(names: Sequence[str], most: int = 10) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
