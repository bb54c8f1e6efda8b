"""A layer's MEMORY.md: made from a template, or brought up to it with nothing lost."""

import difflib
import re
import time
from dataclasses import dataclass
from pathlib import Path

from jp_enterprise_query.locations import bundled_skill
from jp_enterprise_query.personal.notes import TOPICS, Layer
from jp_enterprise_query.textfiles import append_text, read_utf8, user_lock, write_text

VERSION = 1

_MARKER = r"<!-- COMPANY_MEMORY_TEMPLATE:v(\d+) -->\n?"
# The headings that people use, and the template's section for each.
_SECTION_FOR = {
    "snapshot": "Snapshot",
    "project snapshot": "Snapshot",
    "current focus": "Current focus",
    "decisions": "Decisions",
    "decision highlights": "Decisions",
    "quick answers": "Quick answers",
    "top quick answers": "Quick answers",
    "routing": "Legacy routing",
    "routing rules": "Legacy routing",
    "legacy routing": "Legacy routing",
}


@dataclass(frozen=True)
class Migration:
    """What an older MEMORY.md would become, and what of it would move to legacy.md."""

    path: Path
    old: str
    new: str
    legacy: str

    @property
    def legacy_path(self) -> Path:
        return self.path.with_name("legacy.md")

    def preview(self) -> str:
        changes = ((self.path, self.old, self.new), (self.legacy_path, "", self.legacy))
        return "\n".join(
            line
            for path, old, new in changes
            for line in difflib.unified_diff(
                old.splitlines(), new.splitlines(), str(path), str(path), lineterm=""
            )
        )

    def apply(self) -> None:
        if self.legacy:  # first, so that a crash between the two writes loses nothing
            read_utf8(self.legacy_path)
            heading = f"> Moved from MEMORY.md on {time.strftime('%Y-%m-%d %H:%M')}."
            append_text(self.legacy_path, f"{heading}\n\n{self.legacy}\n\n")
        write_text(self.path, self.new)


def make_templates(layer: Layer) -> list[Path]:
    """Create the files that a layer lacks, and return them."""
    names = ["MEMORY.md"]
    if layer.name == "team":
        names.append("conventions.md")
    if layer.name == "personal":
        names += ["preferences.yaml", "blacklist.yaml"]
    with user_lock():
        missing = [layer.folder / name for name in names if not (layer.folder / name).exists()]
        for path in missing:
            write_text(path, _template(path.name))
        for topic in TOPICS:
            (layer.folder / topic).mkdir(exist_ok=True)
    return missing


def pending_migration(layer: Layer) -> Migration | None:
    old = read_utf8(layer.index)
    marker = re.search(_MARKER, old)
    if not layer.index.exists() or (marker and int(marker[1]) >= VERSION):
        return None
    sections = dict(_sections(_template("MEMORY.md")))
    unmapped = []
    for heading, text in _sections(re.sub(_MARKER, "", old)):
        if name := _SECTION_FOR.get(re.split("[(（]", heading)[0].strip().lower()):
            body = text.partition("\n")[2].strip("\n")
            sections[name] = f"{sections.get(name, f'## {name}')}\n\n{body}".rstrip()
        elif text:
            unmapped.append(text)
    if unmapped:
        sections[""] += "\n\nSome earlier content is in [legacy.md](legacy.md). Sort it into notes."
    return Migration(layer.index, old, "\n\n".join(sections.values()) + "\n", "\n\n".join(unmapped))


def _sections(text: str) -> list[tuple[str, str]]:
    """Each `## heading` with its whole text, after the untitled part that precedes them."""
    sections: list[tuple[str, list[str]]] = [("", [])]
    fenced = False
    for line in text.split("\n"):
        fenced ^= line.startswith(("```", "~~~"))
        if line.startswith("## ") and not fenced:
            sections.append((line[3:].strip(), []))
        sections[-1][1].append(line)
    return [(heading, "\n".join(lines).strip("\n")) for heading, lines in sections]


def _template(name: str) -> str:
    source = "memory" if name == "conventions.md" else "templates"
    return read_utf8(bundled_skill() / source / name)
