"""The columns that `company match` adds, and where they are in a list that was matched before."""

from collections.abc import Sequence

# With their Japanese headings.
ADDED = {
    "match": "照合結果",
    "corporate_number": "法人番号",
    "registered_name": "登記上の商号",
    "registered_address": "登記上の所在地",
    "closed": "閉鎖日",
    "successor": "承継先法人番号",
    "reason": "根拠",
    "candidates": "候補",
}
# These follow the columns of --fields. A row's number goes with it when someone sorts the sheet.
ADDED_LAST = {"row": "行番号", "duplicate_of": "重複元の行番号"}

_FEWEST = 4  # of them that tell our columns from a user's with the same headings


def added_columns(header: Sequence[str]) -> dict[str, int]:
    """The position of each, or nothing if the list was never matched."""
    plain = [heading.rstrip("_") for heading in header]  # ours gave way on a clash
    last = {heading: n for n, heading in enumerate(plain)}
    found = {
        name: max(last.get(name, -1), last.get(japanese, -1))
        for name, japanese in (ADDED | ADDED_LAST).items()
    }
    ours = {name: n for name, n in found.items() if n >= found["match"] >= 0}
    return ours if len(ours) >= _FEWEST and "corporate_number" in ours else {}
