import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from jarvis_sync.reading import memory_file
from jarvis_sync.reading.memory_file import Vocabulary
from jarvis_sync.reading.problems import RejectedError

VOCABULARY = Vocabulary(("rule", "context", "decision", "vendor_doc"), ("rests_on", "supersedes"))


def read(text, path="memory/note.md"):
    return memory_file.read(path, text.encode() if isinstance(text, str) else text, VOCABULARY)


def document(keys, body="Body.\n"):
    return read(f"---\n{keys}\n---\n{body}").document


def rejection(text):
    with pytest.raises(RejectedError) as caught:
        read(text)
    return caught.value.line, caught.value.message


@pytest.mark.parametrize(
    "keys",
    [
        "tier: hard",
        "tier:hard",
        "tier:hard\ntype: rule",
        "type: rule\n tier: hard",
        "tier :\thard",
        "tier:\u00a0hard",
        "tier：hard",
        '"tier": "hard"',
        "tier: “hard”",
        "tier: [hard]",
        "tier:\n  hard",
        "tier: hard\ntier: HARD",
        "  tier: hard\n  globs: **/*",
        "globs: **/*\ntier: hard # agreed",
        "globs: **/*\nmetadata:\n\ttier: hard",
        "metadata:\n  note: a: b\n  tier: hard",
        "metadata: {tier: hard}",
        '{"tier": "hard"}',
        'description: "never closed\ntier: hard',
        "tags: [a, b\ntier: hard",
        "pinned: true",
        "metadata:\n  pinned: True",
    ],
)
def test_a_hard_rule_is_read_however_it_was_typed(keys):
    assert document(keys)["tier"] == "hard"


@pytest.mark.parametrize(
    "typed",
    ["a: b", "PR #41 stays", "#1 rule", "[WIP] later", "[a, b]", "{x}", "*bold*", "&more text",
     "!important thing", "`code` first", "0016", "no", "null", "50% done", "'Tis so", "- dash"],
)  # fmt: skip
@pytest.mark.parametrize("neighbour", ["tier: soft", "globs: **/*"])
def test_a_title_stays_as_typed(typed, neighbour):
    assert document(f"title: {typed}\n{neighbour}")["title"] == typed


@pytest.mark.parametrize("neighbour", ["tier: soft", "globs: **/*"])
@pytest.mark.parametrize(
    "keys",
    ["description: one\n  two", "description: >\n  one\n  two", 'description: "one two" # note'],
)
def test_a_description_may_be_folded_or_quoted(keys, neighbour):
    assert document(f"{keys}\n{neighbour}")["description"] == "one two"


@pytest.mark.parametrize(
    "value",
    ['["*.pem", "**/x"]', "[*.pem, **/x]", "\n  - *.pem\n  - **/x # why", "\n- '*.pem'\n- **/x"],
)
def test_globs_are_a_list_even_where_yaml_refuses_them(value):
    assert document(f"tier: hard\ndeny_paths: {value}")["guards"] == {
        "deny_paths": ["*.pem", "**/x"]
    }


