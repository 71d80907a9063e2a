import pytest

from jarvis_sync.reading import memory_file

BY_7 = [("supersedes", True, "0007-x.md")]


def read(text):
    document = memory_file.read("adr/0004-a.md", text.encode(), memory_file.Vocabulary()).document
    stated = [(x["relation"], x["inbound"], x["target"]) for x in document["links"]]
    return document["status"], [link for link in stated if link[0] != "mentions"]


@pytest.mark.parametrize(
    "form",
    [
        "# A\n\n## Status\n\n{}\n\n## Context\n",
        "A\n==\n\nStatus\n------\n{}\n",
        "# A\n\n- Status: {}\n",
        "# A\n\n* **Status:** {}\n",
        "# A\n\n**Status**: {}\n",
        "# A\n\n## Status: {}\n",
        "# A\n\n| Status | {} |\n|---|---|\n",
        "---\nstatus: {}\n---\n# A\n",
    ],
)
@pytest.mark.parametrize(
    ("words", "status", "links"),
    [
        ("Accepted", "active", []),
        ("✅ **Approved** on 2020-01-02", "active", []),
        ("Superseded by [X](0007-x.md) as part of the move", "superseded", BY_7),
        ("Accepted. Superseded by: none", "active", []),
        ("Accepted. Replaces 3 legacy cron jobs", "active", []),
        ("Deprecated (2 May 2023)", "superseded", []),
        ("Superseded 02 March 2024", "superseded", []),
        ("Withdrawn", "rejected", []),
        ("Not accepted", "rejected", []),
        ("Rejected in part because of cost", "rejected", []),
        ("On hold", "proposed", []),
        ("❌ Rejected", "rejected", []),
        ("Superseded by [7. X](0007-x.md)", "superseded", BY_7),
        ("⌛️ Superseded [0007](0007-x.md)", "superseded", BY_7),
        ("**Superceded** by [X](0007-x.md)", "superseded", BY_7),
        ("Deprecated by [X](0007-x.md). See also [Y](0008-y.md)", "superseded", BY_7),
        ("~~Accepted~~ Replaced by [X](0007-x.md)", "superseded", BY_7),
        ("Accepted, superseded by [X](0007-x.md)", "superseded", BY_7),
        ("Reverted by [X](0007-x.html)", "reversed", [("reverses", True, "0007-x.html")]),
        ("superseded by ADR-0007", "superseded", [("supersedes", True, "0007")]),
        ("Superseded on 2021-03-04", "superseded", []),
        ("Superseded by [the wiki](https://example.com/7)", "superseded", []),
        ("Partly superseded by [X](0007-x.md)", "active", [("amends", True, "0007-x.md")]),
        ("Superseded in part by [X](0007-x.md)", "active", [("amends", True, "0007-x.md")]),
        (
            "Accepted. Supersedes 1 and 2",
            "active",
            [("supersedes", False, "1"), ("supersedes", False, "2")],
        ),
    ],
)
def test_a_status_is_read_wherever_and_however_it_is_written(form, words, status, links):
    assert read(form.format(words)) == (status, links)


@pytest.mark.parametrize(
    ("line", "links"),
    [
        ("- Supersedes [1](0001-x.md)", [("supersedes", False, "0001-x.md")]),
        ("**Replaces:** ADR 1", [("supersedes", False, "1")]),
        ("This ADR supersedes [1](0001-x.md).", [("supersedes", False, "0001-x.md")]),
        ("Amends [1](0001-x.md)", [("amends", False, "0001-x.md")]),
        ("This ADR in part supersedes [1](0001-x.md).", [("amends", False, "0001-x.md")]),
        ("These ranges have been superseded by [7](0007-x.md).", []),
        ("- Replaces 3 servers with one", []),
        ("- Replaces the cache that [1](0001-x.md) added", []),
        ("```\nSupersedes [1](0001-x.md)\nStatus: superseded\n```", []),
    ],
)
def test_only_a_plain_statement_in_the_body_retires_another_record(line, links):
    assert read(f"# A\n\n## Context\n\n{line}\n") == ("active", links)


def test_a_later_line_of_the_status_section_can_retire_the_record():
    assert read("## Status\n\nAccepted\n\nSuperseded by [X](0007-x.md)\n") == ("superseded", BY_7)


@pytest.mark.parametrize(
    ("text", "status", "links"),
    [
        ("## Status\nAccepted\n\nSuperseded by: N/A", "active", []),
        ("## Status\nAccepted\n\n**Superseded by:** -", "active", []),
        ("## Status\nAccepted\n\nDeprecated APIs will be removed on 1 June", "active", []),
        ("## Status\n- [ ] Rejected\n- [x] Accepted\n- [ ] Superseded", "active", []),
        ("## Status\n- [ ] Accepted\n- [X] Rejected", "rejected", []),
        (
            "## Status\n- 2024-03-01: Superseded by [X](0007-x.md)\n- 2023-01-01: Accepted",
            "superseded",
            BY_7,
        ),
        ("| Date | Status | By |\n|---|---|---|\n| 2020-01-01 | Rejected | Ada |", "rejected", []),
        ("Date: 2020-01-01 | Status: Rejected", "rejected", []),
        ("---\nsuperseded_by: false\n---\n", "active", []),
    ],
)
def test_templates_logs_and_tables(text, status, links):
    assert read(text) == (status, links)


def test_a_status_that_is_not_understood_is_said_to_be():
    [warning] = memory_file.read(
        "adr/1.md", b"## Status\n\nShelved", memory_file.Vocabulary()
    ).warnings
    assert (warning.line, warning.message) == (
        3,
        'status "Shelved" is not understood, so it is active.',
    )
