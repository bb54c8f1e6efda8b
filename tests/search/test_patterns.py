"""-E and -F, against Python's re on text whose width has been folded."""

import random
import re
import unicodedata

import pytest

from jp_enterprise_query import BadRequest, Searcher, View
from jp_enterprise_query.search.text.patterns import (
    has_one_form,
    required_text,
    split_after_gap,
)
from tests.search.corpora import EVERY_ROW, indexed, positions
from tests.support import number, run, run_json, write_labelled

NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0x3000: " "}
PIECES = [*"aAｂＢ13１３.（(-－ 　名人", "従業員", "開発", "𠮷", "\n"]
ATOMS = [*"aＡb1３.名人 𠮷", "従業員", "開発", r"\d", r"\D", r"\w", r"\W", r"\.", r"\(", r"\-"]
ATOMS += ["[1-4]", "[１-２]", "[a-c名]", "[^a1]", "[^名人]", r"[\d.]", r"[^\D]", r"[\W]", "[-a]"]
ATOMS += [r"\s", r"\S", r"[^\s]", r"[\S]", r"\x61", r"[\x61-\x62]"]


@pytest.fixture(scope="module")
def texts(tmp_path_factory):
    chance = random.Random(0)

    def text(pieces):
        lines = "".join(chance.choices(pieces, k=chance.randint(1, 12))).split("\n")
        return "\n".join(line for line in map(str.strip, lines) if line.strip("-")) or "名"

    records = [{"name": text(PIECES[:5]), "description": text(PIECES)} for _ in range(300)]
    lines = [f"{r['name']}\n{r['description']}".translate(NARROW).split("\n") for r in records]
    return indexed(tmp_path_factory.mktemp("patterns"), records), lines


def random_pattern(chance, depth=1):
    def piece():
        nested = depth and chance.random() < 0.2
        atom = f"({random_pattern(chance, depth - 1)})" if nested else chance.choice(ATOMS)
        return atom + chance.choice([*[""] * 8, "?", "*", "+", "{2}", "{0,1}", "+?"])

    def branch():
        body = "".join(piece() for _ in range(chance.randint(1, 3)))
        return "^" * (chance.random() < 0.15) + body + "$" * (chance.random() < 0.15)

    return "|".join(branch() for _ in range(chance.choice([1, 1, 1, 2])))


def check(texts, pattern, mode):
    searcher, rows = texts
    narrow = pattern.translate(NARROW)
    regex = re.compile(re.escape(narrow) if mode == "literal" else narrow, re.I)
    expected = [n for n, lines in enumerate(rows) if any(map(regex.search, lines))]
    assert sorted(positions(searcher.grep(pattern, view=EVERY_ROW, mode=mode))) == expected, pattern


def test_regular_expressions_match_the_lines_that_re_matches(texts):
    chance = random.Random(0)
    for _ in range(400):
        check(texts, random_pattern(chance), "regex")


def test_a_boundary_is_the_edge_of_a_word_or_of_latin_letters(texts):
    chance, (searcher, rows) = random.Random(0), texts
    edge = r"(?:\b|(?<=[a-z\d])(?![a-z\d])|(?<![a-z\d])(?=[a-z\d]))"
    for _ in range(60):
        pieces = [random_pattern(chance, 0), chance.choice(ATOMS), chance.choice([r"\b", r"\B"])]
        pattern = "".join(chance.sample(pieces, 3))
        naive = pattern.translate(NARROW).replace(r"\b", edge).replace(r"\B", f"(?!{edge})")
        regex = re.compile(naive, re.I)
        expected = [n for n, lines in enumerate(rows) if any(map(regex.search, lines))]
        found = positions(searcher.grep(pattern, view=EVERY_ROW, mode="regex"))
        assert sorted(found) == expected, pattern


def test_decomposed_text_and_boundaries_are_found_and_marked(tmp_path):
    decomposed = unicodedata.normalize("NFD", "都市ガスとcafé")
    descriptions = [decomposed, "都市ガスとcafé", "カス\n生成ＡＩの、物流。", "HAIRと物流業\ufa19"]
    searcher = indexed(tmp_path, [{"description": text} for text in descriptions])
    for pattern, mode, rows, marked in [
        ("ガスとcafé", "literal", [0, 1], "ガスとcafé"),
        (decomposed, "literal", [0, 1], "都市ガスとcafé"),
        ("市[ガ-ゴ].と", "regex", [0, 1], "市ガスと"),
        ("カ", "literal", [2], "カ"),
        ("\ufa19", "literal", [3], "\ufa19"),
        (r"\bai\b", "regex", [2], "ＡＩ"),
        (r"\b物流\b", "regex", [2], "物流"),
    ]:
        page = searcher.grep(pattern, mode=mode)
        assert sorted(positions(page)) == rows, pattern
        for text, [(start, end)] in (hit.excerpt for hit in page.hits):
            assert text[start:end] == marked


