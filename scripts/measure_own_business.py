"""Measure company-grep --own-business on graded matches, and fit its weights.

Usage: python scripts/measure_own_business.py COMPANIES GRADES.tsv

COMPANIES is a raw file, or a data folder that holds it already. GRADES.tsv has the columns query,
corporate_number and grade: 2 for a main business, 1 for a minor one, 0 for a mere mention.
"""

import csv
import sys
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from jp_enterprise_query import DataFolder, Filters, Searcher, View, import_files
from jp_enterprise_query.index import own_business
from jp_enterprise_query.index.word_run import WordRun
from jp_enterprise_query.japanese.words import tokenize
from jp_enterprise_query.search.text.grammar import Term
from jp_enterprise_query.search.text.occurrences import Occurrences
from jp_enterprise_query.search.text.synonyms import Synonyms

Grades = dict[str, dict[str, int]]  # by query and corporate number

EVERY_ROW = View(limit=None, descriptions=True, excerpts=False, advice=False)
RECALL = 0.735  # of the main businesses; the cut is set to keep this share of those fitted on
MINOR_WEIGHT = 0.5  # a minor business may be kept, but need not be


def read_grades(path: Path) -> Grades:
    grades: Grades = defaultdict(dict)
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            grades[row["query"]][row["corporate_number"]] = int(row["grade"])
    return grades


def precision_and_recall(grades: Any, kept: Any) -> tuple[float, float]:
    return float((grades[kept] > 0).mean()), float(kept[grades == 2].mean())


def as_released(searcher: Searcher, grades: Grades) -> tuple[float, float]:
    rows = []
    for query, graded in grades.items():
        page = searcher.grep(query, Filters(ids=tuple(graded)), EVERY_ROW, mode="own")
        kept = {company.corporate_number for company in page.companies}
        rows += [(grade, number in kept) for number, grade in graded.items()]
    table = np.array(rows)
    return precision_and_recall(table[:, 0], table[:, 1] > 0)


def graded_signs(searcher: Searcher, grades: Grades) -> tuple[Any, Any, Any]:
    """The signs, grade and query of each match, by the commonest way in which its words are cut."""
    signs: list[list[float]] = []
    marks, queries = [], []
    for query, graded in grades.items():
        term = Occurrences.find(searcher.index, Term(query), Synonyms())
        endings = {phrase[-2:] for phrase in term.highlight.phrases}
        companies = searcher.search(Filters(ids=tuple(graded)), EVERY_ROW).companies
        run = WordRun(
            [tokenize(company.name) for company in companies],
            [tokenize(company.text("description")) for company in companies],
        )
        found = own_business.signs(run)
        table = np.column_stack([found[name] for name in own_business.WEIGHTS])
        entries = defaultdict(list)
        terms = zip(run.text[run.at], run.first, run.last, strict=True)
        for entry, (text, *words) in enumerate(terms):
            if tuple(run.words[word] for word in words if word) in endings:
                entries[text].append(table[entry].tolist())
        signs += map(max, entries.values())  # the first sign is how often it occurs
        marks += [graded[companies[text].corporate_number] for text in entries]
        queries += [query] * len(entries)
    return np.array(signs), np.array(marks), np.array(queries)


def fit(signs: Any, grades: Any) -> tuple[Any, float]:
    """The weights and the base, by Newton's method with a slight ridge."""
    table = np.column_stack([signs, np.ones(len(signs))])
    ridge, weights = np.diag([0.5] * signs.shape[1] + [0]), np.zeros(table.shape[1])
    share = np.where(grades == 1, MINOR_WEIGHT, 1)
    for _ in range(15):
        chance = 1 / (1 + np.exp(-table @ weights))
        slope = table.T @ (share * ((grades > 0) - chance)) - ridge @ weights
        weights += np.linalg.solve(table.T * share * chance * (1 - chance) @ table + ridge, slope)
    return weights[:-1], -float(np.quantile((signs @ weights[:-1])[grades == 2], 1 - RECALL))


def held_out(signs: Any, grades: Any, queries: Any) -> tuple[float, float]:
    """Each query is judged by the weights and the cut of all the others."""
    weighed = np.zeros(len(grades))
    for query in set(queries):
        weights, base = fit(signs[queries != query], grades[queries != query])
        weighed[queries == query] = base + signs[queries == query] @ weights
    found = dict(zip(own_business.WEIGHTS, signs.T, strict=True))
    return precision_and_recall(grades, own_business.with_rules(weighed, found) > 0)


def measure(searcher: Searcher, grades: Grades) -> None:
    signs, marks, queries = graded_signs(searcher, grades)
    weights, base = fit(signs, marks)
    print(f"Fitted on all {len(grades)} queries: base {base:.2f}")
    for name, weight in zip(own_business.WEIGHTS, weights, strict=True):
        print(f"{weight:8.2f}  {name}")
    for title, (precision, recall) in {
        "Without the flag": precision_and_recall(marks, marks >= 0),
        "Each query held out": held_out(signs, marks, queries),
        "As released": as_released(searcher, grades),
    }.items():
        print(f"{title}: {precision:.1%} of the rows kept are right; {recall:.1%} of the main kept")


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    companies = Path(sys.argv[1])
    with TemporaryDirectory() as scratch:
        if not companies.is_dir():
            import_files(DataFolder.at(Path(scratch)), [companies])
        with Searcher(companies if companies.is_dir() else scratch) as searcher:
            measure(searcher, read_grades(Path(sys.argv[2])))


if __name__ == "__main__":
    main()
