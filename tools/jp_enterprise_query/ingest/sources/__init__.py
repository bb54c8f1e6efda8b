"""The registry of sources. A new one is a module in this folder, and a line of `SOURCES`."""

from functools import cache

from jp_enterprise_query.ingest.records import Candidate, Input
from jp_enterprise_query.ingest.sources.edinet import Edinet
from jp_enterprise_query.ingest.sources.gbizinfo import Gbizinfo
from jp_enterprise_query.ingest.sources.own_list import OwnList
from jp_enterprise_query.ingest.sources.register import Register
from jp_enterprise_query.ingest.sources.source import Source

SOURCES: tuple[Source, ...] = (
    Register(),
    Edinet(),
    Gbizinfo(),
)


def recognise(candidate: Candidate) -> Input | None:
    """A table that no official source claims is one of the user's own lists."""
    sources = (*SOURCES, OwnList.of_file(candidate.file_name))
    return next(filter(None, (source.recognise(candidate) for source in sources)), None)


def known_encoding(head: bytes) -> str | None:
    known = (source for source in SOURCES if source.encoding)
    return next((s.encoding for s in known if s.signature.encode(s.encoding) in head[:2000]), None)


@cache
def source_named(name: str) -> Source:
    return next((source for source in SOURCES if source.name == name), None) or OwnList(name)
