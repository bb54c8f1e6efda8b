"""Text that has lost the kanji which Shift_JIS lacks."""

import re

# The register writes ＿ for one. Excel writes ?, and ?? for one such as 𠮷.
_PLACEHOLDER = re.compile("[＿〓?]")


def has_lost_kanji(text: str, whole: str) -> bool:
    """Whether `text` is `whole` but for placeholders where that has rare characters."""
    if text == whole or not _PLACEHOLDER.search(text):
        return False
    position = 0
    # The two editions of the register also spell the full-width hyphen and tilde differently.
    text, whole = (each.replace("−", "－").replace("〜", "～") for each in (text, whole))
    for character in whole:
        if text.startswith(character, position):
            position += 1
        elif _PLACEHOLDER.match(text, position) and not character.encode("shift_jis", "ignore"):
            position += 2 if ord(character) > 0xFFFF and text.startswith("??", position) else 1
        else:
            return False
    return position == len(text)
