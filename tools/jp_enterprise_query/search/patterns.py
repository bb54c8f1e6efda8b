"""Rewriting a pattern to take either width, which costs far less than narrowing every text."""

import re

_WIDE = 0xFEE0  # from a character of ASCII to its full-width form
_PIECE = re.compile(
    r"""(?P<quoted>\\Q.*?(?:\\E|$))
      | (?P<set>\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\])
      | (?P<syntax>\\[pPx]\{[^}]*\}|\\[pP].|\\x..|\\[0-9]+|\(\?P?<\w+>|\(\?[\w-]*[:)]|\{\d+,?\d*\})
      | \\.|.""",
    re.VERBOSE | re.DOTALL,
)
_IN_SET = re.compile(
    r"\[:\^?\w+:\]|\\[pPx]\{[^}]*\}|\\[pP].|\\[dwsDWS]|\\x..|(\\\W|[^\\])(?:-(\\\W|[^\\]))?|\\.",
    re.DOTALL,
)
_SETS = {
    "\\d": "0-9０-９",
    "\\w": "0-9A-Za-z_０-９Ａ-Ｚａ-ｚ＿",
    "\\s": "\\s\u3000",
    "[:digit:]": "0-9０-９",
    "[:alpha:]": "A-Za-zＡ-Ｚａ-ｚ",
    "[:alnum:]": "0-9A-Za-z０-９Ａ-Ｚａ-ｚ",
}
_OPERATORS = ".^$|()*+?[\\"


def widen_literal(text: str) -> str:
    return "".join(map(_either_width, text))


def widen(pattern: str) -> str:
    return "".join(map(_widen_piece, _PIECE.finditer(pattern)))


def required_text(pattern: str) -> str:
    """The longest text that every match holds exactly as written, or nothing."""
    runs, depth = [""], 0
    for piece in _PIECE.finditer(pattern):
        text = piece[0]
        if text == "|" and not depth:
            return ""
        depth += (text[0] == "(") - (text[-1] == ")" and text[0] in "()")
        if not depth and len(text) == 1 and has_one_form(text):
            runs[-1] += text
            continue
        if text in ("*", "?") or (piece["syntax"] and text[0] == "{"):
            runs[-1] = runs[-1][:-1]  # its last character may be left out
        if piece["quoted"] or (text.startswith("(?") and text.endswith(")")):
            return ""  # these can be empty, and hand a following * to what came before
        runs.append("")
    return max(runs, key=len)


def has_one_form(character: str) -> bool:
    """Kana and kanji have no case, and no other width that is searched for."""
    return "、" <= character < "\uf900" and character.lower() == character.upper()


def _widen_piece(piece: re.Match[str]) -> str:
    text = piece[0]
    if piece["quoted"]:
        return widen_literal(text[2:].removesuffix("\\E"))
    if piece["set"]:
        opening = "[^" if text.startswith("[^") else "["
        return opening + _IN_SET.sub(_widen_range, text[len(opening) : -1]) + "]"
    if text.lower() in _SETS:
        return f"[{'^' * text.isupper()}{_SETS[text.lower()]}]"
    if piece["syntax"] or text in _OPERATORS or (len(text) == 2 and text[1].isalnum()):
        return text
    return _either_width(text[-1])


def _widen_range(member: re.Match[str]) -> str:
    if not member[1]:
        return _SETS.get(member[0], member[0])
    low, high = ord(member[1][-1]), ord((member[2] or member[1])[-1])
    ranges = [(low, high)]
    for first, last, shift in ((0x21, 0x7E, _WIDE), (0x21 + _WIDE, 0x7E + _WIDE, -_WIDE)):
        if max(low, first) <= min(high, last):
            ranges.append((max(low, first) + shift, min(high, last) + shift))
    return "".join(f"\\x{{{start:x}}}-\\x{{{end:x}}}" for start, end in ranges)


def _either_width(character: str) -> str:
    code = ord(character)
    if character in " \u3000":
        return "[ \u3000]"
    if 0x21 + _WIDE <= code <= 0x7E + _WIDE:
        code -= _WIDE
    return f"[\\x{{{code:x}}}\\x{{{code + _WIDE:x}}}]" if 0x21 <= code <= 0x7E else character
