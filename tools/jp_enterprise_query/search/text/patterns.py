"""Rewriting a pattern for Japanese text, which costs far less than rewriting every text."""

import re
from collections.abc import Callable
from itertools import pairwise

_WIDE = 0xFEE0  # from a character of ASCII to its full-width form
_PIECE = re.compile(
    r"""(?P<quoted>\\Q.*?(?:\\E|$))
      | (?P<set>\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\])
      | (?P<syntax>\\[pPx]\{[^}]*\}|\\[pP].|\\x..|\\[0-9]+|\(\?P?<\w+>|\(\?[\w-]*[:)]|\{\d+,?\d*\})
      | \\.|.""",
    re.VERBOSE | re.DOTALL,
)
_HEX = r"\\x(?:\{[0-9A-Fa-f]+\}|[0-9A-Fa-f]{2})"
_MEMBER = rf"({_HEX}|\\[\W_]|[^\\])"
_IN_SET = re.compile(
    rf"\[:\^?\w+:\]|\\[pP]\{{[^}}]*\}}|\\[pP].|{_MEMBER}(?:-{_MEMBER})?|\\[0-7]+|\\.", re.DOTALL
)
# The first and last character of each range in a class.
_CLASSES = {
    **dict.fromkeys(["\\d", "[:digit:]"], "09"),
    **dict.fromkeys(["\\s", "[:space:]"], "\t\r  \xa0\xa0\u2000\u200a\u202f\u202f"),
    "[:word:]": "09AZ__az",
    **dict.fromkeys(["[:alpha:]", "[:upper:]", "[:lower:]"], "AZaz"),
    "[:alnum:]": "09AZaz",
    "[:blank:]": "\t\t  ",
    "[:punct:]": "!/:@[`{~",
    "[:xdigit:]": "09AFaf",
}
# RE2's own know only ASCII.
_WORD_CLASSES = {
    "\\w": r"\pL\pM\pN\p{Pc}",
    "\\W": r"\pC\pS\pZ\p{Pd}\p{Pe}\p{Pf}\p{Pi}\p{Po}\p{Ps}",
}
# Ranges of characters, and how far away their other width is.
_SHIFTS = (
    (0x21, 0x7E, _WIDE),
    (0x21 + _WIDE, 0x7E + _WIDE, -_WIDE),
    (0x20, 0x20, 0x3000 - 0x20),
    (0x3000, 0x3000, 0x20 - 0x3000),
)
_OPERATORS = ".^$|()*+?[\\"
_BOUNDARIES = ("\\b", "\\B")
_LATIN = "0-9A-Z_a-zÀ-ÖØ-öø-ɏ０-９Ａ-Ｚａ-ｚ"
_RUN = re.compile(rf"[{_LATIN}]+|[^\W{_LATIN}]+|\W+")
# A set or a choice of a few kanji or words, which is not optional: [販売]{2}, (販売|卸売).
_FEW_KANJI = re.compile(
    r"(?<!\\)(?:\[[^\0-\u30ff]{1,9}\]|\((?:[^\0-\u3000]+\|)+[^\0-\u3000]+\))(?:\{[1-9],?\d*\})?(?![?{])"
)
_UNBOUNDED_OR_ANCHOR = re.compile(r"[*+^$]|\{\d+,\}|\\[AzbBC]")


def escape(text: str) -> str:
    """The pattern for a literal text."""
    return "".join(c if c.isalnum() or not c.isascii() else f"\\{c}" for c in text)


def widen(pattern: str) -> str:
    return "".join(map(_widen_piece, _PIECE.finditer(pattern)))


def without_boundaries(pattern: str) -> str:
    """A pattern that matches wherever this one does, and has no \\b or \\B."""
    return _PIECE.sub(lambda piece: "(?:)" if piece[0] in _BOUNDARIES else piece[0], pattern)


def with_boundaries_marked(text: str) -> str:
    """RE2's \\b looks only at ASCII, so each character is put between two that it can judge.

    The one after it is a letter where a boundary follows: at the edge of a word, and between
    Latin letters and Japanese, as in 生成AIの. Line ends become three characters too.
    """
    lines = []
    for line in text.split("\n"):
        marked = "".join("\1" + " \1".join(run) + "w" for run in _RUN.findall(line))
        first, last = (("w" if re.match(r"\w", edge) else " ") for edge in (line[:1], line[-1:]))
        lines.append(first + (marked and marked[:-1] + last))
    return "\n\n".join(lines)


def for_marked_text(widened: str) -> str:
    """The pattern for what `with_boundaries_marked` gives."""

    def rewritten(piece: re.Match[str]) -> str:
        text = piece[0]
        if text in ("^", "\\A"):
            return f"(?:{text}.)"
        is_structure = text[0] in "()|*+?$" or (piece["syntax"] and text[0] == "{")
        return text if is_structure or text in (*_BOUNDARIES, "\\z") else rf"(?:\x01{text}.)"

    return _PIECE.sub(rewritten, widened)


def required_text(pattern: str, is_wanted: Callable[[str], bool]) -> str:
    """The longest run of wanted characters that every match holds, or nothing."""
    return pattern[_required_run(pattern, is_wanted)]


