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
_LONGEST = 300


def own_website(written: str) -> str | None:
    """A website from a form that also gets mail addresses, job boards and slips: `http:www.`."""
    text = unicodedata.normalize("NFKC", written[:_LONGEST]).strip()
    text = re.sub(r"(?i)^(https?)[:;/.]+", lambda scheme: f"{scheme[1].lower()}://", text)
    found = _ADDRESS.match(text.lower())
    if not found or "@" in text[: found.end(1)] or _DIRECTORY.search(found[1]):
        return None
    return text if site_key(text) and len(written) <= _LONGEST else None


def site_key(written: str) -> str | None:
    """`https://www.example.co.jp/about/` and `info@example.co.jp` are `example.co.jp`."""
    found = _ADDRESS.match(unicodedata.normalize("NFKC", written[:_LONGEST]).strip().lower())
    if not found:
        return None
    host, path = found[1], re.sub(r"/(index\.\w+)?$", "", found[2] or "")
    if not _SHARED_HOST.search(host):
        return host
    return host + path if path else None
