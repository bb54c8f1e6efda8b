"""company-hook: Claude Code's hooks. Exit code 2 would block the user, and typer uses it."""

import json
import sys
from collections.abc import Callable
from typing import Any


def main() -> None:
    serve(_answer)


def serve(answer: Callable[[Any], str]) -> None:
    """Answer the payload on stdin. Whatever goes wrong, abstain and exit 0."""
    try:
        if sys.stdin.isatty():
            sys.stderr.write("This reads one Claude Code hook payload, as JSON, on stdin.\n")
        elif text := answer(json.loads(sys.stdin.buffer.read())):
            sys.stdout.buffer.write(f"{text}\n".encode(errors="replace"))
            sys.stdout.flush()
    except Exception as error:
        sys.stderr.write(f"company-hook abstains: {type(error).__name__}: {error}\n")


def _answer(payload: Any) -> str:
    from jp_enterprise_query.claude.hooks import answer

    if isinstance(found := answer(payload) or "", str):
        return found
    from jp_enterprise_query.personal.preferences import chosen_language
    from jp_enterprise_query.render.style import Style

    return json.dumps(Style(chosen_language() == "ja", spells_flags=True).say_all(found))
