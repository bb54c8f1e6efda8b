"""The industry as it is stated, and the class and sector that follow from it."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from pyroaring import BitMap

from jp_enterprise_query.corpus.company import EXTRA, Estimate, Value
from jp_enterprise_query.corpus.fields.categories import Category, NoSuchValue, refuse_negation
from jp_enterprise_query.corpus.fields.field import Comparison, Lookup, Verdict, union
from jp_enterprise_query.corpus.sites import LICENCES
from jp_enterprise_query.messages import Message

if TYPE_CHECKING:
    from jp_enterprise_query.japanese.classification import Span
    from jp_enterprise_query.japanese.industries import Request

INDUSTRY, SUB_INDUSTRY, JSIC = "industry", "sub_industry", "jsic"
CLASSES = "(classes)"  # the bitmaps of all that is stated of a company's industry, by span

_UNINFORMATIVE = ("不明", "その他", "未分類", "未設定")
_KEPT_INDUSTRY = r"業種 \(\S+\)"  # a less trusted source's
_CLASS_COLUMN = r"(?i)(?:(?:日本標準)?産業[大中小細]?分類|jsic)[ _]?(?:コード|番号|名|code)?"


class Industry(Category):
    """A request matches the values that contain it, and the members of a group that it names."""

    def matching(self, text: str, present: Sequence[str]) -> list[str]:
        from jp_enterprise_query.japanese.classification import match_industries

        return match_industries(text, present)


class MainIndustry(Industry):
    """A request also matches the companies whose class lies within its own."""

    def estimate(self, values: Mapping[str, Value], guess: Estimate | None) -> Estimate | None:
        return _estimated_sector(values, guess)

    def show(self, value: Value) -> str:
        if not "A" <= str(value)[:1] <= "T":  # which spares most searches two tables
            return str(value)
        from jp_enterprise_query.japanese.classification import name_of
        from jp_enterprise_query.japanese.industries import is_coded, stated_spans

        if not is_coded(str(value)):
            return str(value)
        return "; ".join(dict.fromkeys(name_of(span.code) for span in stated_spans(str(value))))

    def compare(self, index: Lookup, operator: str, texts: Sequence[str]) -> Comparison:
        if operator != "=":
            return super().compare(index, operator, texts)
        every, passing, vague, read = _classes(index), BitMap(), BitMap(), []
        notes: list[str] = []
        licensed: dict[str, BitMap] = {}
        for text in texts:
            request, values = self._read(index.stated, text)
            in_words = union(index.stated.having(self.key, value) for value in values)
            # Some class of nearly every sector has 金属 in its name, which says nothing of 化学.
            classes = {s: its for s, its in every.items() if request.is_class or len(s.codes) == 1}
            in_class, wider = _judge(every, request.span)[0], _judge(classes, request.span)[1]
            by_licence = _licensed(index.stated, text, request)
            licensed |= by_licence if index is not index.stated else {}
            if not (
                in_words or in_class or by_licence or self._is_recognised(index, text, request.span)
            ):
                raise self.no_such_value(text, index.keys(self.key))
            notes += _wider_class_notes(classes, request.span)
            if not request.is_word:  # a term of the user's own is in no class that is known
                wider |= index.known(self.key) - union(every.values())
            passing, vague = passing | in_words | in_class, vague | wider
            read += values if in_class <= in_words and values else [*values, request.label]
        vague |= union(index.having(self.key, value) for value in _UNINFORMATIVE)
        stand_ins = {Estimate(k, f"licence: {k}"): rows - passing for k, rows in licensed.items()}
        passing |= union(licensed.values())
        vague, known = vague - passing, index.known(self.key) | index.known(CLASSES) | passing

        def test(rows: BitMap) -> Verdict:
            return rows & passing, (rows - known) | (rows & vague)

        noun = Message("exact {field}", field=self.noun) if vague else ""
        comparison = Comparison(test, list(dict.fromkeys(read)), self.name, notes=notes, noun=noun)
        return comparison._replace(estimated=union(stand_ins.values()), stand_ins=stand_ins)

    def no_such_value(self, text: str, present: Sequence[str]) -> NoSuchValue:
        from jp_enterprise_query.japanese.classification import label_of
        from jp_enterprise_query.japanese.industries import suggested_by

        if not (span := suggested_by(text)):
            return super().no_such_value(text, present)
        return NoSuchValue(
            Message(
                "no industry here matches {text!r}. It is a part of {industry}: write <industry> "
                "{code} for all of that, or <name> {text}",
                text=text[:80],
                industry=label_of(span.code),
                code=span.code,
            )
        )

    def _read(self, index: Lookup, text: str) -> tuple["Request", list[str]]:
        """The classes that a text asks for, and the values that it matches as words."""
        from jp_enterprise_query.japanese.industries import Request, is_coded, read_request

        if text not in (present := index.keys(self.key)):
            refuse_negation(text)
        if text in present and text.isdecimal():  # one of the user's own codes
            return Request(text), [text]
        request = read_request(text)
        in_words = [value for value in present if request.is_word and not is_coded(value)]
        return request, self.matching(text, in_words)

    def _is_recognised(self, index: Lookup, text: str, span: "Span") -> bool:
        """Whether a text with no match is still no typo: it is a class, or estimates match it."""
        return bool(_class_in(text) or _judge(_classes(index.with_estimates), span)[0])


class Jsic(Category):
    """The code of the main industry, as far as it is known."""

    is_derived = True

    def derive(self, values: Mapping[str, Value]) -> Value | None:
        # The exchange's サービス業 crosses divisions, and another source may tell which.
        return _first_code(spans) if (spans := stated_classes(values)) else None

    def estimate(self, values: Mapping[str, Value], guess: Estimate | None) -> Estimate | None:
        if not (guess and _estimated_sector(values, guess)):
            return None
        return Estimate(_code_of(guess.value), guess.basis)

    def compare(self, index: Lookup, operator: str, texts: Sequence[str]) -> Comparison:
        if operator != "=":
            return super().compare(index, operator, texts)
        if not all(codes := list(map(_class_in, texts))):
            raise ValueError(Message("it is no class such as D, D06 or 総合工事業"))
        return Comparison(_in_any_class(index, codes), codes, self.name)


class Sector(Category):
    """The name of the JSIC code's division."""

    is_derived = True

    def derive(self, values: Mapping[str, Value]) -> Value | None:
        return _division(values[JSIC]) if JSIC in values else None

    def sql_columns(self) -> str:
        from jp_enterprise_query.japanese.classification import DIVISIONS

        cases = " ".join(f"WHEN '{code}' THEN '{_division(code)}'" for code in DIVISIONS)
        return f"{super().sql_columns()} AS (CASE substr({JSIC}, 1, 1) {cases} END)"

    def sql_cells(self, records: Sequence[Mapping[str, Value]]) -> dict[str, list[Any]]:
        return {}

    def estimate(self, values: Mapping[str, Value], guess: Estimate | None) -> Estimate | None:
        return _estimated_sector(values, guess)

    def matching(self, text: str, present: Sequence[str]) -> list[str]:
        from jp_enterprise_query.japanese.industries import read_request

        span = read_request(text).span
        if span.but or any(len(code) > 1 for code in span.codes):
            raise ValueError(
                Message("{text} is only a part of a sector; write <industry> {text}", text=text)
            )
        return list(map(_division, span.codes))

    def compare(self, index: Lookup, operator: str, texts: Sequence[str]) -> Comparison:
        from jp_enterprise_query.japanese.classification import DIVISIONS

        comparison = super().compare(index, operator, texts)
        names = comparison.values  # no division's name is a part of another's
        codes = [code for code in DIVISIONS if any(map(_division(code).count, names))]
        return comparison._replace(test=_in_any_class(index, codes)) if codes else comparison


