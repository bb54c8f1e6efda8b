"""Municipalities that were merged or renamed, and which hold their land today."""

import re
from functools import cache

from jp_enterprise_query.files.locations import bundled_table

_COUNTY = re.compile("^.+?郡(?=.+[町村]$)")  # 郡山市 and 大和郡山市 have none


@cache
def successors() -> dict[tuple[str, str], list[str]]:
    """By prefecture and former name. One that was divided has several."""
    rows = bundled_table("former_municipalities.tsv")
    return {(prefecture, city): cities.split(",") for prefecture, city, cities in rows}


def without_county(city: str) -> str:
    return _COUNTY.sub("", city)
