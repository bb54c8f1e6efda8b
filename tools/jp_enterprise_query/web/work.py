"""What the jobs do. Each runs in a fresh process, which need not load Flask, and returns data."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from jp_enterprise_query.batches import Progress
from jp_enterprise_query.ingest.importer import ImportOptions
from jp_enterprise_query.render import reports
from jp_enterprise_query.render.answers import as_shown, write_file
from jp_enterprise_query.render.reports import conditions_of
from jp_enterprise_query.render.style import Style
from jp_enterprise_query.service import loading, matching, saved_lists, watching
from jp_enterprise_query.service.answer import Answer, Output, Paging
from jp_enterprise_query.service.service import Service
from jp_enterprise_query.web.query import Query


class Loaded(NamedTuple):
    lines: Sequence[str]
    problems: Sequence[str]


class WatchNews(NamedTuple):
    name: str
    conditions: str
    stamp: str  # of what was shown, so that only that is marked as read
    rows: Sequence[watching.Row]
    warnings: Sequence[str]


def export(
    service: Service, _: Progress, path: Path, language: Any, query: Query, layout: Any
) -> None:
    output = Output(out=path, lang=language, layout=layout)
    _write(service.run(query.request(Paging(), output)), path)


def export_list(service: Service, _: Progress, path: Path, language: Any, called: str) -> None:
    saved = service.run(saved_lists.saved_list(called))
    fields = "industry", "employees", "capital_yen", "founded", "phone", "website"
    output = Output(fields, out=path, lang=language)
    arguments = saved.file, saved.columns, saved.encoding
    _write(service.run(matching.match(*arguments, output=output, choices=saved.chosen)), path)


def _write(answer: Answer, path: Path) -> None:
    write_file(*as_shown(answer, Style()), path)


def add_list(service: Service, _: Progress, file: Path, encoding: str | None) -> str:
    return service.run(saved_lists.add_list(file, encoding)).id


def preview(service: Service, _: Progress, called: str) -> saved_lists.Preview:
    return service.run(saved_lists.preview(called))


def choose_columns(service: Service, _: Progress, called: str, fields: Sequence[str]) -> None:
    service.run(saved_lists.choose_columns(called, fields))


def match_list(service: Service, progress: Progress, called: str) -> None:
    service.run(saved_lists.match_list(called, progress))


def import_files(
    service: Service, progress: Progress, files: Sequence[Path], options: ImportOptions
) -> Loaded:
    return _loaded(reports.of_import(*service.run(loading.import_(files, options, progress))))


def fetch(service: Service, progress: Progress, prefectures: Sequence[str], token: str) -> Loaded:
    from jp_enterprise_query.ingest.fetching.sites import TOKEN  # with requests

    os.environ.update({TOKEN: token} if token else {})
    fetched = service.run(loading.fetch(prefectures=prefectures, progress=progress))
    return _loaded(reports.of_fetch(*fetched))


def build(service: Service, progress: Progress) -> Loaded:
    return _loaded(reports.of_build(*service.run(loading.build(True, progress))))


def _loaded(report: reports.Report) -> Loaded:
    return Loaded(list(report.lines), [*report.problems, *report.remarks])


def add_watch(service: Service, _: Progress, name: str, query: Query) -> None:
    service.run(watching.add_watch(name, query.words or None, query.reading, query.filters))


def run_watches(service: Service, _: Progress, read: Mapping[str, str]) -> list[WatchNews]:
    """`read` has the stamps of the news that the user has seen, by watch."""
    found = []
    for watch in service.run(watching.list_watches()):
        if read and watch.name not in read:
            continue
        runs = service.run(watching.run_watches([watch.name], Output()))
        news = WatchNews(
            watch.name, conditions_of(watch), "", (), [*map(str, runs.failures.values())]
        )
        for report in runs.reports:
            stamp = report.news.run.stamp if report.news else ""
            if read.get(watch.name) == stamp:
                report.acknowledge()
            news = news._replace(stamp=stamp, rows=report.rows, warnings=report.warnings)
        found.append(news)
    return found


def export_watch(service: Service, _: Progress, path: Path, language: Any, name: str) -> None:
    runs = service.run(watching.run_watches([name], Output(out=path, lang=language)))
    for error in runs.failures.values():
        raise error
    assert runs.digest
    _write(runs.digest, path)
