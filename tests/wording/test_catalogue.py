"""Every text has its Japanese."""

import ast
import re
import string

import polib
import pytest

from scripts.make_catalogue import CATALOGUE, template
from tests.wording import prose

ENTRIES = polib.pofile(str(CATALOGUE))
SENTENCES = [entry for entry in ENTRIES if entry.msgid != "{english}"]  # of `bilingual`


def japanese(entry):
    return entry.msgstr or entry.msgstr_plural.get(0, "")


def placeholders(text):
    return {name for _, name, _, _ in string.Formatter().parse(text) if name not in (None, "_")}


def test_no_english_in_the_source_escapes_translation():
    assert [f"{path.name}:{node.lineno}" for path, node in prose.unmarked()] == []


@pytest.mark.parametrize(
    ("code", "is_found"),
    [
        ('tell("It has no index.")', True),
        ('notes.append(f"{name} is empty")', True),
        ('raise BadRequest(f"Wrote {path}")', True),
        ('Message("{x} failed", x="the import")', True),
        ('raise BadRequest("{name} is empty.", name=name)', False),
        ('db.execute("SELECT id FROM companies")', False),
    ],
)
def test_unmarked_english_is_found(code, is_found):
    assert bool(list(prose.unmarked_in(ast.parse(code)))) == is_found


def test_the_catalogue_has_the_texts_of_the_source_and_no_others():
    wanted = sorted((entry.msgid, entry.msgid_plural) for entry in template())
    assert sorted((e.msgid, e.msgid_plural) for e in ENTRIES) == wanted, "run: make messages"
    assert len(wanted) > 1000


def test_every_text_is_translated():
    assert [entry.msgid for entry in SENTENCES if japanese(entry).isascii()] == []


def test_the_compiled_catalogue_is_current():
    assert CATALOGUE.with_suffix(".mo").read_bytes() == ENTRIES.to_binary(), "run: make messages"


def test_a_translation_keeps_the_placeholders_and_the_flags():
    def kept(text):
        return placeholders(text), set(re.findall(r"--[a-z][a-z-]*|<[a-z_]+>", text))

    def loses(english, translated):
        return english[0] != translated[0] or not english[1] <= translated[1]

    assert [e.msgid for e in SENTENCES if loses(kept(e.msgid), kept(japanese(e)))] == []


def test_every_sentence_is_polite():
    endings = "ます", "です", "ません", "ました", "でした", "ください", "ますか", "でしょうか"
    sentences = [s for entry in ENTRIES for s in japanese(entry).split("。")[:-1]]
    verbs = [text for s in sentences if re.search("[ぁ-ん]$", text := re.sub("（.*?）$", "", s))]
    assert [text for text in verbs if not text.endswith(endings)] == [] and len(verbs) > 800


def test_no_text_below_the_renderers_names_a_flag():
    speaking = ("help", "cli/", "mcp/", "render/", "claude/tool_use")  # that one judges commands
    below = [e for e in ENTRIES if not all(f.startswith(speaking) for f, _ in e.occurrences)]
    assert [e.msgid for e in below if re.search("--[a-z]", re.sub("`.*?`", "", e.msgid))] == []
