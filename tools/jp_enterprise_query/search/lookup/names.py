"""The look-up behind --name, `show`, `similar` and `favorites add`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from pyroaring import BitMap

from jp_enterprise_query.corpus.company import Company
from jp_enterprise_query.corpus.fields.field import union
from jp_enterprise_query.corpus.fields.texts import Name
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.index.layout import SOUND, WHOLE_NAME
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.japanese.name_variants import addressee, other_names, respellings
from jp_enterprise_query.japanese.names import name_key
from jp_enterprise_query.japanese.short_names import also_called, as_head_of_a_group
from jp_enterprise_query.messages import Message, joined
from jp_enterprise_query.search.lookup import fit
from jp_enterprise_query.search.lookup.fit import Fit, TypedName, names_of, prominence
from jp_enterprise_query.search.lookup.guesses import guesses, large
from jp_enterprise_query.search.order import largest

# scripts/measure_lookups.py shows the effect of these, which are in the points of `fit`.
_ENOUGH, _LEAD = 4.5, 1.0  # to be taken without asking
_SURE = 9.0  # which no guess could beat, so none is made
_BY_NUMBER, _CLOSED, _RESPELT = 20.0, 3.0, 0.5
_SHORT_NAME, _SHARED_OPENING = 7.0, 1.0  # 関電 is 関西電力, and only the opening of 関電工
_GUESS_BESIDE_A_NAME = 2.0

_MOST_READ = 100  # of the largest that have the name whole, at its start, or anywhere
_OFFERED, _MOST_WORDS = 5, 6


class Found(NamedTuple):
    row: int
    company: Company
    fit: Fit
    score: float
    text: str  # as typed

    @property
    def applied(self) -> dict[str, str]:
        number, name = self.company.corporate_number, self.company.name
        return {"corporate_number": number, "name": name, "by": self.fit.by}


class NameSearch:
    """The companies that one text names. Raises ValueError if it can be no name."""

    def __init__(self, index: Index, text: str) -> None:
        self._index, self._text = index.stated, text
        self._as_typed = Name.rows_named(index, text, whole=False)
        self._typed = TypedName(text)
        self._identified = index.identified(text)
        name = addressee(text)
        others = [name, *other_names(name)] if name else []
        others += [respelt for each in others for respelt in respellings(each)]
        self._others = list({name_key(each): TypedName(each) for each in others[::-1]}.values())
        self._others = [each for each in self._others if each.key not in ("", self._typed.key)]
        words = [key for word in text.split() if (key := name_key(word))]
        self._words = words if len(words) > 1 and min(map(len, words)) > 1 else []

    @cached_property
    def rows(self) -> BitMap:
        """Those that match. The rule does not depend on what else does, so counts add up."""
        index, rows = self._index, self._as_typed | self._whole
        for other in self._others:
            if len(other.key) > len(self._typed.key):  # spelt out, where the others are cut short
                rows |= index.with_name(other.key)
        if self._words:
            rows |= BitMap.intersection(*map(index.with_name, self._words))
        return rows

    @cached_property
    def _whole(self) -> BitMap:
        keys = [*self._typed.keys, *(other.key for other in self._others)]
        others = self._identified, self._by_sound, BitMap(self._shortened)
        return self._index.with_any_name(keys).union(*others)

    @cached_property
    def _by_sound(self) -> BitMap:
        return union(self._index.named([SOUND + key]) for key in self._typed.keys)

    @cached_property
    def _shortened(self) -> dict[int, Company]:
        return known_as(self._index, self._typed.key)

    def starting(self) -> BitMap:
        key = self._typed.key  # one character starts too many names to list them
        return self._index.named([WHOLE_NAME + key], prefix=len(key) > 1)

    def likeliest(self, rows: BitMap, most_read: int = _MOST_READ) -> list[Found]:
        """The first few hundred of these matches, in order."""
        index, parts = self._index, [rows]
        if len(rows := rows & self.rows) > most_read:
            whole, form = rows & self._whole, self._typed.parsed.legal_form or ""
            parts = [whole, whole & index.having("legal_form", form), rows & self.starting()]
            parts += [rows, rows & self._identified]
        chosen = list(union(largest(index, part & rows, most_read) for part in parts))
        companies = zip(chosen, index.companies_at(chosen), strict=True)
        return in_order(
            self._found(row, each, max(self._fits(row, each))) for row, each in companies
        )

    def _fits(self, row: int, company: Company) -> Iterator[Fit]:
        typed = self._typed
        yield Fit(0, fit.PART, is_enough=False)
        yield from typed.fits(company)
        for other in self._others:
            yield from (each.less(_RESPELT) for each in other.fits(company))
        if row in self._identified:
            is_number = len(self._text) > len("7203.T")
            yield Fit(_BY_NUMBER, fit.NUMBER if is_number else fit.CODE, is_whole=True)
        if row in self._by_sound:
            yield Fit(fit.WHOLE - 1, fit.READING, is_whole=True)
        if row in self._shortened:
            cost = _SHARED_OPENING * name_key(company.name).startswith(typed.key)
            cost += fit.OTHER_FORM * bool(typed.parsed.legal_form)
            yield Fit(_SHORT_NAME - cost, fit.SHORT, is_whole=True)
        for key in (name_key(name) for _, name in names_of(company) if self._words):
            if all(word in key for word in self._words):
                share = min(1, len(typed.key) / len(key))
                yield Fit(fit.WORD + key.startswith(self._words[0]) + share, fit.PART)

    def guessed(self, passing: Callable[[BitMap], BitMap], matches: BitMap) -> list[Found]:
        """By a slip, an abbreviation or a brand, unless one of the matches leaves no doubt."""
        named = [each for each in self.likeliest(matches & self._whole) if each.fit.is_whole]
        if named and named[0].score >= _SURE:
            return []
        is_named = any(not each.company["closed"] for each in named)
        found = guesses(self._index, self._typed, passing, is_named)
        cost = _GUESS_BESIDE_A_NAME * is_named
        return [
            self._found(row, company, its.less(cost * (its.by != fit.SITE)))
            for row, company, its in found
        ]

    def _found(self, row: int, company: Company, its: Fit) -> Found:
        is_gone = any(map(company.text, ("closed", "hidden", "dropped")))
        score = its.points + prominence(company) - _CLOSED * is_gone
        return Found(row, company, its, score, self._text)

    def best(self) -> Found:
        """The clear best, or else an error that lists the likeliest."""
        found = in_order([*self.likeliest(self.rows), *self.guessed(BitMap, self.rows)])
        if not found:
            raise BadRequest(
                "No company here is called {name}. Try a part of the name, or look for the word "
                "with `company-grep`.",
                name=self._text,
            )
        best, *others = found
        is_clear = not others or best.score - others[0].score >= _LEAD
        if (
            is_clear
            and best.fit.is_enough
            and best.fit.points + prominence(best.company) >= _ENOUGH
        ):
            return best
        raise BadRequest(
            "It is not clear which company {name} means. Give the number of one of these, or see "
            "more with `company-search --name`.\n{likeliest}",
            name=self._text,
            likeliest=joined((_described(each.company) for each in islice(found, _OFFERED)), "\n"),
        )


def look_up(index: Index, texts: Sequence[str]) -> dict[str, Found]:
    """The clear best for each. Together they may be one name, which a shell cut at its spaces."""
    try:
        if 1 < len(texts) <= _MOST_WORDS and index.with_any_name([name_key(" ".join(texts))]):
            return dict.fromkeys(texts, NameSearch(index, " ".join(texts)).best())
        return {text: NameSearch(index, text).best() for text in texts}
    except ValueError as error:
        raise BadRequest("A name cannot be read: {error}.", error=error) from None


def known_as(index: Index, key: str) -> dict[int, Company]:
    """By row, the companies that the table gives this short name.

    One short form stands for another only in a large company's name: 日本電信電話 is now NTT.
    """
    in_full, others = (
        {each for name in names for each in (name, *as_head_of_a_group(name))}
        for names in also_called(key)
    )
    rows = list(index.with_any_name(in_full) | large(index, index.with_any_name(others)))
    return {
        row: company
        for row, company in zip(rows, index.companies_at(rows) if rows else (), strict=True)
        if any(
            kind not in (fit.READING, fit.ENGLISH) and name_key(name) in in_full | others
            for kind, name in names_of(company)
        )
    }


def in_order(found: Iterable[Found]) -> list[Found]:
    """The best first, and each company once. Ties go to the larger, and then by number."""
    once: dict[int, Found] = {}
    for each in sorted(found, key=_best_first):
        once.setdefault(each.row, each)
    return list(once.values())


def _best_first(found: Found) -> tuple[float, int, int, str]:
    company = found.company
    people, yen = (
        company.text("employees") or company.text("insured"),
        company.text("capital_yen"),
    )
    return -found.score, -int(people or -1), -int(yen or -1), company.corporate_number


def _described(company: Company) -> str:
    place = company.text("prefecture") + company.text("city") or company.text("address")[:20]
    words = [company.corporate_number, *(" ".join(t.split()) for t in (company.name, place))]
    return "  " + joined([*words, *[Message("(closed)")] * bool(company["closed"])], "  ")
