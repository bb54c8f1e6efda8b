from hypothesis import given, settings
from hypothesis import strategies as st

from jp_enterprise_query.personal.favorites import add_favorites, read_favorites, remove_favorites
from tests.claude.support import personal, read, write
from tests.support import number

A, B, C = map(number, (1, 2, 3))
FILES = [
    "# only a comment\n",
    "projects:  # none yet\n",
    "projects: {}\n# end\n",
    f"projects:\n  1:\n    companies: [{A}, {B}]\n  # two\n  b:  # why\n",
    f"projects:\n 1:\n  companies:  # ours\n  # first\n  - {A}\n\n  # next\n  - '{B}'\n # end\n",
    f"# top\nprojects:\n  b:\n    companies:\n      # first\n      - corporate_number: {A}\n"
    f"        notes: |\n          two\n          lines\n    # last\n    notes: mine\n",
]
NOTES = st.sampled_from(
    [None, "NO", "null", "a: #b", "0600001", "a", '"a"', "it's", "\x85\ufeff𠮷", "二\n行"]
)
EDITS = st.tuples(st.sampled_from(["1", "b"]), st.sampled_from([A, B, C]), st.booleans(), NOTES)


@settings(max_examples=100)
@given(st.sampled_from(FILES), st.lists(EDITS, max_size=6))
def test_any_edits_keep_the_entries_and_the_comments(text, edits):
    def kept():
        return {(each.project, each.number): each.notes for each in read_favorites()}

    path = write(personal("favorites.yaml"), text)
    expected = kept()
    for project, company, remove, notes in edits:
        if remove and (project, company) in expected:
            remove_favorites(project, [company])
            del expected[project, company]
        else:
            add_favorites(project, {company: None}, notes)
            expected[project, company] = notes or expected.get((project, company))
        assert kept() == expected
    for line in text.splitlines():
        assert line.partition("#")[2] in read(path)
