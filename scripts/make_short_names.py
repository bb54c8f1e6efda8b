"""Make data/short_names.tsv from the synonym groups of proper nouns in Sudachi's dictionary.

Usage, with the `tables` extra: python scripts/make_short_names.py > data/short_names.tsv

A group does not say which of its words is the registered name, so the longest is taken for it.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from importlib.metadata import version

from sudachipy import Dictionary

from jp_enterprise_query.japanese.names import name_key
from make_equivalents import CREDIT

HEADER = """\
# What companies are called for short, spelt as `name_key` folds them. A line is one name in full,
# and then its other forms.
"""


def length(key: str) -> tuple[bool, int, str]:
    """エヌイーシー has more characters than 日本電気, but says less."""
    return not key.isascii(), len(key) + 2 * len(re.findall("[一-鿿]", key)), key


def lines() -> Iterator[str]:
    groups, proper = defaultdict(set), set()
    for entry in Dictionary(dict="core").entries():
        for group in entry.synonym_group_ids():
            groups[group].add(name_key(entry.surface()))
            if entry.part_of_speech()[1:3] == ("固有名詞", "一般"):
                proper.add(group)
    for group in proper:
        keys = sorted((key for key in groups[group] if len(key) > 1), key=length, reverse=True)
        if len(keys) > 1:
            yield " ".join(keys) + "\n"


def main() -> None:
    credit = CREDIT.format(script="make_short_names", version=version("sudachidict-core"))
    sys.stdout.writelines([HEADER, credit, *sorted(set(lines()))])


if __name__ == "__main__":
    main()
