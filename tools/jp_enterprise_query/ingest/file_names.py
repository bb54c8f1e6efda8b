"""What the name of a user's file says: which list it is, and which edition of that."""

import re
import unicodedata
from contextlib import suppress
from functools import lru_cache

from jp_enterprise_query.japanese.dates import read_date

EXTENSIONS = re.compile(r"(\.(csv|tsv|txt|md|markdown|xls[xm]?|zip|gz|xz|bz2|dat))+$")
# Only what is surely a date: 13101 is a city, and the 02 of 20260105_02 is a part.
_DATE = re.compile(
    r"(?<!\d)(?P<year>20[0-4]\d)(?:年度|"
    r"(?:(?P<mark>[-_.年]?)(?P<month>1[0-2]|0[1-9]|(?<!\d)[1-9])"
    r"(?:(?:(?P=mark)|月)(?P<day>[12]\d|3[01]|0[1-9]|(?<!\d)[1-9])"
    r"(?P<time>[-_ t]?(?:[01]\d|2[0-3])(?:[-_.]?[0-5]\d){2}|(?:[01]\d|2[0-3])[0-5]\d)?"
    r")?)?(?!\d)[年月日]?)"
)
_VERSION = re.compile(  # or a time
    r"(?<![a-z])(?:v|ver\.?|rev\.?)(\d{1,20}(?:\.\d{1,20})*)|第(\d{1,20})版"
    r"|\(\d+\)|(?<!\d)(1\d{9})(?:\d{3})?(?!\d)"
)
_REIWA = re.compile(r"(?:令和|(?<![a-z])r)(元|\d\d?)(?=年|\.\d|(?:[01]\d[0-3]\d)(?!\d))")
_PERIOD = re.compile(r"(?<!\d)(20[0-4]\d)(?:(?:年度?)?[-_ ]?q([1-4])|年度)")
_PART = re.compile(r"_\d{1,4}$")


def read_file_name(file_name: str) -> tuple[str, str, str]:
    """Its stem, date and version. list_2026-01.csv and list_v2.xlsx are both editions of `list`."""
    stem = unicodedata.normalize("NFC", re.split(r"[/\\]", file_name)[-1]).lower()
    stem, date = EXTENSIONS.sub("", stem), ""
    stem = re.sub(r"\d+[年月日版]", lambda found: unicodedata.normalize("NFKC", found[0]), stem)
    stem = _REIWA.sub(lambda year: str(2018 + int(year[1].replace("元", "1"))), stem)
    # A fiscal year or a quarter has no certain date, but orders editions as a version does.
    period = [*filter(None, found.groups())] if (found := _PERIOD.search(stem)) else []
    stem = _PERIOD.sub("", stem)
    # A year alone may say anything, as in founded_2019.
    if (found := _DATE.search(stem)) and found["month"]:
        with suppress(ValueError):
            date = read_date("/".join(filter(None, found.group("year", "month", "day"))))
    time = re.sub(r"\D", "", found["time"]).ljust(6, "0") if found and found["time"] else ""
    stem = _DATE.sub("", stem)
    version = next(filter(None, map("".join, _VERSION.findall(stem))), time)
    stem = re.sub(r"[\W_]+", "_", _VERSION.sub("", stem)).strip("_")
    return stem, date, unicodedata.normalize("NFKC", ".".join(filter(None, [*period, version])))


@lru_cache(maxsize=256)
def list_of(source: str, is_dated: bool = False) -> str:
    """The same for all of a list's sources: as facts, as accounts, and in dated parts."""
    stem = read_file_name(source.rpartition(":")[2])[0]
    return _PART.sub("", stem) if is_dated else stem
