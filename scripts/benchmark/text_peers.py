"""tantivy and plain FTS5 on the same rows and words, and MeCab alone.

Both peers are handed the spellings that we find for each term, so their totals equal ours and
our time alone includes finding them.
"""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

import fugashi
import tantivy
import unidic_lite
from tantivy import Occur, Query

from benchmark.cases import Case
from benchmark.sql_peers import where
from jp_enterprise_query import Company, Page, Searcher
from jp_enterprise_query.index.layout import NAME_WEIGHT, fts_phrase
from jp_enterprise_query.japanese.words import tokenize
from jp_enterprise_query.search.searcher import SYNONYMS
from jp_enterprise_query.search.text import grammar
from jp_enterprise_query.search.text.occurrences import Occurrences
from jp_enterprise_query.search.text.synonyms import Synonyms
from jp_enterprise_query.search.text.terms import with_compounds


def every_company(searcher: Searcher) -> Iterator[Company]:
    rows = searcher.index.live
    for start in range(0, len(rows), 5000):
        yield from searcher.index.companies_at(list(rows[start : start + 5000]), described=True)


def mecab_alone(searcher: Searcher) -> float:
    """The seconds spent inside MeCab, in its fastest mode, on every name and description."""
    folder = unidic_lite.DICDIR
    parse = fugashi.GenericTagger(f'-d "{folder}" -r "{folder}/mecabrc" -Owakati').parse
    spent = 0.0
    for company in every_company(searcher):
        text = f"{company.name} {company.text('description')}"
        started = time.perf_counter()
        for start in range(0, len(text), 2000):
            parse(text[start : start + 2000])
        spent += time.perf_counter() - started
    return spent


def _tree(
    searcher: Searcher, case: Case
) -> tuple[grammar.Query, Callable[[grammar.Term], list[tuple[str, ...]]]]:
    synonyms = Synonyms(SYNONYMS)

    def phrases(term: grammar.Term) -> list[tuple[str, ...]]:
        return sorted(Occurrences.find(searcher.index, term, synonyms).highlight.phrases)

    return with_compounds(grammar.parse(case.query or ""), synonyms), phrases


class Tantivy:
    def __init__(self, searcher: Searcher, work: Path) -> None:
        builder = tantivy.SchemaBuilder()
        builder.add_text_field("words", tokenizer_name="whitespace")
        builder.add_text_field("prefecture", tokenizer_name="raw", index_option="basic")
        builder.add_text_field("number", stored=True, tokenizer_name="raw", index_option="basic")
        builder.add_integer_field("employees", indexed=True, fast=True)
        self._ours, self._schema = searcher, builder.build()
        (work / "tantivy").mkdir()
        index = tantivy.Index(self._schema, str(work / "tantivy"))
        writer = index.writer(2_000_000_000, 1)  # one thread and much memory give one segment
        for company in every_company(searcher):
            if not (company["closed"] or company["hidden"]):
                document = tantivy.Document(
                    words=f"{tokenize(company.name)} ¦ {tokenize(company.text('description'))}",
                    prefecture=company.text("prefecture"),
                    number=company.corporate_number,
                )
                if isinstance(employees := company["employees"], int):
                    document.add_integer("employees", employees)
                writer.add_document(document)
        writer.commit()
        writer.wait_merging_threads()
        index.reload()
        self._searcher = index.searcher()

    def question(self, case: Case) -> Callable[[], int]:
        schema = self._schema
        tree, phrases = _tree(self._ours, case)

        def translate(node: grammar.Query) -> tuple[Occur, Query]:
            if isinstance(node, grammar.Not):
                return Occur.MustNot, translate(node.operand)[1]
            if isinstance(node, grammar.Term):
                options = [
                    Query.phrase_query(schema, "words", [*words])
                    if len(words) > 1
                    else Query.term_query(schema, "words", words[0], "freq")
                    for words in phrases(node)
                ]
            elif node.operator == "OR":
                options = [translate(operand)[1] for operand in node.operands]
            else:
                return Occur.Must, Query.boolean_query([*map(translate, node.operands)])
            return Occur.Must, Query.boolean_query([(Occur.Should, each) for each in options])

        parts = [translate(tree)]
        if case.filters.location:
            parts.append((Occur.Must, Query.term_query(schema, "prefecture", "東京都", "basic")))
        if most := case.filters.max_employees:
            size = Query.range_query(schema, "employees", tantivy.FieldType.Integer, 0, most)
            parts.append((Occur.Must, size))
        query = Query.boolean_query(parts) if len(parts) > 1 else parts[0][1]

        def ask() -> int:
            found = self._searcher.search(query, 50, count=True, offset=case.view.offset)
            for _, address in found.hits:
                self._searcher.doc(address)
            return int(found.count)  # type: ignore[attr-defined, unused-ignore]

        return ask


def fts5_question(searcher: Searcher, case: Case, page: Page) -> Callable[[], int]:
    """One MATCH ranked by `bm25()`, on the index's own `docs` table."""
    tree, phrases = _tree(searcher, case)

    def translate(node: grammar.Query) -> str:
        if isinstance(node, grammar.Term):
            return f"({' OR '.join(map(fts_phrase, phrases(node) or [('¦',)]))})"
        if isinstance(node, grammar.Not):
            return f"NOT {translate(node.operand)}"
        joined = f" {node.operator} ".join(map(translate, node.operands))
        return f"({joined.replace('AND NOT', 'NOT')})"

    source = "FROM docs(?)"
    if case.filters.to_json() or searcher.index.known("closed"):
        source += f" CROSS JOIN companies ON id = docs.rowid WHERE {where(page)}"
    order = f"ORDER BY bm25(docs, 1, {NAME_WEIGHT}) LIMIT 50 OFFSET {case.view.offset}"
    match, db = (translate(tree),), searcher.index.db

    def ask() -> int:
        db.execute(f"SELECT docs.rowid {source} {order}", match).fetchall()
        return int(db.execute(f"SELECT count(*) {source}", match).get)

    return ask
