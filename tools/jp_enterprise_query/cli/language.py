"""The language of what a command prints."""

import sys
from functools import cache
from itertools import pairwise, takewhile
from typing import Annotated, Literal, TextIO

import typer

from jp_enterprise_query.messages import Language
from jp_enterprise_query.personal.preferences import (
    chosen_language,
    language_in_environment,
    system_language,
)
from jp_enterprise_query.service.arguments import SHARED
from jp_enterprise_query.service.output.settings import Output


@cache
def language_of(stream: TextIO) -> Language:
    on_terminal = stream.isatty()
    code = _flagged() or chosen_language() or (system_language() if on_terminal else "en")
    return Language(code == "ja", translates_labels=on_terminal)


def _flagged() -> str | None:
    """Help and usage errors are printed before typer has read --lang."""
    arguments = takewhile("--".__ne__, sys.argv[1:])
    words = [part for argument in arguments for part in argument.split("=", 1)]
    given = [value for flag, value in pairwise(words) if flag == "--lang"]
    return given[-1] if given and given[-1] in ("ja", "en") else None


def _asked_for(given: str | None) -> str | None:
    code = given or _flagged() or language_in_environment()
    return code and ("ja" if code == "ja" else "en")


Lang = Annotated[
    Literal["ja", "en"] | None,
    typer.Option(
        "--lang",
        callback=_asked_for,
        help=SHARED[Output]["lang"].help,
        show_default=False,
    ),
]
