import pytest

from jarvis_sync.reading import memory_file

VOCABULARY = memory_file.Vocabulary(relations=("rests_on", "depends_on", "supersedes"))


def links(text, path="adr/0009-a.md"):
    document, warnings = memory_file.read(path, text.encode(), VOCABULARY)
    assert warnings == []
    return [(link["line"], link["relation"], link["target"]) for link in document["links"]]


def premises(text, path="adr/0009-a.md"):
    return [target for _, relation, target in links(text, path) if relation == "rests_on"]


def record(header):
    return f"# A\n\nStatus: Accepted\n\n{header}\n\n## Context\n\nText.\n"


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("Builds on: ADR-3", ["3"]),
        ("**Depends On:** ADR-003 (Keys), ADR-004 (Routing, see ADR-1)", ["003", "004"]),
        ("- **Requires**: ADR 3 and ADR 4", ["3", "4"]),
        ("* __Extends:__ [ADR-3](0003-x.md) — as [ADR-4](0004-y.md) did", ["0003-x.md"]),
        ("> Builds upon [[Use queues]]", ["Use queues"]),
        ("This ADR extends ADR-3.", ["3"]),
        ("Builds on / refines: ADR-0003/0004, **ADR-0005**", ["0003", "0004", "0005"]),
        ("Builds on ADR\n[3](0003-x.md) and ADR\n4.", ["0003-x.md", "4"]),
        ("Depends on: 3, 4", ["3", "4"]),
        ("Depends on: ADR-3 (a); ADR-4 (b); relates to ADR-5, ADR-6", ["3", "4"]),
        ("Depends on: ADR-3's vocabulary. ADR-4 is older.", ["3"]),
        ("Builds on: the ACME pattern (`a/b.yaml`), ADR-3", ["3"]),
        ("Builds on ADR-3, unlike ADR-4 and ADR-5", ["3"]),
        ("Builds on: ~~ADR-3~~ ADR-4", ["4"]),
        ("Builds on: ADR-3\nRelated: ADR-4, ADR-5", ["3"]),
        ("Builds on ADR-3\nAmends ADR-4, ADR-5", ["3"]),
        ("Related: ADR-4\nBuilds on: ADR-3", ["3"]),
        ("**Date:** 2026-01-02 · **Extends:** ADR-3 · **Related:** ADR-4, ADR-5", ["3"]),
        ("Builds on: [ADR-3] and [four]\n\n[four]: 0004-y.md", ["3", "0004-y.md"]),
        ("| Field | Value |\n|-|-|\n| Depends on | ADR-3<br>ADR-4 |\n| See | ADR-5 |", ["3", "4"]),
        ("| Date | Depends on | Related |\n|-|-|-|\n| 2026 | ADR-3 | ADR-4 |", ["3"]),
        (
            "Builds on:\n\n- Storage: ADR-3,\n  ADR-4\n- ADR-5: queues\n\nADR-6 too.",
            ["3", "4", "5"],
        ),
        ("- Requires:\n  - ADR-3\n- Related:\n  - ADR-4", ["3"]),
        ("## Depends on\n\n- ADR-3", ["3"]),
        ("## Decision\n\nX.\n\n## Dependencies\n\n- Builds on: ADR-3\n- ADR-4", ["3"]),
    ],
)
def test_a_premise_is_read_as_people_write_it(header, expected):
    assert sorted(premises(record(header))) == sorted(expected)


@pytest.mark.parametrize(
    "header",
    [
        "Related: ADR-3",
        "**Relates to:** ADR-4; builds on ADR-3",
        "Depends on: None",
        "Depends on: none, ADR-3 is only related",
        "Depends on: —",
        "Depends on: N/A (see ADR-3)",
        "Depends on: ADR-XXXX",
        "Depends on: #123, ENG-441, RFC 9728",
        "Depends on: ADR-2026-11-19-audit",
        "Requires: Python 3.11, 2 replicas",
        "Requires 3",
        "Requires a migration, ADR-3 says",
        "Extends [ADR-3](https://example.com/other/0003-x.md)",
        "Extends: [the design](../design/queues.md)",
        "Extended by: ADR-3",
        "Required by: ADR-3",
        "Depended on by: ADR-3",
        "Nothing here builds on ADR-3.",
        "<!-- Builds on: ADR-3 -->",
        "~~Builds on: ADR-3~~",
        "```\nBuilds on: ADR-3\n```",
        "## Decision\n\nBuilds on ADR-3.",
        "## Related\n\n- Builds on: ADR-3",
        "## Option B\n\n- Requires: ADR-3",
        "| Phase | Depends on | Owner |\n|-|-|-|\n| 1 | ADR-3 | A |\n| 2 | ADR-4 | B |",
    ],
)
def test_anything_less_is_no_premise(header):
    assert premises(record(header)) == []


def test_a_premise_has_its_own_line_and_is_no_mention_as_well():
    text = record("Builds on: [3](0003-x.md) (long\nago),\n[4](0004-y.md)")
    assert links(text) == [(5, "rests_on", "0003-x.md"), (7, "rests_on", "0004-y.md")]


def test_frontmatter_names_premises_only_in_a_record():
    text = "---\nstatus: accepted\nbuilds-on: [ADR-3]\nrequires: 4, 5\nextends: base.yaml\n---\n"
    assert premises(text) == ["3", "4", "5"]
    assert premises(f"{text}Builds on: ADR-6\n", "memory/deploys.md") == []


def test_a_prefix_counts_in_its_own_series():
    assert premises(record("Requires: TEP-0003, KEP-4"), "teps/0009-a.md") == ["TEP-0003"]


def test_no_break_spaces_hide_no_premise_and_no_link():
    text = record("- Builds on: ADR 3, [[Use queues]]").replace(" ", "\xa0")
    assert premises(text) == ["3", "Use queues"]
