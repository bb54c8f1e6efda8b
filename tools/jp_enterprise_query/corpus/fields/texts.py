"""Fields of text, which have too many values for bitmaps. A filter reads the rows."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain, compress
from typing import Any

from pyroaring import BitMap

from jp_enterprise_query.corpus.company import Estimate, Value
from jp_enterprise_query.corpus.fields.field import (
    Cells,
    Comparison,
    Field,
    Lookup,
    Ordinals,
    Part,
    Reader,
    Records,
    Split,
    Verdict,
    as_written,
    from_rows,
    one_per_value,
    union,
)
from jp_enterprise_query.corpus.sites import from_a_site
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.messages import Message

MOST_GROUPS = 5000
MOST_BODIES = 100_000  # which take seconds to fold
_LONGEST_NAME = 200


class Text(Field):
    def parse(self, text: str) -> Value | None:
        return text

    def front_matter_reader(self) -> Reader:
        return as_written  # in a raw file NA is a blank, but here it is someone's English name

    def folded(self, texts: Collection[str]) -> Iterable[str]:
        """Each text in the form in which two spellings of one value are equal."""
        from jp_enterprise_query.japanese.folding import fold_text

        # Folding them as one text takes a third of the time.
        folded = fold_text("\n".join(texts)).split("\n")
        if len(folded) > len(texts) > 0:  # some have several lines
            return [fold_text(text.replace("\n", " ")) for text in texts]
        return folded

    def cells(self, index: Lookup, rows: BitMap) -> Iterator[Cells]:
        """Each row with each of its texts, a batch at a time."""
        return index.cells(self.key, rows)

    def operand(self, text: str) -> str:
        return str(self.parse(text))

    def compare(self, index: Lookup, operator: str, texts: Sequence[str]) -> Comparison:
        values = [self.operand(text) if operator == "=" else text for text in texts]
        if not all(wanted := set(self.folded(values))):
            raise ValueError(Message("nothing in it can be compared"))
        pattern = re.compile("|".join(map(re.escape, wanted)))
        accepts = pattern.fullmatch if operator == "=" else pattern.search

        def test(rows: BitMap) -> Verdict:
            known, passing = rows & index.known(self.key), BitMap()
            for batch, cells in self.cells(index, known):
                passing.update(compress(batch, map(accepts, self.folded(cells))))
            return passing, rows - known

        return Comparison(test, values, self.name, reads_rows=True)

    def parts(self, index: Lookup, rows: BitMap) -> Iterator[Part]:
        known = rows & index.known(self.key)
        members: dict[str, list[int]] = defaultdict(list)
        for batch, cells in self.cells(index, known):
            for row, text in zip(batch, cells, strict=True):
                members[text].append(row)
            if len(members) > MOST_GROUPS:
                raise ValueError(
                    Message(
                        "these companies have over {limit:,} different values", limit=MOST_GROUPS
                    )
                )
        commonest = sorted(members, key=lambda text: (-len(members[text]), text))
        spellings = defaultdict(list)
        for text, folded in zip(commonest, self.folded(commonest), strict=False):
            spellings[folded].append(text)
        for alike in spellings.values():
            yield Part({self.name: alike[0]}, union(BitMap(members[text]) for text in alike))
        yield Part({self.name: None}, rows - known)


class MultiValued(Field):
    """A value that is a tuple of texts."""

    is_encoded = True

    def parse(self, text: str) -> Value | None:
        return self.read_items(list(map(str.strip, re.split("[;；|\n]", text))))

    def front_matter_reader(self) -> Reader:
        return self.reader()  # one line may stand for a list

    def read_items(self, items: Sequence[str]) -> Value | None:
        return tuple(filter(None, items)) or None

    def to_sql(self, value: Value) -> Any:
        return json.dumps(value, ensure_ascii=False)

    def from_sql(self, stored: Any) -> Value:
        return tuple(json.loads(stored))

    def show(self, value: Value) -> str:
        return "; ".join(value) if isinstance(value, tuple) else str(value)


class List(MultiValued, Text):
    """Several texts, of which a filter needs only one."""

    def cells(self, index: Lookup, rows: BitMap) -> Iterator[Cells]:
        for batch, cells in super().cells(index, rows):
            lists = dict(zip(batch, map(json.loads, cells), strict=True))
            yield [row for row in lists for _ in lists[row]], list(chain(*lists.values()))

    def operand(self, text: str) -> str:
        return text


class Body(Text):
    is_body = True

    def cells(self, index: Lookup, rows: BitMap) -> Iterator[Cells]:
        if len(rows) > MOST_BODIES:
            raise BadRequest(
                "This would read {count:,} descriptions, and the limit is {limit:,}. Add a filter, "
                "or search them with `company-grep -F TEXT`.",
                count=len(rows),
                limit=MOST_BODIES,
            )
        return super().cells(index, rows)


class Name(Text):
    """A filter on it finds the reading, the English name and former names too."""

    def reader(self, yen_unit: int = 1) -> Reader:
        # A company may be called N/A, but not -.
        return lambda text: as_written(text) if text.strip(" \u3000-－−ー―‐") else None

    def compare(self, index: Lookup, operator: str, texts: Sequence[str]) -> Comparison:
        rows = union(self.rows_named(index, text, whole=operator == "=") for text in texts)
        return from_rows(index, self, rows, texts)._replace(notes=self.notes_on(texts))

    @staticmethod
    def notes_on(texts: Sequence[str]) -> list[str]:
        return [
            Message(
                "The {mark} before {name} was ignored. To leave a name out, write <where> "
                "'name!~{name}'.",
                mark=text[0],
                name=text[1:],
            )
            for text in texts
            if text[0] in "-−－!！"
        ]

    @staticmethod
    def rows_named(index: Lookup, name: str, *, whole: bool) -> BitMap:
        from jp_enterprise_query.japanese.names import name_key

        if len(name) > _LONGEST_NAME:
            raise ValueError(Message("a name has at most {limit} characters", limit=_LONGEST_NAME))
        if not (key := name_key(name)):
            raise ValueError(Message("it holds no name; for a legal form, use <legal_form>"))
        rows = index.with_name(key, whole=whole)
        # A key drops the final ー of トーヨー, but that of センター is inside センタービル.
        if not whole and len(key.replace("ー", "")) > 3:
            for position in (n for n in range(3, len(key)) if key[n] == "ー"):
                rows |= index.with_name(key[:position] + key[position + 1 :])
        return rows


class Code(Text):
    """An identifier with a fixed form, whose hyphens and spaces mean nothing."""

    def front_matter_reader(self) -> Reader:
        return self.reader()

    def folded(self, texts: Collection[str]) -> Iterable[str]:
        return (re.sub("[^0-9a-z]", "", text) for text in super().folded(texts))

    def is_vaguer(self, new: Value, old: Value, yen_unit: int, same_source: bool) -> bool:
        return new == self.for_people(old)  # as a workbook of ours has it


class Website(Text):
    def estimate(self, values: Mapping[str, Value], guess: Estimate | None) -> Estimate | None:
        return from_a_site(self.name, values)


class Phone(Code):
    def estimate(self, values: Mapping[str, Value], guess: Estimate | None) -> Estimate | None:
        return from_a_site(self.name, values)

    def parse(self, text: str) -> Value | None:
        from jp_enterprise_query.japanese.identifiers import read_phone

        return read_phone(text)

    def cells(self, index: Lookup, rows: BitMap) -> Iterator[Cells]:
        """A cell of several numbers counts as each of them."""
        from jp_enterprise_query.japanese.identifiers import phone_numbers

        for batch, cells in super().cells(index, rows):
            each = [found if (found := phone_numbers(cell))[1:] else (cell,) for cell in cells]
            yield one_per_value(batch, each)

    def folded(self, texts: Collection[str]) -> Iterable[str]:
        from jp_enterprise_query.japanese.identifiers import phone_digits

        return map(phone_digits, texts)

    def for_people(self, value: Value) -> Value:
        from jp_enterprise_query.japanese.identifiers import hyphenated

        return hyphenated(str(value))


class PostalCode(Code):
    def parse(self, text: str) -> Value | None:
        from jp_enterprise_query.japanese.identifiers import read_postal_code

        return read_postal_code(text)

    def for_people(self, value: Value) -> Value:
        return re.sub("^([0-9]{3})([0-9]{4})$", r"\1-\2", str(value))

    def show(self, value: Value) -> str:
        return f"〒{self.for_people(value)}"


class SecuritiesCode(Code):
    """EDINET writes Toyota's 7203 as 72030, with a digit for the class of share."""

    def parse(self, text: str) -> Value | None:
        from jp_enterprise_query.japanese.identifiers import read_securities_code

        return read_securities_code(text)

    def folded(self, texts: Collection[str]) -> Iterable[str]:
        return (code[:4] if code[4:] == "0" else code for code in super().folded(texts))

    def for_people(self, value: Value) -> Value:
        return re.sub("(?<=^....)0$", "", str(value))


class CorporateNumber(Code):
    def parse(self, text: str) -> Value | None:
        from jp_enterprise_query.japanese.identifiers import read_corporate_number

        return read_corporate_number(text)


class Key(CorporateNumber):
    """The company's own number, which also settles every tie in a sort."""

    def index_numbers(self, records: Records) -> dict[str, Ordinals]:
        return {self.key: (list(records), [int(str(its[self.key])) for its in records.values()])}

    def compare(self, index: Lookup, operator: str, texts: Sequence[str]) -> Comparison:
        if operator != "=":
            return super().compare(index, operator, texts)
        numbers = list(map(self.operand, texts))
        return from_rows(index, self, BitMap(index.rows_of(numbers).values()), numbers)

    def splits(self, index: Lookup, descending: bool) -> Iterator[Split]:
        return index.bit_slices(self.key).splits(descending)