def test_a_pattern_with_a_gap_matches_outwards_from_its_text_as_re_does(texts):
    chance, outwards = random.Random(0), 0
    for _ in range(300):
        before, after = (chance.choice(["", *ATOMS]) for _ in range(2))
        gap = chance.choice([".{5}", ".{0,6}", "[^名]{2,10}"])
        pattern = (
            before
            + gap
            + chance.choice(
                ["名", "従業員", "開発?", "[名員]", "[開発]{2}", "(開発|名)", "[名員]?"]
            )
            + after
        )
        outwards += bool(split_after_gap(pattern))
        check(texts, pattern, "regex")
    assert outwards > 200


def test_literal_text_matches_anywhere_in_either_width_and_case(texts):
    chance = random.Random(0)
    for _ in range(200):
        check(texts, "".join(chance.choices(PIECES[:-1], k=chance.randint(1, 3))), "literal")


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        ("従業員.*[1-4][0-9]名", "従業員"),
        ("従業員数?", "従業員"),
        ("開発{0,2}", "開"),
        ("(受託開発)?支援", "支援"),
        ("開発|販売", ""),
        (r"\p{Han}製造", "製造"),
        ("[(]開発|販売", ""),
    ],
)
def test_required_text_is_in_every_match(pattern, text):
    assert required_text(pattern, has_one_form) == text


@pytest.mark.parametrize("pattern", ["", "(", "a{2000}", r"(a)\1", "(?=a)", "[z-a]", "a" * 1001])
def test_a_pattern_that_re2_cannot_run_is_refused(texts, pattern):
    with pytest.raises(BadRequest, match="pattern"):
        texts[0].grep(pattern, mode="regex")


def test_a_pattern_that_would_backtrack_for_ever_ends(tmp_path):
    searcher = indexed(tmp_path, [{"description": "a" * 5000}])
    assert searcher.grep("(a+)+b", mode="regex").total == 0


def test_random_patterns_are_answered_or_refused(texts):
    chance = random.Random(0)
    pieces = [*r"\\\[]()^$.*+?{}|-,:1aＡ名QEpxCbz", "\0", "\udc80", "\n", "(?i)", "[:alpha:]"]
    answered = 0
    for mode in ["regex"] * 600 + ["literal"] * 100:
        pattern = "".join(chance.choices(pieces, k=chance.randint(1, 6)))
        try:
            list(texts[0].grep(pattern, view=View(limit=3), mode=mode).hits)
            answered += 1
        except BadRequest as error:
            assert len(str(error)) < 400
    assert 200 < answered < 600


@pytest.mark.parametrize("letters", ["saas", "AS", "ｓａ", "cafe", "abcdefgh", "xyzzy", "it"])
def test_the_index_never_rules_out_a_row_that_holds_the_letters(tmp_path, letters):
    descriptions = [
        "SaaS型",
        "ＳａａＳの",
        "非IT企業",
        "cafe\u0301を運営",
        "abcdefghijklm" * 3,
        "なし",
    ]
    searcher = indexed(tmp_path, [{"description": text} for text in descriptions])
    rows = [[unicodedata.normalize("NFC", text).translate(NARROW)] for text in descriptions]
    check((searcher, rows), letters, "literal")
    check((searcher, rows), f"{letters}.?", "regex")


def test_a_scan_shared_among_processes_finds_the_same(tmp_path):
    rows = [
        {"事業内容": f"従業員{n % 70}名で開発する" if n % 3 else f"{n}年の創業"}
        for n in range(3500)
    ]
    run("company", "import", write_labelled(tmp_path / "list.md", rows), "--data", tmp_path)
    for pattern in ("従業員.*[1-4][0-9]名", "開発", "[0-9]{4}年"):
        flags = ["--all", "--fields", "corporate_number", "--data", tmp_path]
        found = run_json("company-grep", "-E", pattern, *flags)["companies"]
        matching = {n for n, row in enumerate(rows, 1) if re.search(pattern, row["事業内容"])}
        assert {each["corporate_number"] for each in found} == set(map(number, matching))
    shares = []
    with Searcher(tmp_path) as searcher:
        searcher.grep("[0-9]+", mode="regex", progress=lambda *told: shares.append(told[2]))
    assert shares == sorted(shares) and shares[0] < shares[-1] == 1
