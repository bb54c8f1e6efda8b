"""Offline search over millions of Japanese companies.

The names in `__all__` are the Python API; everything else is private. They load on first use,
because every command imports this module.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from jp_enterprise_query.corpus.company import Company
    from jp_enterprise_query.errors import BadRequest, CompanyError, NoIndex
    from jp_enterprise_query.index.build import build
    from jp_enterprise_query.ingest.importer import ImportOptions, import_files
    from jp_enterprise_query.locations import DataFolder
    from jp_enterprise_query.search.clause import Clause
    from jp_enterprise_query.search.filters import Filters
    from jp_enterprise_query.search.matching.matcher import Match
    from jp_enterprise_query.search.matching.sheet import Entry
    from jp_enterprise_query.search.page import Hit, Page, View
    from jp_enterprise_query.search.searcher import Searcher

__all__ = [
    "BadRequest",
    "Clause",
    "Company",
    "CompanyError",
    "DataFolder",
    "Entry",
    "Filters",
    "Hit",
    "ImportOptions",
    "Match",
    "NoIndex",
    "Page",
    "Searcher",
    "View",
    "build",
    "import_files",
]

_HOMES = {
    "corpus.company": ("Company",),
    "errors": ("BadRequest", "CompanyError", "NoIndex"),
    "locations": ("DataFolder",),
    "index.build": ("build",),
    "ingest.importer": ("ImportOptions", "import_files"),
    "search.clause": ("Clause",),
    "search.filters": ("Filters",),
    "search.matching.sheet": ("Entry",),
    "search.matching.matcher": ("Match",),
    "search.page": ("Hit", "Page", "View"),
    "search.searcher": ("Searcher",),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
