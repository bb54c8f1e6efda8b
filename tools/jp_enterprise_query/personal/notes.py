"""Notes: the list items of a layer's notes.md, and one to a file in its topic folders."""

import re
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.locations import bundled_skill
from jp_enterprise_query.messages import Message
from jp_enterprise_query.personal.yaml_files import parse_settings
from jp_enterprise_query.textfiles import append_text, read_utf8, user_lock

TOPICS = ("strategies", "patterns", "pitfalls")
WEIGHTS = {"high": 3, "medium": 2, "low": 1}

_ITEM = re.compile(
    r"^[-*] +(?:\[(?P<time>\d{4}-\d\d-\d\d[ :\d]*)\] *)?(?:\((?P<importance>high|medium|low)\) *)?"
    r"(?P<text>\S.*(?:\n[ \t]+\S.*)*)",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Layer:
    name: str
    folder: Path

    @property
    def index(self) -> Path:
        return self.folder / "MEMORY.md"

    @property
    def notes(self) -> Path:
        return self.folder / "notes.md"

    @property
    def read_only(self) -> bool:
        return self.folder.resolve().is_relative_to(bundled_skill().resolve())


@dataclass(frozen=True)
class Note:
    source: str  # layer:file, and :line for an item of notes.md
    summary: str  # what recall shows
    text: str  # what recall searches
    importance: str
    updated: str


def one_line(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def add_note(layer: Layer, text: str, importance: str) -> None:
    text = one_line(text)
    if not text:
        raise BadRequest("The note is empty. Give its text.")
    with user_lock():
        read_utf8(layer.notes)  # adding UTF-8 to a file in another encoding would ruin both
        append_text(
            layer.notes, f"- [{time.strftime('%Y-%m-%d %H:%M:%S')}] ({importance}) {text}\n"
        )


def read_notes(layers: Iterable[Layer]) -> tuple[list[Note], list[str]]:
    """Every note that can be read, and a warning for each file that cannot."""
    notes: list[Note] = []
    warnings: list[str] = []
    for layer in layers:
        files = (path for topic in TOPICS for path in sorted((layer.folder / topic).rglob("*.md")))
        for path in (layer.notes, *files):
            source = f"{layer.name}:{path.relative_to(layer.folder).as_posix()}"
            try:
                notes += _items(path, source) if path == layer.notes else _whole(path, source)
            except BadRequest as error:
                warnings.append(Message("Skipped {error}", error=error))
    return notes, warnings


def _items(path: Path, source: str) -> list[Note]:
    text = read_utf8(path)
    notes, line, position = [], 1, 0
    for item in _ITEM.finditer(text):
        line, position = line + text.count("\n", position, item.start()), item.start()
        importance, updated = item["importance"] or "medium", item["time"] or _modified(path)
        notes.append(Note(f"{source}:{line}", item["text"], item["text"], importance, updated))
    return notes


def _whole(path: Path, source: str) -> list[Note]:
    """A file is one note, and its first paragraph stands for it."""
    text = body = read_utf8(path)
    header = ""
    if text.startswith("---\n"):
        header, closed, body = text[3:].partition("\n---")
        if not closed:
            raise BadRequest("{path}, line 1: the front matter has no closing ---.", path=path)
    importance = parse_settings(path, header)["importance"]
    level = importance.choice(WEIGHTS) if importance.value else "medium"
    prose = re.sub(r"(?m)^#.*", "", body).strip() or body.strip("# \n")
    if not prose:
        return []
    return [Note(source, prose.split("\n\n")[0], text, level, _modified(path))]


def _modified(path: Path) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(path.stat().st_mtime))
