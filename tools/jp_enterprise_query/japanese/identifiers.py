"""Corporate numbers and other codes, as they come out of forms and spreadsheets."""

import re
import unicodedata

from jp_enterprise_query.wording import Message

_LONGEST = 64
_SEPARATORS = r"[\s\-‐‑‒–—―−ー\u200b\ufeff]"


def read_corporate_number(text: str) -> str:
    """The 13 digits of a corporate number, or of the invoice number that is T and the same."""
    if not _is_digits(text, 13):
        text = re.sub(_SEPARATORS, "", _cell_text(text)).lstrip("Tt")
        if re.fullmatch("[0-9](,[0-9]{3}){4}", text):  # Excel's comma style
            text = text.replace(",", "")
        # Never expanded: one rounded number in nine passes the check digit by chance.
        if re.fullmatch(r"[0-9](\.[0-9]+)?[Ee]\+?12", text):
            raise ValueError(Message("rounded by Excel; export the column as text"))
        if not _is_digits(text, 13):
            raise ValueError(Message("not 13 digits"))
    if int(text[0]) != check_digit(text[1:]):
        raise ValueError(Message("wrong check digit"))
    return text


def number_in(text: str) -> str | None:
    """`read_corporate_number`, for a cell that may well hold something else."""
    try:
        return read_corporate_number(text)
    except ValueError:
        return None


def check_digit(base12: str) -> int:
    """The digit that goes before these twelve, by the National Tax Agency's formula."""
    # Summing bytes is quicker than converting each digit. Their offset, 18 × 48, is 0 modulo 9.
    digits = base12.encode("ascii")
    return 9 - (2 * sum(digits[::2]) + sum(digits[1::2])) % 9


def read_postal_code(text: str) -> str:
    """The 7 digits of a postal code."""
    if _is_digits(text, 7):
        return text
    text = _cell_text(text).lstrip("〒 ")
    # As a number, Sapporo's 060-0001 is 600001 and its 001-0010 is 10010.
    if re.fullmatch("[1-9][0-9]{4,5}", text):
        return text.zfill(7)
    if found := re.fullmatch(f"([0-9]{{3}}){_SEPARATORS}*([0-9]{{4}})", text):
        return found[1] + found[2]
    raise ValueError(Message("not 7 digits"))


def read_phone(text: str) -> str:
    """A phone number as it was written, with the 0 that Excel drops from one without hyphens."""
    if re.fullmatch("[1-9][0-9]{8,9}", cell := _cell_text(text)):
        return f"0{cell}"
    if len(phone_digits(text)) < 5:
        raise ValueError(Message("not a phone number"))
    return text


def phone_digits(text: str) -> str:
    """As it is dialled within Japan, without any extension."""
    text = re.sub(r"^\D*\+ ?81\D*0?", "0", unicodedata.normalize("NFKC", text))
    return re.sub("(?is)(?:内線|ext).*|[^0-9]", "", text)


def read_securities_code(text: str) -> str:
    """The four characters of a listed company, such as 7203 or 130A, and any fifth."""
    code = _cell_text(text).upper().removesuffix(".T")
    if not re.fullmatch("[1-9][0-9A-Z][0-9][0-9A-Z][0-9]?", code):
        raise ValueError(Message("not a code such as 7203 or 130A"))
    return code


def _is_digits(text: str, length: int) -> bool:
    return len(text) == length and text.isascii() and text.isdigit()


def _cell_text(text: str) -> str:
    """Undo the ways of keeping digits as text in Excel ('123, ="123") and of failing to (123.0)."""
    if len(text) > _LONGEST:
        raise ValueError(Message("too long"))
    text = unicodedata.normalize("NFKC", text).strip().removeprefix("=").strip("'’\"")
    return re.sub(r"\.0+$", "", text)
