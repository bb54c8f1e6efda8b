"""Make data/equivalents.tsv from the synonym groups of Sudachi's dictionary.

Usage, with the `tables` extra: python scripts/make_equivalents.py > data/equivalents.tsv

A group does not say how close its words are: 引っ越し shares one with 移住. So two words are sure
equivalents only where their form shows it too.
"""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from importlib.metadata import version
from itertools import combinations, starmap

from sudachipy import Dictionary

from jp_enterprise_query.japanese.folding import fold

HEADER = """\
# Equivalent nouns. A line is one meaning: words between spaces are sure equivalents, and those
# between tabs are only related. A word after ? has other meanings too.
"""
CREDIT = """\
# Made by scripts/{script}.py from SudachiDict (core, {version}), by selecting and
# regrouping its entries. Copyright (c) Works Applications Co., Ltd. Licensed under the
# Apache License, Version 2.0: see equivalents.LICENSE. It includes UniDic (Copyright (c) 2011-2013,
# The UniDic Consortium; BSD 3-Clause) and a part of NEologd (Apache-2.0).

"""
KANJI = "[一-鿿々]"
# Initials are too often something else, and hiragana are found by their spelling.
USABLE = rf"(?=.*(?:{KANJI}|[ァ-ヺ]))(?:{KANJI}|[ぁ-ゖァ-ヺーA-Za-z0-9])+"


def read_dictionary() -> tuple[dict[int, set[str]], dict[str, set[str]]]:
    """Each group's nouns; and each noun's spellings in other kanji, such as 鮨 for 寿司."""
    groups, meanings = defaultdict(set), defaultdict(set)
    for entry in Dictionary(dict="core").entries():
        if entry.part_of_speech()[1] == "普通名詞":
            word = entry.normalized_form()
            meanings[entry.surface()].add(word)
            for group in entry.synonym_group_ids() if re.fullmatch(USABLE, word) else ():
                groups[group].add(word)
    spellings = defaultdict(set)
    for written, (word, *others) in meanings.items():
        is_other = re.fullmatch(f"{KANJI}+", written + word) and fold(written) != fold(word)
        if is_other and not others:
            spellings[word].add(written)
    return groups, spellings


def swap_of(one: str, other: str) -> frozenset[str]:
    """The two kanji in which two words differ, if that is all: 屋 and 店 for 肉屋 and 肉店."""
    if len(one) != len(other) or not re.fullmatch(f"{KANJI}+", one + other):
        return frozenset()
    if len(one) <= 2 and one[0] != other[0]:  # 採用 is not 雇用
        return frozenset()
    swaps = [frozenset(pair) for pair in zip(one, other, strict=True) if pair[0] != pair[1]]
    return swaps[0] if len(swaps) == 1 else frozenset()


def is_abbreviation(short: str, long: str) -> bool:
    """通販 for 通信販売. スマホ keeps an older spelling of its last sound."""
    if long.startswith(short):  # a search for アルミ finds アルミニウム as it is
        return False
    if re.sub("[ぁ-ゖ]", "", long) == re.sub("[ぁ-ゖ]", "", short):  # 生物 and 生き物
        return False
    return 1 < len(short) < len(long) and bool(
        re.match(".*".join(short), long.replace("フォ", "フォホ"))
    )


def lines(groups: dict[int, set[str]], spellings: dict[str, set[str]]) -> Iterator[str]:
    distinct = set(map(frozenset, groups.values()))
    meanings = Counter(word for words in distinct for word in words)
    # A swap that one group alone makes is no rule of the language: 名刺 and 名札.
    swaps = Counter(s for words in distinct for s in set(starmap(swap_of, combinations(words, 2))))

    def is_sure(short: str, long: str) -> bool:
        swap = swap_of(short, long)
        return swaps[swap] > 1 if swap else is_abbreviation(short, long)

    for words in distinct:
        sets: list[list[str]] = []
        for word in sorted((w for w in words if meanings[w] == 1), key=lambda w: (len(w), w)):
            if home := next((its for its in sets if is_sure(its[0], word)), None):
                home.append(word)
            else:
                sets.append([word])
        cells = [" ".join(its + sorted(s for w in its for s in spellings[w])) for its in sets]
        cells += sorted(f"?{word}" for word in words if meanings[word] > 1)
        if sets and re.search(r"\s", line := "\t".join(cells)):
            yield line + "\n"


def main() -> None:
    credit = CREDIT.format(script="make_equivalents", version=version("sudachidict-core"))
    sys.stdout.writelines([HEADER, credit, *sorted(set(lines(*read_dictionary())))])


if __name__ == "__main__":
    main()
