"""Fields with few enough values for each to have a bitmap."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import compress
from operator import itemgetter
from typing import Any

from pyroaring import BitMap

from jp_enterprise_query.corpus.company import Value
from jp_enterprise_query.corpus.fields.field import (
    Comparison,
    Field,
    Lookup,
    Part,
    Reader,
    Records,
    Split,
    from_rows,
    union,
)
from jp_enterprise_query.corpus.fields.texts import MultiValued
from jp_enterprise_query.messages import YES_OR_NO, Message, joined

COMPANY_FORMS = (
    "株式会社",
    "有限会社",
    "合同会社",
    "合名会社",
    "合資会社",
    "相互会社",
    "外国会社等",
)
# The register has a code for each of these, or the name must say it. The rest is "other" there.
_ALWAYS_STATED = {*COMPANY_FORMS, "国の機関", "地方公共団体"}

_NEGATED = r"(?i)\s*(?:[-−－‐―!！≠]|not\s)\s*(.+)|(.+?)\s*(?:以外|を?除く|を?除外)\s*"

YES = ("yes", "true", "1", "y", "はい", "有", "有り", "あり", "○", "〇", "◯", "該当")
NO = ("no", "false", "0", "n", "いいえ", "無", "無し", "なし", "×", "非該当")


class NoSuchValue(ValueError):
    """No company has this value of a category, which cannot be told from a typing mistake."""


class NegatedValue(Exception):
    """-東京 and 東京以外 must not be read as 東京."""

    def __init__(self, value: str) -> None:
        super().__init__(value)
        self.value = value


def refuse_negation(text: str) -> None:
    if found := re.fullmatch(_NEGATED, text[:200]):
        raise NegatedValue(found[1] or found[2])


class Category(Field):
    def parse(self, text: str) -> Value | None:
        if not self.choices or text in self.choices:
            return text
        from jp_enterprise_query.japanese.folding import fold_text

        if (text := fold_text(text)) not in self.choices:
            raise ValueError(Message("not one of {choices}", choices=joined(self.choices)))
        return text

    def keys_of(self, value: Any) -> Iterable[str]:
        return (str(value),)

    def indexed(self, records: Records) -> Iterable[Hashable]:
        """What `keys_of` is given for each row."""
        return map(itemgetter(self.key), records.values())

    def index_keys(self, records: Records) -> Mapping[str, Sequence[int]]:
        alike = defaultdict(list)
        for row, value in zip(records, self.indexed(records), strict=True):
            alike[value].append(row)
        members: dict[str, list[int]] = defaultdict(list)
        for value, rows in alike.items():
            for key in self.keys_of(value):
                members[key] += rows
        return members

    def members(self, index: Lookup) -> Mapping[Any, BitMap]:
        """The rows of each value."""
        return {key: index.having(self.key, key) for key in index.keys(self.key)}

    def compare(self, index: Lookup, operator: str, texts: Sequence[str]) -> Comparison:
        if operator == "~":
            from jp_enterprise_query.japanese.folding import fold_text

            members, wanted = self.members(index).items(), list(map(fold_text, texts))
            found = (rows for key, rows in members if any(map(fold_text(key).count, wanted)))
            return from_rows(index, self, union(found), texts)
        present = list(self.choices or index.keys(self.key))
        values = list(dict.fromkeys(v for text in texts for v in self._resolve(text, present)))
        passing = union(index.having(self.key, value) for value in values)
        return from_rows(index, self, passing, values)

    def matching(self, text: str, present: Sequence[str]) -> list[str]:
        """The values that a typed text stands for."""
        from jp_enterprise_query.japanese.folding import fold

        # Series A is SeriesA, but not Series A+.
        keys = [re.sub(r"(?![+-]+$)[\W_]", "", fold(value)) for value in (text, *present)]
        return [value for value, key in zip(present, keys[1:], strict=True) if key == keys[0]]

    def _resolve(self, text: str, present: Sequence[str]) -> list[str]:
        if text not in present:
            refuse_negation(text)
        if values := self.matching(text, present):
            return values
        raise self.no_such_value(text, present)

    def no_such_value(self, text: str, present: Sequence[str]) -> NoSuchValue:
        if not present:
            return NoSuchValue(
                Message(
                    "no company here has a known {field}, so nothing can match", field=self.noun
                )
            )
        from jp_enterprise_query.japanese.classification import nearest

        return NoSuchValue(
            Message(
                "no {field} here matches {text!r}. The nearest are {values}.\nList them all with "
                "<group_by> {name}, or search descriptions with company-grep",
                field=self.noun,
                text=text[:80],
                values=joined(nearest(text, present)),
                name=self.name,
            )
        )

    def parts(self, index: Lookup, rows: BitMap) -> Iterator[Part]:
        yield from (Part({self.name: value}, its) for value, its in self.members(index).items())
        yield Part({self.name: None}, rows - index.known(self.key))

    def splits(self, index: Lookup, descending: bool) -> Iterator[Split] | None:
        return self._in_order(index, descending)

    def _in_order(self, index: Lookup, descending: bool) -> Iterator[Split]:
        yield index.known(self.key), True
        members = self.members(index)
        for value in sorted(members, key=self.sort_key, reverse=descending):
            yield members[value], True


class LegalForm(Category):
    def matching(self, text: str, present: Sequence[str]) -> list[str]:
        from jp_enterprise_query.japanese.names import forms_meant, read_legal_form

        if not (forms := forms_meant(text)):
            return [text] if text in present or text in _ALWAYS_STATED else []
        # A list's own column may spell a form in any way: ㈱, NPO法人, 医療法人社団.
        return [*forms, *(value for value in present if read_legal_form(value) in forms)]

    def compare(self, index: Lookup, operator: str, texts: Sequence[str]) -> Comparison:
        from jp_enterprise_query.japanese.names import read_legal_form, read_subtype

        comparison = super().compare(index, operator, texts)
        if operator != "=":
            return comparison
        if any(map(read_subtype, texts)):
            return self._with_subtypes(index, texts)
        if not _ALWAYS_STATED.issuperset(read_legal_form(v) or v for v in comparison.values):
            return comparison
        # A temple whose name states no form may be a 宗教法人, but is surely no 株式会社.
        return comparison.ruling_out(index.lacking(self.key))

    def _with_subtypes(self, index: Lookup, texts: Sequence[str]) -> Comparison:
        from jp_enterprise_query.japanese.names import read_subtype

        subtypes = list(filter(None, map(read_subtype, texts)))
        others = super().compare(index, "=", [text for text in texts if not read_subtype(text)])
        of_the_form = super().compare(index, "=", subtypes).test(index.live)[0]
        passing = super().compare(index, "~", subtypes).test(of_the_form)[0]
        for batch, names in index.cells("name", of_the_form):
            passing.update(compress(batch, (any(map(name.count, subtypes)) for name in names)))
        passing |= others.test(index.live)[0]
        # 社会 must be in the name, but 社団 and 財団 may be left out of it.
        vague = BitMap() if set(subtypes) == {"社会医療法人"} else of_the_form - passing
        judged = index.known(self.key) - vague
        return Comparison(
            lambda rows: (rows & passing, rows - judged), [*subtypes, *others.values], self.name
        )


class Tags(MultiValued, Category):
    """Several values, each of which is filtered and grouped on its own."""

    def parse(self, text: str) -> Value | None:
        return super().parse(text if re.search("[;；|\n]", text) else re.sub("[、,，]", ";", text))

    def keys_of(self, value: Any) -> Iterable[str]:
        return value if isinstance(value, tuple) else ()

    def splits(self, index: Lookup, descending: bool) -> None:
        return None


class Flag(Category):
    """Yes, no or unknown."""

    operators = ("=",)
    sql_type = "INTEGER"
    is_encoded = sorts_down = True

    def parse(self, text: str) -> Value | None:
        from jp_enterprise_query.japanese.folding import fold_text

        for answer, words in ((True, (*YES, *self.means_yes)), (False, (*NO, *self.means_no))):
            if text in words or fold_text(text) in map(fold_text, words):
                return answer
        raise ValueError(Message("neither yes nor no"))

    def reader(self, yen_unit: int = 1) -> Reader:
        read = super().reader()
        return lambda text: False if text.strip() in NO else read(text)  # elsewhere なし is a blank

    def from_sql(self, stored: Any) -> Value:
        return bool(stored)

    def keys_of(self, value: Any) -> Iterable[str]:
        return (self.show(value),)

    def members(self, index: Lookup) -> Mapping[Any, BitMap]:
        return {answer: index.having(self.key, self.show(answer)) for answer in (True, False)}

    def compare(self, index: Lookup, operator: str, texts: Sequence[str]) -> Comparison:
        answers, members = list(map(self.parse, texts)), self.members(index)
        passing, judged = union(members[each] for each in answers), members[True] | members[False]
        return Comparison(lambda rows: (rows & passing, rows - judged), answers, self.name)

    def show(self, value: Value) -> str:
        return YES_OR_NO[bool(value)]


class Mark(Flag):
    """A flag that is stored only where it is yes, so that it is never unknown."""

    sorts_down = False

    def reader(self, yen_unit: int = 1) -> Reader:
        read = super().reader()
        return lambda text: read(text) or None

    def members(self, index: Lookup) -> Mapping[Any, BitMap]:
        return {True: index.known(self.key), False: index.live - index.known(self.key)}

    def parts(self, index: Lookup, rows: BitMap) -> Iterator[Part]:
        return (Part({self.name: answer}, its) for answer, its in self.members(index).items())