def _classes(index: Lookup) -> dict["Span", BitMap]:
    from jp_enterprise_query.japanese.classification import Span

    return {Span.of(key): index.having(CLASSES, key) for key in index.keys(CLASSES)}


def _licensed(index: Lookup, text: str, request: "Request") -> dict[str, BitMap]:
    """The holders of each kind of licence that lies within what is asked for, or has its name."""
    if not (kinds := index.keys(LICENCES)):
        return {}
    from jp_enterprise_query.japanese.licence_kinds import kind_in

    def is_meant(name: str) -> bool:
        span = kind.span if (kind := kind_in(name)) else None
        return name == text or bool(
            span and span.codes and request.span.codes and request.span.holds(span)
        )

    return {name: index.having(LICENCES, name) for name in filter(is_meant, kinds)}


def _in_any_class(index: Lookup, codes: Sequence[str]) -> Callable[[BitMap], Verdict]:
    """A company passes by any industry that it states, not by the first alone."""
    from jp_enterprise_query.japanese.classification import Span

    passing, vague = _judge(_classes(index), Span(tuple(codes)))
    judged = passing | (index.known(CLASSES) - vague)
    return lambda rows: (rows & passing, rows - judged)


def stated_classes(values: Mapping[str, Value]) -> tuple["Span", ...]:
    """What the sources state, the main industry first, each as exactly as any of them has it."""
    if not (keys := _industry_keys(tuple(values))):
        return ()
    texts = tuple([(str(values[key]), is_code) for key, is_code in keys])
    return _classes_of(texts, str(values.get(SUB_INDUSTRY, "")))


