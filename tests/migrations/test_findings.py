"""Each check goes clean, broken, mended."""

import re

import pytest

from jarvis_core import packaged
from jarvis_core.direct import DirectClient
from jarvis_sync.publishing.folder_source import sync_folder
from tests.support.world import as_role, hard_rule, memory, write_files

CLEAN = {"a.md": "A", "b.md": "B, after [[a]] and [the code](../src/README.md)."}
CASES = {
    "stale_premise": (
        {"c.md": memory(reverses="a"), "b.md": memory(rests_on="a")},
        ("error", "b.md", 2, "rests on a.md, which was reversed by c.md"),
        {"b.md": memory(rests_on="c")},
    ),
    "rejected_file": (
        {"a.md": memory(tier="hrad")},
        ("error", "a.md", 2, 'Did you mean "hard"'),
        {"a.md": memory(tier="hard")},
    ),
    "supersession_cycle": (
        {"a.md": memory(supersedes="b"), "b.md": memory(reverses="a")},
        ("error", "a.md", None, "supersedes b.md, which in the end replaces it"),
        {"a.md": "A"},
    ),
    "contradiction": (
        {"a.md": memory(contradicts="b"), "b.md": memory(contradicts="a")},
        ("error", "a.md", 2, "contradicts b.md"),
        {"b.md": memory(supersedes="a")},
    ),
    "cites_retired": (
        {"c.md": memory("Instead of [[a]].", supersedes="a")},
        ("warning", "b.md", 1, "links to a.md, which was superseded by c.md"),
        {"b.md": "After [[c]]."},
    ),
    "dangling_link": (
        {"a.md": None},
        ("warning", "b.md", 1, 'links to "a", which does not exist'),
        {"sub/a.md": "Back"},
    ),
    "ambiguous_link": (
        {"a.md": None, "x/a.md": "# X", "y/a.md": "# Y"},
        ("warning", "b.md", 1, "could be x/a.md or y/a.md"),
        {"b.md": "After [[x/a]]."},
    ),
    "unread_status": (
        {"adr/0001-c.md": "# C\n\nStatus: blue"},
        ("warning", "adr/0001-c.md", 3, 'status "blue" is not understood'),
        {"adr/0001-c.md": "# C\n\nStatus: accepted"},
    ),
    "status_disagrees": (
        {
            "adr/0001-c.md": "# C\n\n## Status\n\nAccepted",
            "adr/0002-d.md": "# D\n\n## Status\n\nAccepted\n\nSupersedes [1](0001-c.md)",
        },
        ("warning", "adr/0001-c.md", 5, 'by adr/0002-d.md, but still says "Accepted"'),
        {"adr/0001-c.md": "# C\n\n## Status\n\nSuperseded by [2](0002-d.md)"},
    ),
    "duplicate_node": (
        {"c.md": "# Deploy day", "d.md": "# deploy-day"},
        ("warning", "d.md", None, "so is the context c.md"),
        {"d.md": "# Deploy night"},
    ),
    "verification_due": (
        {"c.md": memory(kind="vendor_doc", verified="2020-01-01", verify_every="90d")},
        ("warning", "c.md", None, "last verified on 2020-01-01"),
        {"c.md": memory(kind="vendor_doc", verified="2020-01-01", verify_every="99y")},
    ),
    "startup_overflow": (
        {"c.md": hard_rule("C", "Word. " * 2000)},
        ("warning", "c.md", None, "shortened"),
        {"c.md": hard_rule("C")},
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_a_check_goes_clean_broken_mended(team, name):
    breaking, (severity, subject, line, words), mending = CASES[name]
    team.publish(CLEAN)
    assert team.call("check", project="shop") == []
    team.publish(breaking)
    findings = team.call("check", project="shop")
    assert {finding["check"] for finding in findings} == {name}
    assert len(findings) == (2 if name == "supersession_cycle" else 1)
    first = findings[0]
    assert (first["severity"], first["subject"], first["line"]) == (severity, subject, line)
    assert words in first["detail"]
    assert first["remedy"]
    team.publish(mending)
    assert team.call("check", project="shop") == []


def test_a_status_disagrees_only_in_a_record_that_is_retired_and_does_not_say_so(team):
    team.publish(
        {
            "adr/0001-a.md": memory(status="accepted"),
            "adr/0002-b.md": memory(status="accepted", superseded_by="0004-d"),
            "adr/0003-c.md": memory(status="accepted"),
            "adr/0004-d.md": memory(status="accepted", supersedes="[0001-a, u, v, w, plain]"),
            "adr/0005-e.md": memory(status="proposed", supersedes="0003-c"),
            "adr/u.md": "# U\n\n- **Status:** approved",
            "decision-log/v.md": memory(type="decision"),
            "w.md": memory("# W\n\n## Decision Outcome\n\nYes.", status="accepted"),
            "plain.md": memory(type="decision"),
        }
    )
    found = team.call("check", project="shop", name="status_disagrees")
    assert [(each["subject"], each["line"]) for each in found] == [
        ("adr/0001-a.md", None),
        ("adr/u.md", 3),
        ("w.md", None),
    ]


def test_an_imported_node_is_an_orphan_until_something_links_to_it(team):
    team.call(
        "import_graph", project="shop", origin="test", nodes=[{"name": "Redis 7", "kind": "tool"}]
    )
    [finding] = team.call("check", project="shop")
    assert (finding["check"], finding["subject"]) == ("orphan_node", "Redis 7")
    team.publish({"a.md": memory(depends_on="redis-7")})
    assert team.call("check", project="shop") == []


def test_a_stale_premise_names_the_way_and_what_is_in_force_now(team):
    files = {
        "b": {"supersedes": "a"},
        "c": {"supersedes": "b"},
        "x": {"rests_on": "a"},
        "y": {"rests_on": "x"},
    }
    team.publish({"a.md": "A"} | {f"{name}.md": memory(**keys) for name, keys in files.items()})
    assert team.call("check", project="shop")[1]["detail"] == (
        "through x.md, rests on a.md, which was superseded by b.md (now c.md)"
    )


def test_every_detection_view_has_the_common_columns(team):
    shapes = team.sql(
        """select count(*) from pg_attribute
           where attrelid::regclass::text = any(%s) and attnum > 0
           group by attnum, attname, atttypid""",
        [f"jarvis.{name}" for name in (*CASES, "orphan_node")],
    )
    assert shapes == [(len(CASES) + 1,)] * 7


def test_each_check_is_listed_under_the_name_of_its_view_and_is_in_the_manual(team):
    [(names, union)] = team.sql("select jarvis.check_names(), pg_get_viewdef('jarvis.findings')")
    assert sorted(re.findall(r"(?s)'(\w+)'::text.*?FROM jarvis\.(\w+)", union)) == [
        (name, name) for name in names
    ]
    files = (packaged.folder("migrations") / "current" / "findings").glob("*.sql")
    assert {file.stem for file in files} - {"findings", "accepted"} == set(names)
    manual = (packaged.folder("docs") / "graph.md").read_text()
    assert [name for name in names if f"`{name}`" not in manual] == []


def test_new_memories_get_their_ids_in_path_order_however_full_the_table_is(
    migrated_database, tmp_path
):
    """Findings order nodes by id, so ids must not depend on the query plan."""
    owner = DirectClient(migrated_database, 60)
    for source, count in (("many", 900), ("few", 3)):
        folder = write_files(tmp_path / source, {f"{n}.md": "Text" for n in range(count)})
        sync_folder(owner, folder, source, shared=True)
        with as_role(migrated_database) as connection:
            connection.execute("vacuum analyze jarvis.memories")
    ids = [each["id"] for each in owner.call("list", project="few")]
    assert ids == sorted(ids)


def test_a_link_that_is_history_or_names_the_successor_too_is_no_finding(team):
    cites = "Status: accepted\n\nSee [1](0001-old.md)."
    team.publish(
        {
            "adr/0001-old.md": "Status: superseded by [3](0003-new.md)",
            "adr/0002-earlier.md": cites,
            "adr/0003-new.md": "Status: accepted",
            "adr/0004-later.md": cites,
            "adr/0005-aware.md": f"{cites} Now [3](0003-new.md).",
            "adr/README.md": "- [1](0001-old.md)",
            "guide.md": "See [[0001-old]].",
        }
    )
    found = [(each["check"], each["subject"]) for each in team.call("check", project="shop")]
    assert sorted(found) == [("cites_retired", "adr/0004-later.md"), ("cites_retired", "guide.md")]


def test_a_property_that_names_no_note_is_no_finding(team):
    team.publish({"a.md": memory("[[Gone]]", genre='"[[Jazz]]"', rests_on="lost")})
    found = [each["detail"].split('"')[1] for each in team.call("check", project="shop")]
    assert sorted(found) == ["Gone", "lost"]
