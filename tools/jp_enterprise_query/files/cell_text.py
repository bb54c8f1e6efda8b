"""What stands in a cell in place of its text: errors, escapes and ditto marks."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import chain, repeat

NOT_AVAILABLE = "#N/A"
DITTO_MARKS = frozenset(["同上", "〃", "″", "々", "仝", "上に同じ", "上記に同じ"])

# Of Excel, Google Sheets, LibreOffice and Access. A column that is too narrow shows ####.
_ERROR = re.compile(
    r"(?i)#(?:n/a(?: [a-z/ ]+|!)?|(?:ref|value|div/0|num|null|spill|calc|field|blocked|connect|busy"
    r"|unknown|python|external|timeout|error|type|size|スピル|計算|値|参照|数値)!|(?:name|名前)\?"
    r"|getting_data|error|エラー|deleted|#{2,})|(?:err|エラー):[57][0-9]{2}"
)
_ESCAPE = re.compile(
    r"&(?:amp;)*(#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6}|[A-Za-z]{2,8});|_x00[01][0-9A-F]_"
)


def is_error(text: str) -> bool:
    """Whether a formula failed here, as in #N/A and #REF!."""
    may_be = text.startswith(("#", "＃", "Err:", "エラー:"))
    return may_be and bool(_ERROR.fullmatch(unicodedata.normalize("NFKC", text)))


def unescaped(text: str) -> str:
    """`K&amp;M_x000D_` is `K&M`. An & that starts no whole entity stays, as in `?a=1&copy=2`."""
    return _ESCAPE.sub(_character, text) if "&" in text or "_x00" in text else text


def _character(escape: re.Match[str]) -> str:
    from html import entities, unescape

    if not (name := escape[1]):
        return {"_x000A_": "\n", "_x0009_": "\t"}.get(escape[0], "")
    if name[0] == "#":
        return unescape(f"&{name};").replace("\r", "")
    return entities.html5.get(f"{name};", escape[0])


def without_dittos(above: Sequence[str], cells: Sequence[str]) -> Sequence[str]:
    pairs = zip(cells, chain(above, repeat("")), strict=False)
    return [old if new.strip() in DITTO_MARKS else new for new, old in pairs]
