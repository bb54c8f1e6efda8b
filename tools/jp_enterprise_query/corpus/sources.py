"""The names under which a file remembers where its values came from, and their credits."""

import re

REGISTER, EDINET, GBIZINFO = "register", "edinet", "gbizinfo"
UNNAMED = "file:"  # a pipe, or a file with only a date for a name

_EXTENSIONS = re.compile(r"(\.(csv|tsv|txt|md|markdown|xls[xm]?|zip|gz|xz|bz2|dat))+$")
_EDITION = re.compile(r"\d{4,}(?:[-_.]\d\d?(?!\d))*|(?<![a-z])v\d+(?:\.\d+)*|\(\d+\)")

_CREDITS = {
    REGISTER: "国税庁法人番号公表サイト（国税庁）を加工して作成 (Public Data License 1.0)",
    EDINET: "EDINET（金融庁）を加工して作成 (Public Data License 1.0)",
    GBIZINFO: "gBizINFO（経済産業省）を加工して作成",
}


def source_of_file(name: str) -> str:
    """list_2026-01.csv and list_v2.xlsx are both editions of `file:list`."""
    stem = _EXTENSIONS.sub("", re.split(r"[/\\]", name)[-1].lower())
    return UNNAMED + re.sub(r"[\W_]+", "_", _EDITION.sub("", stem)).strip("_")


def is_official(source: str) -> bool:
    return source in _CREDITS


def credit(source: str) -> str:
    return _CREDITS.get(source) or f"your file {source.removeprefix(UNNAMED)}".strip()
