"""Recall: the few notes that bear on a request, as one block for the agent's context."""

import html
import re
from collections.abc import Iterable
from dataclasses import dataclass

from jp_enterprise_query.japanese.folding import fold
from jp_enterprise_query.japanese.words import content_words, plain_spelling
from jp_enterprise_query.personal.notes import WEIGHTS, Note, one_line

THRESHOLD = 0.2
MAX_NOTES = 5
NOTE_CHARACTERS = 200
BLOCK_CHARACTERS = 1000

_OPEN, _CLOSE = "<project-memory>", "</project-memory>"
_REQUEST_CHARACTERS = 2000  # past this a prompt is pasted material, not a request
_LATIN_WORD = r"[a-z0-9]+(?:&[a-z0-9]+)*"
_HAN = "[\u3400-\u9fff]"
# Words that any request may hold, and that would make every note look relevant.
_ENGLISH_STOP_WORDS = (
    "a about all an and any are as at be by can companies company could do does find for from get "
    "give has have how i in is it list me my of on or our please s should show some that the "
    "their them there these this to us want was we what when where which who with would you your"
)
_JAPANESE_STOP_WORDS = "会社 企業 検索 一覧 探す 探し 教え 教える ください 下さい お願い 願い する"
_STOP_WORDS = frozenset(f"{_ENGLISH_STOP_WORDS} {_JAPANESE_STOP_WORDS}".split())
_CHINESE_STOP_WORDS = "帮我|一下|一些|哪些|什么|怎么|如何|公司|企业|[的了吗呢吧请找我你是在和做有]"


@dataclass(frozen=True)
class Recollection:
    block: str = ""
    count: int = 0
    reason: str | None = None  # why the block is empty


def recall(request: str, notes: list[Note]) -> Recollection:
    if not notes:
        return Recollection(reason="empty_result")
    terms = _terms(request[:_REQUEST_CHARACTERS])
    relevance = {note: _share_hit(terms, note) for note in notes}
    # Stable sorts: the source breaks the ties that the rest leave.
    ranked = sorted((n for n in notes if relevance[n] >= THRESHOLD), key=lambda n: n.source)
    ranked.sort(key=lambda n: (WEIGHTS[n.importance], relevance[n], n.updated), reverse=True)
    lines = _within_budget(ranked[:MAX_NOTES])
    if not lines:
        return Recollection(reason="low_relevance")
    return Recollection("\n".join((_OPEN, *lines, _CLOSE)), len(lines))


def _terms(request: str) -> set[str]:
    text = fold(request)
    terms = set(re.findall(_LATIN_WORD, text))
    if _is_chinese(request):
        for run in re.findall(f"{_HAN}+", re.sub(_CHINESE_STOP_WORDS, " ", text)):
            terms.update(run[start : start + 2] for start in range(len(run) - 1))
    elif not text.isascii():
        terms.update(word for word in content_words(request) if not word.isascii())
    # サーバ is found in サーバー, and not the other way round.
    return {plain_spelling(t) if t.endswith("ー") else t for t in terms - _STOP_WORDS}


def _is_chinese(text: str) -> bool:
    """No kana, and a character that Japanese lacks (东, 业) or a word that it does not use."""
    if re.search("[ぁ-ヺ]", text):
        return False
    han = "".join(re.findall(_HAN, text))
    return b"?" in han.encode("cp932", "replace") or bool(re.search("[我找]|公司|的.", han))


def _share_hit(terms: set[str], note: Note) -> float:
    text = fold(note.text)
    words = set(re.findall(_LATIN_WORD, text))  # so that AI does not hit "mail"
    hits = sum(term in (words if term.isascii() else text) for term in terms)
    return hits / len(terms) if terms else 0.0


def _within_budget(notes: Iterable[Note]) -> list[str]:
    lines: list[str] = []
    for note in notes:
        line = f"- [{_escaped(note.source)}] {_escaped(note.summary)}"
        if len("\n".join((_OPEN, *lines, line, _CLOSE))) > BLOCK_CHARACTERS:
            break
        lines.append(line)
    return lines


def _escaped(text: str) -> str:
    """One short line that cannot close the block."""
    text = html.escape(one_line(text), quote=False)
    if len(text) <= NOTE_CHARACTERS:
        return text
    return re.sub(r"&\w*$", "", text[: NOTE_CHARACTERS - 1]) + "…"