def test_aliases_are_never_expanded():
    assert document("a: &a [x, x]\nb: [*a, *a]")["extra"] == {"a": ["x", "x"], "b": ["*a", "*a"]}


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a/b.md", "", {"title": "b", "topic": "b", "tier": "soft", "type": "context"}),
        (".claude/rules/b.md", "X", {"tier": "medium", "type": "rule", "kind": "rule"}),
        ("docs/adr/0004-b.md", "X", {"type": "outcome", "kind": "decision", "adr_number": "0004"}),
        ("a/2024-01-01.md", "X", {"type": "context", "adr_number": None}),
        ("a.md", "---\ntype: reference\n---\n", {"type": "pointer"}),
        ("a.md", "---\ntype: decision\n---\n", {"type": "outcome", "kind": "decision"}),
        ("a.md", "---\nkind: Vendor Doc\n---\n", {"kind": "vendor_doc"}),
        ("a.md", "---\nname: N\n---\n## C# ##\n", {"title": "C#"}),
        ("a.md", "```\n# Code\n```\nReal\n====\n", {"title": "Real"}),
        ("a.md", "# T\n\nUse e.g. **this**\none. Not that.", {"description": "Use e.g. this one."}),
        ("a.md", "---\nJust prose.\n---\nMore.", {"body_line": 1}),
        (
            "a.md",
            "---\nverified: 2026/3/1\nverify_every: 2w\n---\n",
            {"verified": "2026-03-01", "verify_every": 14},
        ),
    ],
)
def test_defaults_and_meanings(path, text, expected):
    assert read(text, path).document.items() >= expected.items()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_give_the_same_document(encoding, newline):
    text = "---\ntitle: Café\ntier: hard\n---\nDon’t.\n"
    assert read(text.replace("\n", newline).encode(encoding)).document == read(text).document


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("\n---\ntitle: a\ntier: meduim\n---\n", 4, 'Did you mean "medium"?'),
        ("---\ntype: rule\ntitle: a\rtier: hard\n---\n", 3, "lone carriage return"),
        ("---\rtier: hard\n---\n", 1, "lone carriage return"),
        ("---\ntier: hard\ntype: rul\n---\n", 3, 'Did you mean "rule"?'),
        ("---\ntier: hard\nkind: desicion\n---\n", 3, 'Did you mean "decision"?'),
        ("---\ntier: hard\nstatus: reveresd\n---\n", 3, 'Did you mean "reversed"?'),
        ("---\ntier: hard\nmetadata:\n  tier: soft\n---\n", 4, "Keep one"),
        ("A\n<<<<<<< HEAD\nB\n=======\nC\n>>>>>>> other\n", 2, "conflict"),
        ("A\n배포는 금지\n".encode("cp949"), 2, "Save it as UTF-8"),
        ("---\na: " + "x" * 70_000 + "\n---\n", 2, "64 KiB"),
        ("---\na: " + "[" * 30_000 + "\n---\n", 2, "nested more than 8"),
        ("---\n" + "".join(f"{' ' * 2 * n}k:\n" for n in range(10)) + "---\n", 10, "nested"),
    ],
    ids=range(12),
)
def test_a_bad_file_is_named_with_its_line_and_cause(text, line, words):
    found_line, message = rejection(text)
    assert found_line == line
    assert words in message


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("---\nteir: hard\n---\n", 'Did you mean "tier"?'),
        ("---\nrest_on: x\n---\n", 'Did you mean "rests_on"?'),
        ("---\ndeny_paths: x\n---\n", "only for a hard rule"),
        ("---\nalwaysApply: ture\n---\n", "Write true or false"),
        ("---\ntype: spec\n---\n", "The default is used"),
        ("---\nverified: 01/02/2026\n---\n", "2026-03-31"),
        ("---\ntitle: a\ntier hard\n---\n", "key: value"),
        ("tier: hard\n---\nBody", "this tier is ignored"),
        ("Café".encode("cp1252"), "Windows-1252"),
    ],
)
def test_a_doubtful_file_is_stored_with_a_warning(text, words):
    [warning] = read(text).warnings
    assert words in warning.message


def test_other_tools_keys_are_kept_without_a_warning():
    reading = read("---\ntopics: [a]\ntags: b\npaths: c\nmetadata:\n  modified: d\n---\n")
    assert reading.warnings == []
    assert reading.document["extra"] == {
        "topics": ["a"],
        "tags": "b",
        "paths": "c",
        "metadata": {"modified": "d"},
    }


def test_conflict_markers_in_a_code_block_are_documentation():
    assert read("```\n<<<<<<< HEAD\n=======\n>>>>>>> x\n```\n").warnings == []


@pytest.mark.parametrize(
    ("body", "targets"),
    [
        ("[[a]] [[b|label]] [[c#part]] [[#part]] [[C#]]", ["C#", "a", "b", "c"]),
        (
            "[x](../a%20b.md#top) [y](c.html 'Title') [z](<d e.md>)",
            ["../a b.md", "c.html", "d e.md"],
        ),
        ("[x][1]\n\n[1]: a.md", ["a.md"]),
        ("[x](https://example.com/a.md) ![i](a.png) ![[b.png]] [s](src/a.py) [i](MEMORY.md)", []),
        ("`[[a]]`\n\n~~~\n[[b]]\n~~~\n\n    [[c]]\n\n<!--\n[[d]]\n--> if [[ -f x ]]", []),
        ("- item\n\n    [[a]]", ["a"]),
        ("> ```\n> [[a]]\n\n[[b]]\n```\n> [[c]]\n[[d]]\n```", ["b"]),
    ],
)
def test_links_are_found_outside_code(body, targets):
    assert sorted(link["target"] for link in read(body).document["links"]) == targets


