"""Which rows of a list repeat an earlier one, whether or not their company was found."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from jp_enterprise_query.japanese.addressees import addressee
from jp_enterprise_query.japanese.addresses import parse_address
from jp_enterprise_query.japanese.identifiers import number_in, telling_phones
from jp_enterprise_query.japanese.names import name_key, parse_name
from jp_enterprise_query.japanese.streets import street_key, with_grid_in_full
from jp_enterprise_query.japanese.websites import site_key
from jp_enterprise_query.search.matching.entries import Entry
from jp_enterprise_query.search.matching.matcher import Match

_Identity = tuple[str | None, str | None]  # a corporate number and a legal form, where known


def first_rows(rows: Iterable[tuple[Entry, Match]]) -> list[int]:
    """For each row, the position of the first that is the same company, which may be its own."""
    firsts: list[int] = []
    known: dict[int, _Identity] = {}  # of each first row, from all the rows that repeat it
    by_number: dict[str | None, int] = {}
    by_clue: dict[tuple[str, ...], set[int]] = defaultdict(set)
    for position, (entry, match) in enumerate(rows):
        name = addressee(entry.name)
        number = match.company.corporate_number if match.company else None
        number = number or (None if match.candidates else number_in(entry.corporate_number))
        form = parse_name(name).legal_form
        seen = [by_clue[name_key(name), *clue] for clue in _clues(entry, number)] if name else []
        alike = (n for earlier in seen for n in earlier if _agree((number, form), known[n]))
        first = by_number.get(number, min(alike, default=position))
        before = known.get(first, (None, None))
        known[first] = before[0] or number, before[1] or form
        if number:
            by_number[number] = first
        for earlier in seen:
            earlier.add(first)
        firsts.append(first)
    return firsts


def _agree(ours: _Identity, theirs: _Identity) -> bool:
    return all(None in pair or pair[0] == pair[1] for pair in zip(ours, theirs, strict=True))


def _clues(entry: Entry, number: str | None) -> Iterator[tuple[str, ...]]:
    """What, beside the name, tells one company from its namesakes."""
    address = parse_address(entry.address)
    street = street_key(with_grid_in_full(address.rest))
    place = address.city or address.prefecture or ""
    clues = {
        "address": place + street,
        "phone": min(telling_phones(entry.phone), default=""),
        "site": site_key(entry.website) or site_key(entry.email),
    }
    yield from ((kind, clue) for kind, clue in clues.items() if clue)
    if not (number or any(clues.values())):
        yield "nothing", entry.postal_code
