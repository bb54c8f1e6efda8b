"""A command's help in Japanese. Typer translates few of its words, and wraps at spaces."""

import inspect
import re
import shutil
from collections.abc import Iterator, Sequence
from typing import Any

from jp_enterprise_query.messages import Message
from jp_enterprise_query.render.style import JAPANESE, padded, width_of

_WIDEST, _WIDEST_TERM = 100, 30
# A flag or a Latin word stays whole, and closing punctuation stays with what it follows.
_UNBREAKABLE = re.compile(r"[（「]?(?:[!-~]+|.)[、。）」ー]*")


def help_in_japanese(command: Any, context: Any) -> str:
    width = min(_WIDEST, shutil.get_terminal_size().columns - 2)
    usage = " ".join([context.command_path, *command.collect_usage_pieces(context)])
    parts = [JAPANESE.say(Message("Usage: {usage}", usage=usage))]
    sentences, examples = split_help(command.help)
    parts += ("\n".join(f"  {line}" for line in _wrapped(_say(s), width - 2)) for s in sentences)
    if examples:
        parts.append("\n".join([JAPANESE.say(Message("Examples:")), *examples]))
    rows: dict[str, list[tuple[str, str]]] = {"argument": [], "option": []}
    for parameter in command.get_params(context):
        if record := parameter.get_help_record(context):
            rows[parameter.param_type_name].append((record[0], _meaning(parameter)))
    children = getattr(command, "commands", {}).items()
    commands = [(name, _say(split_help(child.help)[0][0])) for name, child in children]
    for title, its in (
        (Message("Arguments:"), rows["argument"]),
        (Message("Options:"), rows["option"]),
        (Message("Commands:"), commands),
    ):
        if its:
            parts.append("\n".join([JAPANESE.say(title), *_listed(its, width)]))
    return "\n\n".join(parts)


def split_help(text: str | None) -> tuple[list[str], list[str]]:
    """A command's paragraphs, each on one line as the catalogue has it, and its examples."""
    prose, _, examples = inspect.cleandoc(text or "").partition("\b\n")
    paragraphs = (" ".join(paragraph.split()) for paragraph in prose.split("\n\n"))
    return list(filter(None, paragraphs)), examples.splitlines()[1:]


def _say(help_text: str) -> str:
    return JAPANESE.say(Message(help_text)) if help_text else ""


def _meaning(parameter: Any) -> str:
    meaning = _say(parameter.help)
    if parameter.required:
        return JAPANESE.say(Message("{help} [required]", help=meaning))
    if parameter.show_default and parameter.default:
        return JAPANESE.say(
            Message("{help} [default: {value}]", help=meaning, value=parameter.default)
        )
    return meaning


def _listed(rows: Sequence[tuple[str, str]], width: int) -> Iterator[str]:
    margin = min(_WIDEST_TERM, max(width_of(term) for term, _ in rows)) + 4
    for term, meaning in rows:
        lines = _wrapped(meaning, max(20, width - margin))
        if width_of(term) + 4 > margin:
            lines.insert(0, "")
        for position, line in enumerate(lines):
            yield (padded("" if position else f"  {term}", margin) + line).rstrip()


def _wrapped(text: str, width: int) -> list[str]:
    lines = [""]
    for piece in _UNBREAKABLE.findall(text):
        if lines[-1] and width_of(lines[-1] + piece) > width:
            lines.append("")
        lines[-1] = (lines[-1] + piece).lstrip()
    return lines
