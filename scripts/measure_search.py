"""Measure what company-grep finds, and how well it ranks.

Usage: python scripts/measure_search.py recall COMPANIES TERMS.txt
       python scripts/measure_search.py ranking JSQUAD.json

COMPANIES is a raw file, or a data folder that holds it already.
"""

import json
import math
import sys
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import NamedTuple

from jp_enterprise_query import DataFolder, Filters, Searcher, View, build, import_files
from jp_enterprise_query.japanese.identifiers import check_digit

EVERY_COMPANY = Filters(include_closed=True)


class Recall(NamedTuple):
    term: str
    containing: set[str]  # the corporate numbers of the texts that contain the term
    found: set[str]

    @property
    def share(self) -> float:
        return len(self.containing & self.found) / len(self.containing)


def plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()


def recall(searcher: Searcher, terms: Iterable[str]) -> Iterator[Recall]:
    """For each term that any name or description contains. Synonyms are off."""
    companies = searcher.search(EVERY_COMPANY, View(limit=None, descriptions=True)).companies
    texts = {c.corporate_number: plain(f"{c.name}\n{c.text('description')}") for c in companies}
    view = View(sort="corporate_number", limit=None, excerpts=False, advice=False)
    for term in terms:
        sought = plain(term)
        if containing := {number for number, text in texts.items() if sought in text}:
            page = searcher.grep(f'"{term}"', EVERY_COMPANY, view, synonyms=None)
            yield Recall(term, containing, {c.corporate_number for c in page.companies})


def index_paragraphs(jsquad: Path, root: Path) -> list[tuple[str, str]]:
    """Make a company of each paragraph, named by its article; return each question and answer."""
    folder, questions = DataFolder.at(root), []
    folder.companies.mkdir(parents=True)
    articles = json.loads(jsquad.read_bytes())["data"]
    paragraphs = ((a["title"], paragraph) for a in articles for paragraph in a["paragraphs"])
    for serial, (title, paragraph) in enumerate(paragraphs):
        base = f"99{serial:010d}"
        number, name = f"{check_digit(base)}{base}", json.dumps(title, ensure_ascii=False)
        text = paragraph["context"].partition(" [SEP] ")[2]  # the title comes before it
        (folder.companies / f"{number}.md").write_text(
            f"---\ncorporate_number: '{number}'\nname: {name}\n---\n{text}\n", encoding="utf-8"
        )
        questions += [(each["question"], number) for each in paragraph["qas"]]
    build(folder)
    return questions


def gains(searcher: Searcher, questions: Iterable[tuple[str, str]]) -> Iterator[float]:
    """Each question's nDCG@10. Its own paragraph is the one right answer."""
    view = View(limit=10, excerpts=False, advice=False)
    for question, answer in questions:
        page = searcher.grep(question, view=view, mode="any")
        found = [company.corporate_number for company in page.companies]
        yield 1 / math.log2(found.index(answer) + 2) if answer in found else 0


def print_recall(companies: Path, terms: Path, scratch: Path) -> None:
    if not companies.is_dir():
        import_files(DataFolder.at(scratch), [companies])
    with Searcher(companies if companies.is_dir() else scratch) as searcher:
        results = list(recall(searcher, terms.read_text(encoding="utf-8").split()))
    print(" recall  containing  others found  term")
    for each in results:
        others = len(each.found - each.containing)
        print(f"{each.share:7.1%}{len(each.containing):12}{others:14}  {each.term}")
    shares = [each.share for each in results]
    print(f"{len(shares)} terms: mean {mean(shares):.2%}, lowest {min(shares):.2%}")


def print_ranking(jsquad: Path, scratch: Path) -> None:
    questions = index_paragraphs(jsquad, scratch)
    with Searcher(scratch) as searcher:
        print(f"{len(questions):,} questions: nDCG@10 {mean(gains(searcher, questions)):.4f}")


def main() -> None:
    with TemporaryDirectory() as scratch:
        match sys.argv[1:]:
            case ["recall", companies, terms]:
                print_recall(Path(companies), Path(terms), Path(scratch))
            case ["ranking", jsquad]:
                print_ranking(Path(jsquad), Path(scratch))
            case _:
                sys.exit(__doc__)


if __name__ == "__main__":
    main()
