"""The names under which a file remembers where its values came from, and their credits."""

import re

REGISTER, EDINET, GBIZINFO = "register", "edinet", "gbizinfo"

_CREDITS = {
    REGISTER: "国税庁法人番号公表サイト（国税庁）を加工して作成 (Public Data License 1.0)",
    EDINET: "EDINET（金融庁）を加工して作成 (Public Data License 1.0)",
    GBIZINFO: "gBizINFO（経済産業省）を加工して作成",
}


def source_of_file(name: str) -> str:
    """list_2026-01.csv and list_v2.xlsx are both editions of `file:list`."""
    stem = re.split(r"[/\\]", name)[-1].partition(".")[0]
    stem = re.sub(r"\d{4,}(?:[-_]\d\d)*|(?<![a-z])v\d+|\(\d+\)", "", stem.lower())
    return "file:" + re.sub(r"[\W_]+", "_", stem).strip("_")


def is_official(source: str) -> bool:
    return source in _CREDITS


def credit(source: str) -> str:
    return _CREDITS.get(source) or f"your file {source.removeprefix('file:')}".strip()