def split_after_gap(pattern: str) -> tuple[str, str] | None:
    """The pattern up to its required text or a small set, and the rest, if matching outwards pays.

    Read forwards, [ァ-ン].{30}販売 has a state for each arrangement of thirty characters.
    """
    run = _required_run(pattern, has_one_form)
    if not pattern[run]:
        run = _required_run(_FEW_KANJI.sub(lambda its: "一" * len(its[0]), pattern), has_one_form)
    pieces = list(_PIECE.finditer(pattern))
    has_a_gap = re.search(r"\{(\d+,)?\d\d+\}|\{(\d+,)?[5-9]\}", pattern[: run.start])
    is_bounded = not any(_UNBOUNDED_OR_ANCHOR.fullmatch(piece[0]) for piece in pieces)
    if has_a_gap and is_bounded and any(piece.start() == run.start for piece in pieces):
        return pattern[: run.start], pattern[run.start :]
    return None


def _required_run(pattern: str, is_wanted: Callable[[str], bool]) -> slice:
    runs, depth = [[0, 0]], 0  # each one's start and end
    for piece in _PIECE.finditer(pattern):
        text = piece[0]
        if text == "|" and not depth:
            return slice(0, 0)
        depth += (text[0] == "(") - (text[-1] == ")" and text[0] in "()")
        if not depth and len(text) == 1 and is_wanted(text):
            runs[-1][1] = piece.end()
            continue
        if text in ("*", "?") or (piece["syntax"] and text[0] == "{"):
            runs[-1][1] = max(runs[-1][0], runs[-1][1] - 1)  # its last character may be left out
        if piece["quoted"] or (text.startswith("(?") and text.endswith(")")):
            return slice(0, 0)  # these can be empty, and hand a following * to what came before
        runs.append([piece.end(), piece.end()])
    return slice(*max(runs, key=lambda run: run[1] - run[0]))


def has_one_form(character: str) -> bool:
    """Kana and kanji have no case, and no other width that is searched for."""
    return "、" <= character < "\uf900" and character.lower() == character.upper()


def is_letter(character: str) -> bool:
    return any(first <= character <= last for first, last in ("az", "AZ", "ａｚ", "ＡＺ"))


def _widen_piece(piece: re.Match[str]) -> str:
    text = piece[0]
    if piece["quoted"]:
        return "".join(map(_either_width, text[2:].removesuffix("\\E")))
    if piece["set"]:
        opening = "[^" if text.startswith("[^") else "["
        return opening + _IN_SET.sub(_widen_range, text[len(opening) : -1]) + "]"
    if text in _WORD_CLASSES:
        return f"[{_WORD_CLASSES[text]}]"
    if text.lower() in _CLASSES:
        return f"[{'^' * text.isupper()}{_widen_class(text.lower())}]"
    if re.fullmatch(_HEX, text):
        return f"[{_IN_SET.sub(_widen_range, text)}]"
    if piece["syntax"] or text in _OPERATORS or (len(text) == 2 and text[1].isalnum()):
        return text
    return _either_width(text[-1])


def _widen_range(member: re.Match[str]) -> str:
    if not member[1]:
        return _widen_class(member[0])
    low, high = (
        int(end[2:].strip("{}"), 16) if end.startswith("\\x") else ord(end[-1])
        for end in (member[1], member[2] or member[1])
    )
    return _written(_both_widths(low, high))


def _widen_class(name: str) -> str:
    """The members of a class such as \\d or [:^alpha:], to go inside a set."""
    positive = name.lower().replace("^", "")
    if positive not in _CLASSES:
        return _WORD_CLASSES.get(name, name)
    ends = list(map(ord, _CLASSES[positive]))
    ranges = [r for n in range(0, len(ends), 2) for r in _both_widths(*ends[n : n + 2])]
    if name == positive:
        return _written(ranges)
    # Case folding makes the long s and the Kelvin sign letters, so a gap must not hold them.
    ranges += [(0x17F, 0x17F), (0x212A, 0x212A)] if (ord("a"), ord("z")) in ranges else []
    edges = [(-1, -1), *sorted(ranges), (0x110000, 0x110000)]
    return _written([(a + 1, b - 1) for (_, a), (b, _) in pairwise(edges) if a + 1 < b])


def _both_widths(low: int, high: int) -> list[tuple[int, int]]:
    shifted = ((max(low, first) + by, min(high, last) + by) for first, last, by in _SHIFTS)
    return [(low, high), *((start, end) for start, end in shifted if start <= end)]


def _written(ranges: list[tuple[int, int]]) -> str:
    return "".join(f"\\x{{{start:x}}}-\\x{{{end:x}}}" for start, end in ranges)


def _either_width(character: str) -> str:
    code = ord(character)
    if character in " \u3000":
        return "[ \u3000]"
    if 0x21 + _WIDE <= code <= 0x7E + _WIDE:
        code -= _WIDE
    return f"[\\x{{{code:x}}}\\x{{{code + _WIDE:x}}}]" if 0x21 <= code <= 0x7E else character
