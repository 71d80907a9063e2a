import pytest

from jarvis_sync.reading import memory_file

BY_7 = [("supersedes", True, "0007-x.md")]


def read(text, path="adr/0004-a.md"):
    return memory_file.read(path, text.encode(), memory_file.Vocabulary())


def standing(text):
    document, warnings = read(text)
    assert warnings == []
    stated = [(x["relation"], x["inbound"], x["target"]) for x in document["links"]]
    return document["status"], [link for link in stated if link[0] != "mentions"]


@pytest.mark.parametrize(
    "text",
    [
        "# A\n\n**Status**\n\nRejected\n",
        "# A\n\n**Status**\nRejected\n",
        "# A\n\n**Status** Rejected\n",
        "# A\n\nStatus - Rejected\n",
        "# A\n\nStatus:\n\n- Rejected\n",
        "# A\n\n> Status: `rejected`\n",
        "# A\n\n**Date:** 2020-01-01 **Status:** Rejected\n",
        "# A\n\nDate: 2020-01-01\nState: rejected\n",
        "# A\n\n## 2. Status\n\n:x: Rejected\n",
        "# A\n\n## Status\n\n### Rejected\n",
        "# A\n\n## Status\n\n<del>Accepted</del> Rejected\n",
        "# A\n\n## Status\n\nProposed → Rejected\n",
        "# A\n\n## Status\n\n- Proposed 2020-01-01\n- Rejected 2020-02-01\n",
        "# A\n\n## Status\n\nThis proposal was rejected.\n",
        "# A\n\n## Status\n\n| Date | Status |\n|-|-|\n| 2020-01-01 | Draft |\n| 2020-02-01 | Rejected |\n",
        "# A\n\n## Context\n\nX.\n\n## Decision\n\nY.\n\n## Status\n\nRejected\n",
        "# A\n\n![](https://img.shields.io/badge/status-rejected-red)\n",
        "# A\n\n## Status\n\n![Rejected](no.svg)\n",
        "# A\n\n|   |   |\n|---|---|\n| **Status**     | Rejected |\n| Superseded by: | N/A |\n",
        "# A\n\n<table>\n<tr><th>Status</th><td>Rejected</td></tr>\n</table>\n",
        "# A\n\n<details>\n<summary>Facts</summary>\nStatus: Rejected\n</details>\n",
        "# [REJECTED] A\n",
        "# A\n\nStatus: Rejected <!-- proposed | accepted | rejected -->\n",
        '# A\n\n!!! warning "Rejected"\n    It cost too much.\n',
        "# A\n\n> **Update (May 2025):** this ADR was rejected.\n",
        "# A\n\n> [!WARNING]\n> This ADR was rejected.\n",
        "---\nstatus: proposed\n---\n# A\n\n## Status\n\nRejected\n",
        "---\nstatus: Ｒｅｊｅｃｔｅｄ\n---\n",
        "# A\n\n## Statut\n\nRejetée\n",
        "# A\n\n* Status: abgelehnt\n",
        "# A\n\n## Estado\n\nNo aceptado\n",
        "# A\n\n## Статус\n\nОтклонено\n",
        "# A\n\n## ステータス\n\n却下\n",
        "# A\n\n状态：已拒绝\n",
    ],
)
def test_a_rejected_record_is_never_active(text):
    assert standing(text) == ("rejected", [])


