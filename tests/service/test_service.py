"""What a second front end gets from the service, with no command line."""

import json

import pytest

from jp_enterprise_query import ImportOptions, import_files
from jp_enterprise_query.claude import installation
from jp_enterprise_query.errors import Refused
from jp_enterprise_query.locations import personal_folder
from jp_enterprise_query.service.caller import Caller, Data
from jp_enterprise_query.service.loading import Import
from jp_enterprise_query.service.output.settings import Output, Paging
from jp_enterprise_query.service.searches import Grep, Search
from jp_enterprise_query.service.service import Service
from tests.agent.support import read, write
from tests.support import write_labelled


def test_an_answer_is_defaulted_capped_guarded_and_logged(sample, home):
    skill = installation.install(home, sample, False).skill
    write(skill / "config/guards.yaml", "max_results: 3\ndaily_operations: 2")
    write(personal_folder() / "preferences.yaml", "default_filters: {not_location: 東京}")
    service = Service(Caller(session="s", skill=skill))

    answer = service.run(Grep("製造", paging=Paging(all=True), output=Output(output="json")), "one")
    sent = json.loads("".join(answer.text))
    assert sent["applied"]["not_location"] == ["東京都"]
    assert len(sent["companies"]) == answer.page.size == 3 < sent["total"]
    with pytest.raises(Refused, match="--approved"):
        service.run(Search(output=Output(out=home / "all.csv")), "two")
    with pytest.raises(Refused, match="daily_operations"):
        service.run(Search(), "three")

    [history] = personal_folder().glob("history/*/*.md")
    outcomes = [line.partition("` → ")[2].split(":")[0] for line in read(history).splitlines()]
    assert outcomes == [f"{sent['total']} companies", "refused", "refused"]


def test_a_newer_index_is_noticed_and_an_earlier_answer_still_reads_its_own(home):
    import_files(home / "data", [write_labelled(home / "a.md", [{}])])
    service, request = Service(Caller(Data(home / "data"))), Search({"name": "見本"})
    before = service.run(request)
    import_files(home / "data", [write_labelled(home / "a.md", [{}, {}])])
    assert service.run(request).page.total == 2
    assert "".join(before.text).endswith("Found: 1 companies\n")


def test_what_windows_leaves_in_the_raw_folder_is_not_imported(home):
    raw = home / "data/_raw"
    raw.mkdir(parents=True)
    write_labelled(raw / "a.md", [{}])
    (raw / "desktop.ini").write_text("[.ShellClassInfo]\nIconIndex=0\n", "utf-16")
    (raw / "Thumbs.db").write_bytes(bytes.fromhex("d0cf11e0a1b11ae1") + bytes(504))
    summary, _ = Service(Caller(Data(home / "data"))).run(Import([], ImportOptions()))
    assert summary.read == 1
