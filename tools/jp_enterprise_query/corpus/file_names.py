"""A company's file is named by its path within the folder of companies: 13_東京都/<number>.md."""

import re

from jp_enterprise_query.japanese.municipalities import PREFECTURES, folder_name

FOLDERS = {int(folder[:2]): folder for folder in map(folder_name, [*PREFECTURES, None])}  # by code
NUMBER_SLICE = slice(-16, -3)  # the corporate number in a path that ends in <number>.md
_BY_PREFECTURE: dict[object, str] = {name: folder_name(name) for name in PREFECTURES}
_ELSEWHERE = folder_name(None)
_FILED = re.compile(rf"(?:{'|'.join(FOLDERS.values())})/[0-9]{{13}}\.md")


def usual_file(number: str, prefecture: object) -> str:
    return f"{_BY_PREFECTURE.get(prefecture, _ELSEWHERE)}/{number}.md"


def number_in_name(file: str) -> str | None:
    name = file.rpartition("/")[2]
    return name[:13] if len(name) == 16 and name.isascii() and name[:13].isdigit() else None


def is_filed(file: str) -> bool:
    """Whether it is named by a number and lies in a prefecture's folder, as a packed one must."""
    return bool(_FILED.fullmatch(file))