@lru_cache(maxsize=4096)
def _classes_of(texts: tuple[tuple[str, bool], ...], sub_industry: str) -> tuple["Span", ...]:
    from jp_enterprise_query.japanese.industries import spans_of_a_code, stated_spans

    spans = [
        span
        for text, is_code in texts
        for span in (spans_of_a_code if is_code else stated_spans)(text)
    ]
    # Alone, a sub-industry may name the customers' trade: 物流 under SaaS.
    finer = [*spans, *stated_spans(sub_industry)]
    return tuple(dict.fromkeys(_finest(span, finer) for span in spans))


@lru_cache(maxsize=4096)
def _first_code(spans: tuple["Span", ...]) -> str | None:
    return next(filter(None, (span.code for span in spans)), None)


def _finest(span: "Span", others: Sequence["Span"]) -> "Span":
    for other in others:
        if span.holds(other) and not other.holds(span):
            span = other
    return span


@lru_cache(maxsize=1024)
def _industry_keys(keys: tuple[str, ...]) -> list[tuple[str, bool]]:
    """The keys that state an industry, each with whether its column holds JSIC classes."""
    own = {key: key.removeprefix(EXTRA) for key in keys if key.startswith(EXTRA)}
    found = [(INDUSTRY, False)] if INDUSTRY in keys else []
    found += ((key, False) for key, header in own.items() if re.fullmatch(_KEPT_INDUSTRY, header))
    found += ((key, True) for key, header in own.items() if re.fullmatch(_CLASS_COLUMN, header))
    return found


def _estimated_sector(values: Mapping[str, Value], guess: Estimate | None) -> Estimate | None:
    if guess is None or INDUSTRY in values or JSIC in values:
        return None
    return Estimate(_division(guess.value), guess.basis)


@lru_cache(maxsize=4096)
def _code_of(span: Value) -> str:
    from jp_enterprise_query.japanese.classification import Span

    return Span.of(str(span)).code


@lru_cache(maxsize=4096)
def _division(code: Value) -> str:
    from jp_enterprise_query.japanese.classification import name_of

    return name_of(str(code)[0])


def _class_in(text: str) -> str:
    from jp_enterprise_query.japanese.classification import read_code, read_name

    return read_code(text) or read_name(text) or ""


def _wider_class_notes(classes: Mapping["Span", BitMap], wanted: "Span") -> list[str]:
    """A note on the nearest wider class, whose companies cannot be judged."""
    from jp_enterprise_query.japanese.industries import as_request

    wider = [span for span in classes if wanted.codes and wanted.holds(span) is None]
    nearest = max(
        wider, key=lambda span: (max(map(len, span.codes)), len(classes[span])), default=None
    )
    if not (nearest and (label := as_request(nearest))):
        return []
    return [
        Message(
            "Some companies are known only by a wider class. To include those of the nearest, "
            "use <industry> {label}.",
            label=label,
        )
    ]


def _judge(classes: Mapping["Span", BitMap], wanted: "Span") -> Verdict:
    verdicts = [(wanted.holds(span), rows) for span, rows in classes.items() if wanted.codes]
    return (
        union(rows for verdict, rows in verdicts if verdict),
        union(rows for verdict, rows in verdicts if verdict is None),
    )
