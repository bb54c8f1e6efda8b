import random
from contextlib import suppress

import frontmatter
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jp_enterprise_query.corpus.document import Document, parse, render
from jp_enterprise_query.corpus.front_matter import BrokenFile
from jp_enterprise_query.corpus.provenance import Origin, Provenance
from tests.support import number

TRAPS = ["NO", "null", "~", "0600001", "1e3", "&Co", "@cosme", "A #1", "a: b", "---", "2020-13-01"]
TRAPS += ["\n", "\n---\n", " ", "\u3000", "\x85", "\u2028", "𠮷", '"', "'", "\\", "[", "=", "\t"]

_pieces = st.sampled_from(TRAPS) | st.text(st.characters(codec="utf-8"), max_size=4)
texts = st.lists(_pieces, min_size=1, max_size=3).map("".join).map(str.strip).filter(bool)
values = st.fixed_dictionaries(
    {"corporate_number": st.integers(0, 10**9).map(number), "name": texts},
    optional={
        **dict.fromkeys(["kana", "name_en", "address", "city", "website"], texts),
        "former_names": st.lists(texts, min_size=1, max_size=3).map(tuple),
        "postal_code": st.integers(0, 9_999_999).map("{:07}".format),
        "employees": st.integers(0, 10**6),
        "capital_yen": st.integers(0, 10**15),
        "founded": st.sampled_from(["1964", "2019-05", "2015-04-01"]),
        "dr_score": st.sampled_from([0, 100, 0.01, 87.25]),
        "closed": st.sampled_from(["yes", "2026-01-05"]),
        "hidden": st.just(True),
        "description": texts.filter(lambda text: "\r" not in text),  # rows arrive with \n alone
    },
)


@settings(max_examples=150)
@given(values, st.dictionaries(texts, texts, max_size=2))
def test_any_values_survive_a_file_and_python_frontmatter_reads_the_same(values, extra):
    document = Document(provenance=Provenance({"register": "2026-01-05", "file:": "2026-02-01"}))
    for key, value in (values | {f"extra.{key}": text for key, text in extra.items()}).items():
        document.set(
            key, value, Origin("file:") if "e" in key else Origin("register", "2026-01-05")
        )
    text = render(document)
    assert parse(text.encode()) == document
    assert not parse(text.encode()).has_edits()

    theirs, body = frontmatter.parse(text)
    assert body == values.pop("description", "")
    assert theirs.get("extra", {}) == extra
    for key, value in values.items():
        assert theirs[key] == (list(value) if isinstance(value, tuple) else value)


def with_lines(lines):
    return f"---\ncorporate_number: {number(1)}\nname: 見本\n{lines}\n---\n\n説明\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp932", "utf-16"])
def test_a_file_reads_alike_however_an_editor_saved_it(encoding):
    text = with_lines("employees: 35")
    assert parse(text.replace("\n", "\r\n").encode(encoding)) == parse(text.encode())


@pytest.mark.parametrize(
    ("lines", "field", "value"),
    [
        ("postal_code: 0600001", "postal_code", "0600001"),
        ("name_en: NO", "name_en", "NO"),
        ("name_en: @cosme\n", "name_en", "@cosme"),
        ("name_en : &Co", "name_en", "&Co"),
        ("capital_yen: 1億5000万円  # 増資後", "capital_yen", 150_000_000),
        ("former_names:\n  - 甲\n  - 乙", "former_names", ("甲", "乙")),
        ("employees:", "employees", None),
    ],
)
def test_hand_written_values_are_read_by_their_field(lines, field, value):
    assert parse(with_lines(lines).encode()).values.get(field) == value


def test_a_hand_written_value_that_cannot_be_read_is_named_and_kept():
    document = parse(with_lines("founded: 2020-13-01").encode())
    assert [warning.line for warning in document.warnings] == [4]
    assert "founded: 2020-13-01\n" in render(document)


_BOMB = "".join(f"\n  k{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]" for n in range(30))
BROKEN = {
    "unclosed quote": ('kana: "ミホン', 4),
    "full-width colon": ("kana：ミホン", 4),
    "repeated key": ("name: 別名", 4),
    "sources as a list": ("sources: [a, b]", 4),
    "alias bomb": (f"notes:\n  k0: &a0 x{_BOMB}", 6),
    "deep brackets": ("notes: " + "[" * 40_000, 4),
    "deep blocks": ("notes:\n" + "- " * 20_000, 5),
    "deep quoted list": ('notes: ["a", ' + "[" * 1_000_000, 4),
    "endless key": ("a" + " " * 2_000_000 + "b", 4),
    "endless YAML": ("\n".join(f"k{n:06}: [{'a' * 989}]" for n in range(5000)), 53),
}


@pytest.mark.parametrize("case", BROKEN)
def test_a_broken_file_is_named_with_its_line(case):
    lines, line = BROKEN[case]
    with pytest.raises(BrokenFile) as raised:
        parse(with_lines(lines).encode())
    assert raised.value.line == line


def test_any_front_matter_is_either_refused_or_survives_a_rewrite():
    chance = random.Random(0)
    keys = ["kana", "employees", "former_names", "extra", "sources", "imported", "memo", "'x'", "#"]
    pieces = [*TRAPS, *"{}]*!|>%?,#-", "\n  ", "\n- ", "\n  a: b", '"\\ud800"', "!!set ", "\x00"]
    for _ in range(2000):
        lines = (
            f"{key}: {''.join(chance.choices(pieces, k=chance.randrange(4)))}"
            for key in chance.sample(keys, 2)
        )
        text, document = with_lines("\n".join(lines)), None
        with suppress(BrokenFile):
            document = parse(text.encode())
        if document:
            assert parse(render(document).encode()).company() == document.company(), text


def test_a_missing_name_is_not_blamed_on_an_unreadable_english_name():
    with pytest.raises(BrokenFile) as raised:
        parse(f"---\ncorporate_number: {number(1)}\nname_en: [a, b]\n---\n".encode())
    assert raised.value.reason == "name is missing"