@pytest.mark.parametrize(
    ("words", "status", "links"),
    [
        ("Postponed", "proposed", []),
        ("In review", "proposed", []),
        ("Still in draft", "proposed", []),
        ("Decision proposed; accepting feedback", "proposed", []),
        ("Sunset", "superseded", []),
        ("Accepted\n\n**Update 2025-03-01:** deprecated.", "superseded", []),
        ("Accepted\n\nUpdate (May 2025): superseded by [X](0007-x.md)", "superseded", BY_7),
        ("Accepted\n\nNote: deprecated APIs stay for a year.", "active", []),
        ("Accepted\n\nUpdate 2025: superseded in part by a later design.", "active", []),
        ("superseded-in-part by [X](0007-x.md)", "active", [("amends", True, "0007-x.md")]),
        ("Accepted\n\n**Supersedes nothing.** It refines [X](0007-x.md).", "active", []),
        ("Accepted. Supersedes: none (but see [X](0007-x.md))", "active", []),
        ("Accepted. Supersedes an old wiki page. It follows [X](0007-x.md).", "active", []),
        ("Accepted. Supersedes [7. Use X](0007-x.md)", "active", [("supersedes", False, "0007-x.md")]),
        ("Superseded by [X](0007-x.md) (was amended-in-part by 5)", "superseded", BY_7),
        (
            "Accepted\n\n## Consequences\n\n> **Superseded by [X](0007-x.md):** the cache is gone.",
            "active",
            [("amends", True, "0007-x.md")],
        ),
        ("Accepted\n\n## Links\n\n**Superseded by:** [X](0007-x.md)", "active", BY_7),
        ("Superseded. See [X](0007-x.md).", "superseded", BY_7),
        (
            "Accepted\n\nThe need to cache each sensor, which another record had, is\n"
            "**obsoleted** by this change.",
            "active",
            [],
        ),
        ("Not yet accepted", "proposed", []),
        ("Proposed, partially implemented", "proposed", []),
        ("Implementable", "active", []),
        ("Partially implemented", "active", []),
        ("Proposed (2020-01-01), accepted (2020-02-01)", "active", []),
        ("Accepted (the other option was rejected)", "active", []),
        ("Abandoned", "rejected", []),
        ("No longer valid", "superseded", []),
        ("Accepted; deprecated on 2024-01-01", "superseded", []),
        ("~~Superseded by [X](0007-x.md)~~ Accepted", "active", []),
        ("Superseded by\n[X](0007-x.md)", "superseded", BY_7),
        ("Superseded by [X][new]\n\n[new]: 0007-x.md", "superseded", BY_7),
        ("Superseded by [X](0007-x.md). It was partially implemented.", "superseded", BY_7),
        ("Deprecated in favour of [X](0007-x.md)", "superseded", BY_7),
        ("Superseded by SHOP-ADR-0007", "superseded", [("supersedes", True, "SHOP-ADR-0007")]),
        ("Reemplazado por [X](0007-x.md)", "superseded", BY_7),
        ("Ersetzt durch [X](0007-x.md)", "superseded", BY_7),
        ("已被 [X](0007-x.md) 取代", "superseded", BY_7),
        ("Akzeptiert\n\nErsetzt [X](0001-x.md)", "active", [("supersedes", False, "0001-x.md")]),
        ("Supersedes [X](0001-x.md)", "active", [("supersedes", False, "0001-x.md")]),
        ("Accepted. Replaces SHA-1", "active", []),
        ("Accepted — largely superseded by ADR-7", "active", [("amends", True, "7")]),
        ("Accepted\n\nSupersedes the retry policy in\n[X](0001-x.md).", "active", [("amends", False, "0001-x.md")]),
        ("Accepted\n\nSupersedes ADR-1 (retries only)", "active", [("amends", False, "1")]),
        ("Accepted\n\nExtended by [5](0005-y.md). Superseded by [X](0007-x.md) since.", "active", []),
        ("Accepted\n\n## Superseded by\n\n[X](0007-x.md)", "active", BY_7),
    ],
)  # fmt: skip
def test_a_status_has_its_plain_meaning(words, status, links):
    assert standing(f"# A\n\n## Status\n\n{words}\n") == (status, links)


@pytest.mark.parametrize(
    "text",
    [
        "# A\n\n| Status | Approved |\n|-|-|\n| Supersedes | N/A |\n| Superseded by: | N/A |\n",
        "# A\n\nStatus: accepted\nSuperseded by: ADR-XXXX\n",
        "# Remove (deprecated) flags\n\nStatus: accepted\n",
        "# A\n\nStatus: accepted\n\n## Options\n\n### Mongo\n\nStatus: rejected\n",
        "# A\n\n## Options\n\n| Option | Status |\n|-|-|\n| Mongo | Rejected |\n| SQL | Accepted |\n",
        "# A\n\n## Context\n\nThe cache that we have run for some years now and that nobody likes\nsupersedes [1](0001-x.md) in practice.\n",
        "# A\n\n<!-- Status: rejected -->\n",
    ],
)
def test_what_is_not_the_records_own_status_retires_nothing(text):
    assert standing(text) == ("active", [])


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("# A\n\n## Status\n\nBlue\n", 5, 'status "Blue" is not understood'),
        ("---\nstatus: blue\n---\n", 2, 'status "blue" is not understood'),
        ("# A\n\nStatus: Proposed | Accepted | Deprecated\n", 3, "is not understood"),
        ("# Käytä Mongoa\n\n## Tilanne\n\nHylätty\n", 1, "no status could be read"),
    ],
)
def test_a_status_that_was_not_read_is_kept_for_check(text, line, words):
    document, [warning] = read(text)
    assert (document["status"], document["unread_status"]["line"]) == ("active", line)
    assert words in document["unread_status"]["detail"]
    assert warning.line == line


