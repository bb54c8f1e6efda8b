"""Corporate numbers, codes, phones and websites, as they come out of forms and spreadsheets."""

import re
import unicodedata
from functools import lru_cache

from jp_enterprise_query.messages import Message

_LONGEST = 64
_SEPARATORS = r"[\s\-‐‑‒–—―−ー\u200b\ufeff]"

_LONGEST_PHONES = 200
_PLAIN_PHONE = re.compile("0[1-9][0-9]{8,9}")
_PLACEHOLDER_PHONE = re.compile(r"([0-9])\1{7}$|12345678|^0987654321")
_BESIDE_A_PHONE = r"(?<![0-9-])[0-9]{1,2}:[0-9]{2}(?![0-9-])|内線 ?[0-9]+"  # hours, an extension

_EXCHANGE = "[東名福札大]証|(?:東京|名古屋|福岡|札幌|大阪)証券取引所|TSE|TOKYO ?PRO"
_SECTION = (
    "第?[一二12]部|プライム|スタンダード|グロース|メイン|ネクスト|マザーズ|ジャスダック"
    "|セントレックス|アンビシャス|ヘラクレス|JASDAQ|Q-?Board|PRO ?Market|Prime|Standard|Growth"
    "|プレミア|(?<=証)PRO|(?<=[東名証])[PSGMN12]"
)
_MARKET = (
    rf"(?i)(?=.*(?:{_EXCHANGE}|{_SECTION}))"
    rf"(?>{_EXCHANGE}|{_SECTION}|[東名]|市場|上場|企業|本則|[内外]国株式?|Market|[ ()・、,/:])+"
)


_ADDRESS = (
    r"(?:https?://)?(?:[^\s/@]+@)?(?:www\d?\.)?((?:[\w-]+\.)+[^\W\d_][\w-]+)(?::\d+)?(/[^\s#]*)?"
)
# Mail providers, access providers, social networks and malls: a host that anyone can be on.
_SHARED_HOST = (
    r"(?:^|\.)(?:(?:gmail|googlemail|google|yahoo|ymail|hotmail|outlook|live|msn|icloud|me|aol"
    r"|nifty|facebook|instagram|twitter|x|youtube|linkedin|note|wantedly|tabelog|rakuten|amazon)"
    r"\.(?:com|jp|co\.jp)|(?:plala|asahi-net)\.or\.jp|ameblo\.jp|peraichi\.com"
    r"|(?:ocn|biglobe|so-net|dion|odn|ybb|docomo|ezweb|softbank|rakuten|eonet|dti)\.ne\.jp)$"
)
# Job boards and directories, whose page about a company is not its site.
_DIRECTORY = (
    r"(?:^|\.)(?:rikunabi|mynavi|indeed|doda|en-japan|en-gage|bossjob|job-medley|jobcan|townwork"
    r"|baitoru|green-japan|bizreach|hellowork\.mhlw|kaigokensaku\.mhlw|wam\.go|wantedly|herp)\."
)
# Parts of a path that any company's own site may have.
_USUAL_PAGE = (
    r"(?:index|top|home|ja|jp|en|about(?:[-_]?us)?|company|corp(?:orate)?|profile|outline|overview"
    r"|gaiyou?|access|contact|recruit|ir|news|business|services?|products?)(?:\.\w+)?|"
)
_LONGEST_URL = 300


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


def check_phone(text: str) -> None:
    """Refuse what only stands where a phone number should."""
    if re.fullmatch(r"[0-9](\.[0-9]+)?[Ee]\+?[0-9]+", text):
        raise ValueError(Message("rounded by Excel; export the column as text"))
    if re.fullmatch(r"(?:0[0-9]{1,2})?0{8,}|0{5,}|0?9{8,}", phone_digits(text)):
        raise ValueError(Message("not a phone number"))