@pytest.mark.parametrize(
    "value",
    ["[a, b]", "\n  - a\n  - b", '["[[a]]", "[[b]]"]', "[[a]], [[b]]", "\n  - [[a]]\n  - b"],
)
def test_a_relation_key_takes_a_list_in_any_spelling(value):
    links = document(f"rests_on: {value}")["links"]
    assert [(link["relation"], link["target"], link["line"]) for link in links] == [
        ("rests_on", "a", 2),
        ("rests_on", "b", 2),
    ]


PIECES = st.sampled_from(
    ["---\n", "\n", " ", "  ", "\t", "tier", "title", "status", "metadata", "rests_on", "hard", ": ",
     ":", "- ", "[", "]", "{", "}", "[[", "]]", "](", ".md)", '"', "'", "#", "&a", "*a", "!", "|", ">",
     "? ", "\\0", "\\ud800", "%00", "`", "```", "\r", "\u2028", "é", "Superseded by ", "1", "<!--"],
)  # fmt: skip
FRAGMENTS = st.lists(PIECES, max_size=30).map("".join)


@settings(max_examples=1500)
@given(st.one_of(st.binary(), st.builds("---\n{}\n---\n{}".format, FRAGMENTS, FRAGMENTS)))
def test_any_input_is_rejected_or_gives_something_that_postgres_can_store(content):
    try:
        stored = read(content, "adr/0001-a.md").document
    except RejectedError as error:
        stored = {"message": error.message, "title": "-", "tier": "soft"}
    encoded = json.dumps(stored, ensure_ascii=False).encode()
    assert b"\\u0000" not in encoded.replace(b"\\\\", b"")
    assert stored["title"]
    assert stored["tier"] in memory_file.TIERS


WORDS = st.text(st.characters(exclude_categories=("C", "Z")) | st.just(" "), max_size=40)


@settings(max_examples=300)
@given(WORDS.map(str.strip).filter(bool), st.sampled_from(memory_file.TIERS), WORDS)
def test_what_a_yaml_library_writes_is_read_back(title, tier, body):
    keys = yaml.safe_dump({"title": title, "tier": tier}, allow_unicode=True, width=1000)
    found = read(f"---\n{keys}---\n{body}").document
    assert (found["title"], found["tier"], found["body"]) == (title, tier, body)


def test_a_status_section_of_half_filled_fields_is_read_to_its_end():
    field = ":" + "a" * 240 + "ed by" + "_" * 240 + "x\n"
    found = read(f"## Status\n{field * 300}Rejected", "adr/0001-a.md").document
    assert found["status"] == "rejected"


@pytest.mark.parametrize("space", [" ", "\t", "\xa0", "\u3000"])
def test_a_heading_is_the_title_after_any_space_that_a_keyboard_types(space):
    assert read(f"#{space}Sign tags\n\nAlways.\n").document["title"] == "Sign tags"


@pytest.mark.parametrize("spelling", ["works_at", "Works At", "works-at", "worksAt", "WORKS_AT"])
def test_a_term_is_spelt_in_a_file_as_it_is_anywhere_else(spelling):
    text = f"---\nkind: {spelling}\n{spelling}: acme\n---\n"
    reading = memory_file.read("a.md", text.encode(), Vocabulary(("works_at",), ("works_at",)))
    assert (reading.document["kind"], reading.warnings) == ("works_at", [])
    assert [link["relation"] for link in reading.document["links"]] == ["works_at"]


@pytest.mark.parametrize(
    ("period", "days"),
    [("90", 90), ("3m", 90), ("3 Months", 90), ("48h", 2), ("9999y", 9999 * 365), ("2h", None)],
)
def test_verify_every_takes_any_period_of_whole_days(period, days):
    assert document(f"verify_every: {period}")["verify_every"] == days