@pytest.mark.parametrize(
    ("path", "is_record", "number"),
    [
        ("docs/architecture-decisions/ODH-ADR-Operator-0007-auth.md", True, "0007"),
        (".archgate/adrs/ARCH-004-barrels.md", True, "004"),
        ("docs/adr/2024-01-02-queue.md", True, None),
        ("docs/adr/0007-email-template.md", True, "0007"),
        ("keps/0123-sidecars/README.md", True, "0123"),
        ("rfcs/slots.md", True, None),
        ("docs/adr/README.md", False, None),
        ("docs/adr/index.md", False, None),
        ("docs/adr/adr-template.md", False, None),
        ("docs/adr/SHOP-ADR-0000-template.md", False, None),
        ("docs/adr/NNNN-title.md", False, None),
        ("docs/adr/AGENTS.md", False, None),
        ("memory/ENG-441-login.md", False, None),
        ("memory/phase-2.md", False, None),
    ],
)
def test_which_files_are_records(path, is_record, number):
    document = read("# A\n\nStatus: rejected\n", path).document
    expected = (True, "rejected") if is_record else (False, "active")
    assert (document["kind"] == "decision", document["status"]) == expected
    assert document["adr_number"] == number


def test_a_record_is_known_by_its_form_wherever_it_lies():
    text = "# Use Mongo\n\n## Status\n\nRejected\n\n## Decision\n\nMongo.\n"
    assert read(text, "docs/mongo.md").document["status"] == "rejected"


def test_a_records_folder_may_give_its_status():
    assert read("# A\n", "adr/superseded/0004-a.md").document["status"] == "superseded"


def test_a_templates_placeholders_are_no_status_and_no_links():
    document, warnings = read("---\nstatus: '{a | b}'\n---\n[x](yyyy-x.md)", "adr/template.md")
    assert (document["status"], document["links"], warnings) == ("active", [], [])


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("# A\n\n## Current state\n\nDeprecated APIs remain.\n\n## Status\n\nDraft\n", "proposed"),
        ("# A\n\n## Context\n\nWhy.\n\n## Decision\n\nSo.\n\n**Status:** Rejected\n", "rejected"),
        ("# A\n\n## Context\n\nWhy.\n\n## Option B\n\n**Status:** Rejected\n", "active"),
        ("# A\n\n## Status\n\nAccepted but later abandoned\n", "rejected"),
        ("---\nstate: rejected\n---\n# A\n", "rejected"),
        ("---\nstate: Ohio\n---\n# A\n", "active"),
        ('---\nstatus: "[[Draft]]"\ntype: "[[Plans]]"\n---\n# A\n', "proposed"),
        (
            '+++\ntitle = "A"\nstatus = "deprecated"\n[menu]\nstatus = "x"\n+++\nText.\n',
            "superseded",
        ),
    ],
)
def test_a_status_in_a_rarer_place(text, status):
    assert standing(text) == (status, [])


@pytest.mark.parametrize(
    ("rest", "relation"),
    [
        ("decision #3 (the database)", "amends"),
        ("Option C", "amends"),
        ("for the event path", "amends"),
        ("for the following reasons", "supersedes"),
    ],
)
def test_replacing_one_point_of_a_record_does_not_retire_it(rest, relation):
    text = f"# A\n\nStatus: accepted\n\n- Supersedes [3](0003-x.md) {rest}\n"
    assert standing(text) == ("active", [(relation, False, "0003-x.md")])


def test_a_retiring_status_outside_a_record_is_not_ignored_in_silence():
    document, [warning] = read("# Use Mongo\n\n## Status\n\nRejected\n", "notes/mongo.md")
    assert (document["status"], document["unread_status"]["line"]) == ("active", 5)
    assert warning.message.startswith('status "Rejected" is ignored')
    assert read("# Move\n\n## Status\n\nDeprecated calls remain.\n", "notes/a.md").warnings == []


def test_only_a_record_is_scoped_by_its_files():
    text = '---\nfiles: ["src/**/*.ts"]\n---\n# A\n'
    assert read(text).document["paths"] == ["src/**/*.ts"]
    assert read(text, "notes/a.md").document["paths"] == []


@pytest.mark.parametrize(
    ("above", "expected"),
    [
        ("## Decision 1: A\n\n## Decision 2: B", ("active", [("amends", True, "0007-x.md")])),
        ("## Decision 1: A\n\n## Decision 2: B\n\n## Links", ("active", BY_7)),
        ("## Decision 1: A", ("active", BY_7)),
    ],
)
def test_a_successor_of_one_of_several_decisions_only_amends_the_record(above, expected):
    text = f"# A\n\nStatus: Accepted\n\n{above}\n\n- Superseded by: [X](0007-x.md)\n"
    assert standing(text) == expected
