"""What the lists with a row for each site share: whose row it is, and the sum of one's rows."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from jp_enterprise_query.corpus.company import ALSO_KNOWN_AS, Company
from jp_enterprise_query.corpus.name_evidence import is_spelling
from jp_enterprise_query.corpus.sites import CONTACTS, LICENCES, SITES, Site, nearest, place_of
from jp_enterprise_query.ingest.records import Record, Rejected, Skipped
from jp_enterprise_query.ingest.sources.source import Source
from jp_enterprise_query.japanese.addresses import Address, address_key
from jp_enterprise_query.japanese.identifiers import own_website, phone_numbers, telling_phones
from jp_enterprise_query.japanese.names import legal_form_of, name_key
from jp_enterprise_query.messages import Message

PERHAPS_A_PERSON = Message(
    "a private person, or an operator with no legal form and no number of its own"
)

# The share of two names' characters that must agree, by whether one contains the other.
_RATIO_IF_CONTAINED, _RATIO_OTHERWISE = 0.6, 0.85

_MOST_SITES = 500  # names that are kept of one service or city


@dataclass(slots=True)
class SiteRow:
    """A record's detail: who the row says that it is about, and what it says of the site."""

    names: tuple[str, ...]  # the operator's as written, and perhaps its reading
    address: str  # the operator's
    site: Site
    licences: tuple[str, ...] = ()
    company: Company = field(default_factory=lambda: Company({}))  # once it is checked


def site_of(name: str, where: Address, phone: str, website: str) -> Site:
    telling = telling_phones(phone)
    number = next((each for each in phone_numbers(phone) if each in telling), "")
    phone = phone if number and phone.replace("-", "") == number else number
    website = next(iter((own_website(website) or "").split()), "") if website else ""
    place = place_of(where) if phone or website else ""
    return Site(phone, website, place, " ".join(name[:100].split()))


class SiteList(Source):
    creates_companies = False
    dates_records = True
    joins_by_name = True
    per_topic: tuple[str, ...] = (SITES, CONTACTS)

    def check(self, record: Record, company: Company) -> None:
        """Operators type their numbers themselves, and some give their city's or their parent's."""
        row: SiteRow = record.detail
        row.company = company
        if is_about(row, company):
            return
        if not legal_form_of(name := row.names[0]):
            raise Skipped(PERHAPS_A_PERSON)
        raise Rejected(
            Message(
                "the number is that of {name}, not of {written}",
                name=company.name,
                written=name[:80],
            )
        )


def is_about(row: SiteRow, company: Company) -> bool:
    """Whether the operator's name or address bears out the number that it gave."""
    if row.names[0] in ("", company.name):
        return True
    known = [company.name, company.text("kana"), company.text("name_en"), *company.former_names]
    known += company.texts(ALSO_KNOWN_AS)
    pairs = ((name_key(a), name_key(b)) for a in row.names for b in known)
    return (
        any(_are_alike(a, b) for a, b in pairs if a and b)
        or _is_a_branch_of(row.names[0], company)
        or bool(row.address and address_key(row.address) == address_key(company.text("address")))
    )


def by_topic(records: Iterable[Record]) -> Mapping[str, Mapping[str, set[str]]]:
    """For each service or city: the licences, the sites' names, and the nearest site's contacts."""
    rows: dict[str, list[SiteRow]] = defaultdict(list)
    for record in records:
        for topic in record.topics:
            rows[topic].append(record.detail)
    return {topic: _summed(its) for topic, its in rows.items()}


def _summed(rows: list[SiteRow]) -> dict[str, set[str]]:
    company, sites = rows[0].company, {row.site for row in rows}
    names = sorted({site.name for site in sites} - {""})[:_MOST_SITES]
    best = filter(None, (nearest(sites, having, company.values) for having in ("phone", "website")))
    own = name_key(company.name)
    return {
        LICENCES: {kind for row in rows for kind in row.licences},
        SITES: {name for name in names if name_key(name) != own},
        CONTACTS: {str(site._replace(name=site.name or company.name)) for site in best},
    }


def _is_a_branch_of(name: str, company: Company) -> bool:
    """Its legal name may be followed by a branch or by the site's own name."""
    words = name.split()
    starts = ("".join(words[:n]) for n in range(1, len(words)))
    return any(is_spelling(each, company) for each in (name, *filter(legal_form_of, starts)))


def _are_alike(a: str, b: str) -> bool:
    """札幌市社会福祉協議会 is neither 札幌市 nor 北海道社会福祉協議会."""
    enough = _RATIO_IF_CONTAINED if a in b or b in a else _RATIO_OTHERWISE
    return a == b or SequenceMatcher(None, a[:100], b[:100]).ratio() >= enough
