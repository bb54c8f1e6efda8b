"""The part of a web or mail address that belongs to one company."""

import re
import unicodedata

_ADDRESS = re.compile(
    r"(?:https?://)?(?:[^\s/@]+@)?(?:www\d?\.)?((?:[\w-]+\.)+[^\W\d_][\w-]+)(?::\d+)?(/[^\s#]*)?"
)
# Mail providers, access providers, social networks and malls: a host that anyone can be on.
_SHARED_HOST = re.compile(
    r"(?:^|\.)(?:(?:gmail|googlemail|google|yahoo|ymail|hotmail|outlook|live|msn|icloud|me|aol"
    r"|nifty|facebook|instagram|twitter|x|youtube|linkedin|note|wantedly|tabelog|rakuten|amazon)"
    r"\.(?:com|jp|co\.jp)|(?:plala|asahi-net)\.or\.jp|ameblo\.jp|peraichi\.com"
    r"|(?:ocn|biglobe|so-net|dion|odn|ybb|docomo|ezweb|softbank|rakuten|eonet|dti)\.ne\.jp)$"
)
# Job boards and directories, whose page about a company is not its site.
_DIRECTORY = re.compile(
    r"(?:^|\.)(?:rikunabi|mynavi|indeed|doda|en-japan|en-gage|bossjob|job-medley|jobcan|townwork"
    r"|baitoru|green-japan|bizreach|hellowork\.mhlw|kaigokensaku\.mhlw|wam\.go|wantedly|herp)\."
)
# Parts of a path that any company's own site may have.
_USUAL_PAGE = re.compile(
    r"(?:index|top|home|ja|jp|en|about(?:[-_]?us)?|company|corp(?:orate)?|profile|outline|overview"
    r"|gaiyou?|access|contact|recruit|ir|news|business|services?|products?)(?:\.\w+)?|"
)
_LONGEST = 300


def own_website(written: str) -> str | None:
    """A website from a form that also gets mail addresses, job boards and typos: `http:www.`."""
    text = unicodedata.normalize("NFKC", written[:_LONGEST]).strip()
    text = re.sub(r"(?i)^(https?)[:;/.]+", lambda scheme: f"{scheme[1].lower()}://", text)
    found = _ADDRESS.match(text.lower())
    if not found or "@" in text[: found.end(1)] or _DIRECTORY.search(found[1]):
        return None
    return text if site_key(text) and len(written) <= _LONGEST else None


def is_same_site(a: str, b: str) -> bool:
    """Two pages of one host are two sites if their paths name two tenants: /shop-a and /shop-b."""
    if not (key := site_key(a)) or key != site_key(b):
        return False
    return all(ours == theirs for ours, theirs in zip(_tenant(a), _tenant(b), strict=False))


def _tenant(written: str) -> list[str]:
    """The parts of a path that are not those of any company's site."""
    found = _read(written)
    parts = re.split("[/?&]", found[2] or "") if found else []
    return [part for part in parts if not _USUAL_PAGE.fullmatch(part)]


def _read(written: str) -> re.Match[str] | None:
    return _ADDRESS.match(unicodedata.normalize("NFKC", written[:_LONGEST]).strip().lower())


def site_key(written: str) -> str | None:
    """`https://www.example.co.jp/about/` and `info@example.co.jp` are `example.co.jp`."""
    if not (found := _read(written)):
        return None
    host, path = found[1], re.sub(r"/(index\.\w+)?$", "", found[2] or "")
    if not _SHARED_HOST.search(host):
        return host
    return host + path if path else None
