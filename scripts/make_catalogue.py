#!/usr/bin/env python3
"""Bring the Japanese catalogue up to date with the source, and compile it."""

import ast
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jinja2
import polib
from typer.main import get_command

from jp_enterprise_query import messages
from jp_enterprise_query.cli import aggregate, company, grep, search
from jp_enterprise_query.render.help import split_help

PACKAGE = Path(messages.__file__).parent
CATALOGUE = PACKAGE / "locale/ja/LC_MESSAGES/messages.po"

_MARKING = (
    *("Message", "Label", "labels"),
    *("CompanyError", "BadRequest", "NoColumns", "NoIndex", "NoNumbers", "Refused"),
)
Entry = tuple[str, str]  # a text, and its plural if it has one


def marked_in(call: ast.AST) -> list[Entry]:
    """The texts that a call marks for translation."""
    if not (isinstance(call, ast.Call) and isinstance(call.func, ast.Name)):
        return []
    # Those of *("a", "b") count too.
    arguments = (each for a in call.args for each in getattr(getattr(a, "value", a), "elts", [a]))
    texts = [each.value for each in arguments if isinstance(each, ast.Constant)]
    match call.func.id, texts:
        case name, _ if name in _MARKING:
            return [(str(text), "") for text in texts]
        case "plural", [str(one), str(many)]:
            return [(one, many)]
        case "counted", [str(noun)]:
            return [("{count:,} " + noun, messages.counted(2, noun).replace("2", "{count:,}"))]
    return []


def marked_in_template(source: str) -> Iterator[str]:
    """There, _ is `Message`."""
    for call in jinja2.Environment().parse(source).find_all(jinja2.nodes.Call):
        if getattr(call.node, "name", "") == "_":
            yield call.args[0].as_const()


def help_texts() -> Iterator[str]:
    def of(command: Any) -> Iterator[str]:
        yield from split_help(command.help)[0]
        parameters = command.get_params(command.context_class(command))
        yield from filter(None, (parameter.help for parameter in parameters))
        for child in getattr(command, "commands", {}).values():
            yield from of(child)

    for app in (search.app, grep.app, company.app_for(), aggregate.app):
        yield from of(get_command(app))


def template() -> Any:
    """Every text, with the files that have it."""
    places: dict[Entry, dict[str, None]] = {(text, ""): {"help": None} for text in help_texts()}
    for path in sorted(PACKAGE.rglob("*.py")):
        calls = (n for n in ast.walk(ast.parse(path.read_bytes())) if isinstance(n, ast.Call))
        for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
            for entry in marked_in(call):
                places.setdefault(entry, {})[path.relative_to(PACKAGE).as_posix()] = None
    for path in sorted(PACKAGE.rglob("*.html")):
        for text in marked_in_template(path.read_text("utf-8")):
            places.setdefault((text, ""), {})[path.relative_to(PACKAGE).as_posix()] = None
    found = polib.POFile()
    for (text, many), files in places.items():
        forms = {"msgid_plural": many, "msgstr_plural": {0: ""}} if many else {}
        found.append(polib.POEntry(msgid=text, occurrences=[(f, "") for f in files], **forms))
    return found


def main() -> None:
    catalogue, wanted = polib.pofile(str(CATALOGUE), wrapwidth=0), template()
    known = {entry.msgid: entry for entry in catalogue}
    for entry in wanted:
        if old := known.get(entry.msgid):
            entry.msgstr, entry.tcomment = old.msgstr, old.tcomment
            entry.msgstr_plural = old.msgstr_plural or entry.msgstr_plural
    catalogue[:] = wanted
    catalogue.save(newline="\n")
    catalogue.save_as_mofile(str(CATALOGUE.with_suffix(".mo")))
    if missing := catalogue.untranslated_entries():
        sys.exit(f"{len(missing)} texts in {CATALOGUE} need a translation. Then run this again.")


if __name__ == "__main__":
    main()
