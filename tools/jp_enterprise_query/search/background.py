"""What a profile tells beside a company's fields: its changes, its sources and its own columns."""

from pathlib import Path

from jp_enterprise_query.corpus.change_log import ChangeLog, without_repeats
from jp_enterprise_query.corpus.company import ACCOUNTS
from jp_enterprise_query.corpus.freshness import Freshness
from jp_enterprise_query.index import layout
from jp_enterprise_query.index.changes import read_logged
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.search.page import Hit, Page


def with_background(
    state: Path, index: Index, freshness: Freshness, page: Page, with_own: bool
) -> tuple[Hit, ...]:
    """Without `with_own`, nothing tells that a company is in one of the user's account lists."""
    log, hits = ChangeLog(state), []
    marks = index.log_marks if log.continues(index.log_marks) else {}
    for company in page.companies:
        [(number, row)] = index.rows_of([company.corporate_number]).items()
        dates = freshness.narrowed([company.text("prefecture")]).sources.items()
        own = company.extra.items() if with_own else ()
        details = {
            "changes": without_repeats(read_logged(index.db, log, marks, [number])),
            "dates": {
                source: its
                for source, its in dates
                if row in index.having(layout.SOURCES, source)
                and (with_own or not source.startswith(ACCOUNTS))
            },
            "own": {name: its for name, its in own if row not in index.having(layout.SPARE, name)},
        }
        hits.append(Hit(company, details))
    return tuple(hits)
