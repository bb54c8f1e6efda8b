"""A company's shops and facilities, and which one's phone stands in for its own."""

from collections.abc import Iterable, Mapping
from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple

from jp_enterprise_query.corpus.company import Company, Estimate, Value

if TYPE_CHECKING:
    from jp_enterprise_query.japanese.addresses import Address

LICENCES, SITES, CONTACTS = "licences", "sites", "site_contacts"
_NONE = "-"


class Site(NamedTuple):
    """Its name is last, as only that may hold a space."""

    phone: str
    website: str
    place: str  # as `place_of` gives it
    name: str

    def __str__(self) -> str:
        """As `site_contacts` holds it."""
        return " ".join(part or _NONE for part in self)

    @classmethod
    def read(cls, text: str) -> "Site":
        parts = [*text.split(" ", 3), "", "", ""][:4]
        return cls(*("" if part == _NONE else part for part in parts))


def place_of(address: "Address") -> str:
    """An address down to its block, in one spelling: the nearer two are, the more they share."""
    from jp_enterprise_query.japanese.streets import street_key

    parts = address.prefecture or "", address.city or "", street_key(address.rest)
    return "".join("".join(parts).split())


def nearest(sites: Iterable[Site], having: str, values: Mapping[str, Value]) -> Site | None:
    """Of those that have a phone, or a website, the one at or nearest the company's address."""
    if len(sites := [site for site in sites if getattr(site, having)]) < 2:
        return sites[0] if sites else None
    from jp_enterprise_query.japanese.addresses import parse_address

    home = place_of(parse_address(Company(values).full_address))

    def farness(site: Site) -> tuple[bool, int, Site]:
        shared = takewhile(lambda pair: pair[0] == pair[1], zip(site.place, home, strict=False))
        return site.place != home, -sum(1 for _ in shared), site

    return min(sites, key=farness)


def from_a_site(field: str, values: Mapping[str, Value]) -> Estimate | None:
    contacts = values.get(CONTACTS)
    if not isinstance(contacts, tuple):
        return None
    site = nearest(map(Site.read, contacts), field, values)
    return site and Estimate(getattr(site, field), f"site: {site.name}")
