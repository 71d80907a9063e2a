import pytest

from jarvis_core.errors import JarvisError
from jarvis_sync.exchange import note_file


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("## a\n<!-- jarvis {x} -->\n> b", 'under "a": not JSON'),
        ('## a\n<!-- jarvis {"refs": "x"} -->\n> b', '"refs" is not a list'),
        ('## a\n<!-- jarvis {"at": "soon"} -->\n> b', "2026-03-31"),
        ('[{"title":\n', "not JSON at its line 2"),
        ('[{"title":' + "[" * 100_000, "nested too deeply"),
        ('[{"id":' + "1" * 5000 + "}]", "digits"),
        (r'[{"title": "a\u0000"}]', "story 1: .* NUL"),
        (r'[{"title": "a", "refs": ["\ud800"]}]', "half a character"),
        ('[{"title": "a", "kind": NaN}]', '"kind" is not text'),
        ('[{"title": "a", "date": "0001-01-01T00:00+23:00"}]', "2026-03-31"),
        ('[{"title": "a"}, 7]', "story 2: it is not an object"),
    ],
    ids=range(11),
)
def test_what_cannot_be_stored_is_refused_with_its_place(text, cause):
    with pytest.raises(JarvisError, match=f"^notes.*{cause}"):
        note_file.parse("notes", text)


@pytest.mark.parametrize("day", ["2026-03-04", "2026/03/04", "2026.3.4", " 2026/3/4 00:00 "])
def test_a_date_is_read_as_in_frontmatter(day):
    [note] = note_file.parse("notes", f'[{{"title": "a", "date": "{day}"}}]')
    assert note["at"] == "2026-03-04T00:00:00+00:00"


@pytest.mark.parametrize("text", ["```sh\nmake", "Look for <!-- in it", "## Not a note\n---"])
def test_markup_in_one_note_swallows_no_other_on_the_way_back(text):
    facts = {"kind": "note", "module": None, "refs": [], "at": "2026-01-01T00:00:00+00:00"}
    notes = [facts | {"key": key, "text": text} for key in "abc"]
    assert note_file.parse("notes.md", note_file.render(notes)) == notes


@pytest.mark.parametrize(
    "text",
    [
        '{"id": "a", "title": "Cart", "refs": ["ENG-1", "ENG-2"]}',
        '{"name": "Sprint", "tags": ["x"], "stories": [{"id": "a", "title": "Cart"}]}',
        '## a\n<!-- jarvis {"key": "a"} --> \n>\xa0Cart',
    ],
)
def test_only_the_story_becomes_a_note(text):
    assert [(note["key"], note["text"]) for note in note_file.parse("n", text)] == [("a", "Cart")]


def test_a_story_that_a_later_one_displaces_is_named():
    a, b = '{"id": "A-1", "title": "Cart"}', '{"id": "A-1", "title": "Tax"}'
    told = []
    [note] = note_file.parse("s.json", f"[{a}, {a}, {b}]", warn=told.append)
    assert note["text"] == "Tax"
    [warning] = told
    assert warning.startswith('s.json: stories 2 and 3 have the key "A-1", so only the later')