@lru_cache(maxsize=4096)
def phone_numbers(text: str) -> tuple[str, ...]:
    """Each whole number in a cell, as it is dialled within Japan, without any extension."""
    text = unicodedata.normalize("NFKC", text[:_LONGEST_PHONES]).removesuffix(".0")
    if _PLAIN_PHONE.fullmatch(digits := text.replace("-", "")):
        return (digits,)  # nearly all are, and the library takes 80 µs for each
    from phonenumbers import Leniency, PhoneNumberMatcher

    found = PhoneNumberMatcher(re.sub(_BESIDE_A_PHONE, ";", text), "JP", Leniency.POSSIBLE)
    numbers = ((match.number.country_code, str(match.number.national_number)) for match in found)
    # Without its area code, a number recurs in every city.
    return tuple(f"{0 if code == 81 else code}{own}" for code, own in numbers if len(own) > 8)


def hyphenated(phone: str) -> str:
    """0857228111 is 0857-22-8111. A cell that says more than one number stays as it is."""
    if re.fullmatch(r"0\d{1,4}-\d{1,4}-\d{3,4}", text := unicodedata.normalize("NFKC", phone)):
        return text
    if not (re.fullmatch(f"(?:[0-9()+]|{_SEPARATORS})+", text) and len(phone_numbers(text)) == 1):
        return phone
    import phonenumbers

    number = phonenumbers.parse(phone_numbers(text)[0], "JP")
    written = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.NATIONAL)
    return written if written.replace("-", "") == phone_numbers(text)[0] else phone


def telling_phones(text: str) -> set[str]:
    """The numbers of a cell that can tell a company, unlike a form's 03-1234-5678."""
    return {number for number in phone_numbers(text) if not _PLACEHOLDER_PHONE.search(number)}


def phone_digits(text: str) -> str:
    """The first whole number of a cell, or else whatever digits it has."""
    return next(iter(phone_numbers(text)), "") or re.sub(
        "[^0-9]", "", unicodedata.normalize("NFKC", text)
    )


def names_a_market(text: str) -> bool:
    """東証一部, プライム(内国株式) and 名証メイン, but not 上場予定 or 東証一部の子会社."""
    return bool(re.fullmatch(_MARKET, unicodedata.normalize("NFKC", text[:_LONGEST])))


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


def own_website(written: str) -> str | None:
    """A website from a form that also gets mail addresses, job boards and typos: `http:www.`."""
    text = unicodedata.normalize("NFKC", written[:_LONGEST_URL]).strip()
    text = re.sub(r"(?i)^(https?)[:;/.]+", lambda scheme: f"{scheme[1].lower()}://", text)
    found = re.match(_ADDRESS, text.lower())
    if not found or "@" in text[: found.end(1)] or re.search(_DIRECTORY, found[1]):
        return None
    return text if site_key(text) and len(written) <= _LONGEST_URL else None


def is_same_site(a: str, b: str) -> bool:
    """Two pages of one host are two sites if their paths name two tenants: /shop-a and /shop-b."""
    if not (key := site_key(a)) or key != site_key(b):
        return False
    return all(ours == theirs for ours, theirs in zip(_tenant(a), _tenant(b), strict=False))


def _tenant(written: str) -> list[str]:
    """The parts of a path that are not those of any company's site."""
    found = _read(written)
    parts = re.split("[/?&]", found[2] or "") if found else []
    return [part for part in parts if not re.fullmatch(_USUAL_PAGE, part)]


def _read(written: str) -> re.Match[str] | None:
    return re.match(_ADDRESS, unicodedata.normalize("NFKC", written[:_LONGEST_URL]).strip().lower())


def site_key(written: str) -> str | None:
    """`https://www.example.co.jp/about/` and `info@example.co.jp` are `example.co.jp`."""
    if not (found := _read(written)):
        return None
    host, path = found[1], re.sub(r"/(index\.\w+)?$", "", found[2] or "")
    if not re.search(_SHARED_HOST, host):
        return host
    return host + path if path else None
