"""A folder and an index that a release wrote still get that release's answers."""

import json
from pathlib import Path

import pytest

from scripts.make_reference import commands
from tests.release.answering import answers

HERE = Path(__file__).parent


def recorded(release):
    return dict(map(json.loads, (release / "answers.jsonl").read_text("utf-8").splitlines()))


def corrected(release):
    """Its answers, without the results that were wrong."""
    answers = recorded(release)
    if release.name == "1.0.0":
        # Osaka's 若草物産 counted as resolved once a stranger of that name in Tokyo was excluded.
        excluding = answers["company-search --sub-industry HR --exclude customers.csv --count"]
        excluding["applied"]["exclude"]["unresolved"] = 13
    return answers


def as_far_as(promised, found):
    """`found` without the keys and columns added since, and without notes, which are prose."""
    if isinstance(promised, dict) and isinstance(found, dict):
        return {k: as_far_as(promised[k], found[k]) for k in promised if k != "notes"}
    if isinstance(promised, list) and isinstance(found, list) and len(promised) == len(found):
        return list(map(as_far_as, promised, found))
    return found


@pytest.mark.parametrize("release", sorted((HERE / "answered").iterdir()), ids=lambda p: p.name)
def test_each_command_answers_as_the_release_did(release, home):
    promises = corrected(release)
    found = answers(release, home, promises)
    for line, promised in promises.items():
        assert as_far_as(promised, found[line]) == as_far_as(promised, promised), line


def test_the_last_release_s_answers_cover_each_command():
    asked = recorded(max((HERE / "answered").iterdir()))
    left = [name for name, _ in commands() if not any(line.startswith(name) for line in asked)]
    assert left == []
