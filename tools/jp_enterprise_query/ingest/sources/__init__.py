"""The registry of sources. A new one is a module in this folder, and a line of `SOURCES`."""

from functools import cache

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.ingest.records import Candidate, Input
from jp_enterprise_query.ingest.sources import gbizinfo_details as activities
from jp_enterprise_query.ingest.sources.edinet import Edinet
from jp_enterprise_query.ingest.sources.gbizinfo import Gbizinfo
from jp_enterprise_query.ingest.sources.gbizinfo_details import Finance, Offices
from jp_enterprise_query.ingest.sources.invoice import Invoice
from jp_enterprise_query.ingest.sources.licences import PREFIX, Licences
from jp_enterprise_query.ingest.sources.own_list import OwnList
from jp_enterprise_query.ingest.sources.providers import Kaigo, Wam
from jp_enterprise_query.ingest.sources.register import Register
from jp_enterprise_query.ingest.sources.shokuba import Shokuba
from jp_enterprise_query.ingest.sources.source import Source

SOURCES: tuple[Source, ...] = (
    Register(),
    Edinet(),
    Gbizinfo(),
    Offices(),
    Finance(),
    activities.Subsidies(),
    activities.Contracts(),
    activities.Patents(),
    activities.Awards(),
    activities.Certifications(),
    Shokuba(),
    Invoice(),
    Wam(),
    Kaigo(),
    Licences(),
)


def recognise(candidate: Candidate) -> Input | None:
    """A table that no official source claims is one of the user's own lists."""
    if found := next(filter(None, (source.recognise(candidate) for source in SOURCES)), None):
        return found
    for source in sorted(SOURCES, key=lambda source: -source.resemblance(candidate)):
        source.refuse_if_changed(candidate)
    if candidate.kind == "licences":
        raise BadRequest(
            "{name} has no headings of a list of licences. Name its columns with <map> "
            "HEADER=name, HEADER=sites and HEADER=licences.",
            name=candidate.table.name,
        )
    return OwnList.of_table(candidate).recognise(candidate)


@cache
def source_named(name: str) -> Source:
    official = next((source for source in SOURCES if source.name == name), None)
    return official or (Licences(name) if name.startswith(PREFIX) else OwnList(name))
