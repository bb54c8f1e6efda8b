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

_FEWEST = 4  # with fewer of these headings, the columns are the user's own
# People move these to the front. Any other heading before `match` is their own.
_MOVABLE = ("corporate_number", "registered_name", "registered_address")


def added_columns(header: Sequence[str]) -> dict[str, int]:
    """The position of each, or nothing if the list was never matched."""
    # On a clash our heading got a trailing _, so the longest spelling is ours.
    in_order = sorted(enumerate(map(str.strip, header)), key=lambda column: len(column[1]))
    places = {heading.rstrip("_"): n for n, heading in in_order}
    is_japanese = places.get(ADDED["match"], -1) > places.get("match", -1)
    headings = {name: ja if is_japanese else name for name, ja in (ADDED | ADDED_LAST).items()}
    found = {name: places[heading] for name, heading in headings.items() if heading in places}
    if len(found) < _FEWEST or not {"match", "corporate_number"} <= found.keys():
        return {}
    return {name: n for name, n in found.items() if n >= found["match"] or name in _MOVABLE}


def written_by_us(header: Sequence[str]) -> set[int]:
    """The added columns, and those that --fields may have put among or after them."""
    added = added_columns(header)
    fields = range(added.get("candidates", len(header)), added.get("row", len(header)))
    return {*added.values(), *fields}
