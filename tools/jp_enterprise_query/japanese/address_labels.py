"""What people write before an address: the country, a postal code, or a label such as 本社：."""

import re

GAP = " \u3000\t\r\n,、，〒"

_POSTAL_CODE = r"(\d{3})\s?(?:[^\w\s]|[ーｰ])?\s?(\d{4})(?!\d)"
_OPEN, _CLOSE = r"[(（\[［【〈<＜《「]", r"[)）\]］】〉>＞》」]"
_SITE = "(?:本[社店部]|支[社店]|[営事]業所|事務所|工場|オフィス|住所|所在地)"
_WORDS = r"[^\W\d]{1,12}(?<![都道府県市区])"
_PREAMBLE = re.compile(
    "|".join(
        [
            r"日本[国、\s]",
            rf"{_OPEN}?(?:郵便番号[:：]?\s*)?〒?\s*{_POSTAL_CODE}{_CLOSE}?",
            rf"{_OPEN}{_WORDS}{_CLOSE}|{_WORDS}\s*[:：]",  # (登記上), 東京本社：
            rf"[^\W\d市区郡]{{0,6}}{_SITE}[\s/／]",  # 東京本社 may lie anywhere
            f"{_SITE}(?![町村])",  # but 本部町 is in Okinawa
            "[■●◆・:：]",
        ]
    )
)


def without_preamble(written: str) -> tuple[str, str | None]:
    """The address itself, and the postal code that came before it."""
    text, postal_code = written.strip(GAP), None
    while found := _PREAMBLE.match(text):
        text, postal_code = text[found.end() :].lstrip(GAP), _digits(found) or postal_code
    return text, postal_code


def without_postal_code(text: str) -> tuple[str, str | None]:
    """The text with spaces in place of a postal code anywhere in it, and that code."""
    if found := re.search(rf"(?<![\d-]){_POSTAL_CODE}", text):
        return text.replace(found[0], " " * len(found[0])), _digits(found)
    return text, None


def _digits(found: re.Match[str]) -> str | None:
    return f"{int(found[1] + found[2]):07}" if found[1] else None
