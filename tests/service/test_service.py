"""What a second front end gets from the service, with no command line."""

import json

import pytest

from jp_enterprise_query import ImportOptions, import_files
from jp_enterprise_query.claude import installation
from jp_enterprise_query.errors import Refused
from jp_enterprise_query.locations import personal_folder
from jp_enterprise_query.render.answers import render
from jp_enterprise_query.render.style import Style
from jp_enterprise_query.search.matching.rematch import row_key
from jp_enterprise_query.service.answer import Output, Paging
from jp_enterprise_query.service.caller import Caller, Data
from jp_enterprise_query.service.loading import import_
from jp_enterprise_query.service.matching import match
from jp_enterprise_query.service.searches import grep, search
from jp_enterprise_query.service.service import Service
from tests.claude.support import read, write
from tests.support import number, run, write_labelled


def test_an_answer_is_defaulted_capped_guarded_and_logged(sample, home):
    skill = installation.install(home, sample, False).skill
    write(skill / "config/guards.yaml", "max_results: 3\ndaily_operations: 2")
    write(personal_folder() / "preferences.yaml", "default_filters: {not_location: 東京}")
    service = Service(Caller(session="s", skill=skill))

    answer = service.run(grep("製造", paging=Paging(all=True), output=Output(output="json")), "one")
    sent = json.loads("".join(render(answer, Style()).text))
    assert sent["applied"]["not_location"] == ["東京都"]
    assert len(sent["companies"]) == answer.page.size == 3 < sent["total"]
    with pytest.raises(Refused, match="`approved`"):
        service.run(search(output=Output(out=home / "all.csv")), "two")
    with pytest.raises(Refused, match="daily_operations"):
        service.run(search(), "three")

    [history] = personal_folder().glob("history/*/*.md")
    outcomes = [line.partition("` → ")[2].split(":")[0] for line in read(history).splitlines()]
    assert outcomes == [f"{sent['total']} companies", "refused", "refused"]


def test_a_newer_index_is_noticed_and_an_earlier_answer_still_reads_its_own(home):
    import_files(home / "data", [write_labelled(home / "a.md", [{}])])
    service, request = Service(Caller(Data(home / "data"))), search({"name": "見本"})
    before = service.run(request)
    import_files(home / "data", [write_labelled(home / "a.md", [{}, {}])])
    assert service.run(request).page.total == 2
    assert [company.name for company in before.page.companies] == ["株式会社見本1"]


def test_what_windows_leaves_in_the_raw_folder_is_not_imported(home):
    raw = home / "data/_raw"
    raw.mkdir(parents=True)
    write_labelled(raw / "a.md", [{}])
    (raw / "desktop.ini").write_text("[.ShellClassInfo]\nIconIndex=0\n", "utf-16")
    (raw / "Thumbs.db").write_bytes(bytes.fromhex("d0cf11e0a1b11ae1") + bytes(504))
    summary, _ = Service(Caller(Data(home / "data"))).run(import_([], ImportOptions()))
    assert summary.read == 1


def test_one_answer_renders_in_any_format_and_language(sample):
    answer = Service(Caller(Data(sample))).run(search({"max_employees": "50"}))
    [note, *_] = answer.page.notes
    assert note.values["count"] == answer.page.unknown["employees"] > 0

    def text(style, **output):
        return "".join(render(answer._replace(output=Output(**output)), style).text)

    assert "Add --include-unknown" in text(Style(spells_flags=True))
    assert "Add `include_unknown`" in text(Style())
    assert "従業員数が不明" in json.loads(text(Style(), output="json", lang="ja"))["notes"][0]
    assert len(text(Style(), output="csv").splitlines()) == answer.page.size + 1


def test_a_company_that_was_chosen_by_hand_has_its_estimates(home):
    rows = [{"name": "株式会社見本工務店", "住所": "鳥取市東町1-1"}]
    run("company", "import", write_labelled(home / "a.md", rows), "--data", home / "data")
    (home / "b.csv").write_text("会社名\n見本\n", "utf-8")
    chosen = {row_key(["見本"]): number(1)}
    answer = Service(Caller(Data(home / "data"))).run(match(home / "b.csv", choices=chosen))
    assert [company.estimates["industry"].value for company in answer.page.companies] == ["建設業"]
