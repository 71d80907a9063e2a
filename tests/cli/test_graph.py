import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from jarvis_sync.exchange.graph_file import import_graph
from tests.support.world import Team, memory


def node(name, kind="tool", **more):
    return {"type": "node", "name": name, "kind": kind, **more}


def edge(start, relation, end, **more):
    return {"type": "edge", "from": start, "relation": relation, "to": end, **more}


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def imported(machine, *records, options=()):
    return machine.jarvis(
        "graph", "import", "-", "--project", "shop", *options, stdin=lines(*records)
    )


def exported(team, type_):
    return [r for r in team.call("export_graph", project="shop") if r["type"] == type_]


def provenance(team):
    query = """select change, relation, origin, line from jarvis.provenance
               where workspace_id = %s order by id"""
    return team.sql(query, team.id)


def test_duplicates_fold_by_case_separators_and_aliases_and_nothing_else(team, machine):
    distinct = ["deploys are allowed", "deploys are not allowed", "C", "C++", "C#", "v1-2", "v12"]
    imported(
        machine,
        node("Build Server", aliases=["CI"]),
        node("build_server", observations=["Is slow"]),
        node("ci"),
        node("Jenkins", aliases=["BUILD-SERVER"]),
        *map(node, distinct),
    )
    nodes = {record["name"]: record for record in exported(team, "node")}
    assert set(nodes) == {"Build Server", *distinct}
    assert nodes["Build Server"]["aliases"] == ["CI", "Jenkins"]
    assert nodes["Build Server"]["observations"] == ["Is slow"]


def test_writers_at_once_make_one_node(team):
    def write(name):
        team.call("import_graph", project="shop", origin="test", nodes=[node(name)])

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(write, ["Build Server", "build-server", "BUILD_SERVER", "build server"] * 4))
    assert len(exported(team, "node")) == len(provenance(team)) == 1


def test_an_edge_with_a_missing_end_is_left_out_and_reported(team, machine):
    report = imported(
        machine, node("a"), node("b"), edge("a", "rests_on", "c"), edge("A", "Part Of", "b")
    )
    assert report["left_out"] == [{"path": "stdin", "line": 3, "message": 'there is no node "c"'}]
    assert exported(team, "edge") == [edge("a", "part_of", "b")]


def test_provenance_is_written_once_for_a_change_and_never_for_a_no_op(team, machine):
    records = [node("a"), node("b"), edge("a", "rests_on", "b")]
    imported(machine, *records)
    before = team.fingerprint()
    assert imported(machine, *records)["nodes"]["unchanged"] == 2
    assert team.fingerprint() == before
    imported(machine, node("B", status="reversed"))
    assert team.call("show", project="shop", target="a")["stale"]
    imported(machine, node("b", removed=True))
    assert provenance(team)[2:] == [
        ("created", "rests_on", "stdin", 3),
        ("changed", None, "stdin", 1),
        ("removed", "rests_on", "stdin", 1),
        ("removed", None, "stdin", 1),
    ]


def test_a_files_edge_has_its_line_and_goes_with_its_text(team, machine):
    team.publish({"a.md": "One.\nSee [[b]].", "b.md": "B"})
    team.publish({"a.md": "Zero.\nOne.\nSee [[b]], and [[b]]."})
    assert imported(machine, edge("a.md", "mentions", "b.md"))["edges"]["unchanged"] == 1
    team.publish({"a.md": "One."})
    assert exported(team, "edge") == []
    assert provenance(team)[2:] == [
        ("created", "mentions", "a.md", 2),
        ("removed", "mentions", "a.md", None),
    ]


def test_the_reference_servers_file_needs_its_vocabulary_adopted(team, machine):
    records = [
        {"type": "entity", "name": "Ada", "entityType": "Person", "observations": ["Likes SQL"]},
        {"type": "entity", "name": "Acme", "entityType": "organization", "observations": []},
        {"type": "relation", "from": "Ada", "to": "Acme", "relationType": "works at"},
    ]
    said = machine.fails("graph", "import", "-", "--project", "shop", stdin=lines(*records))
    assert 'stdin:2: there is no kind "organization"' in said
    assert team.call("projects") == []
    assert imported(machine, *records, options=["--adopt"])["adopted"] == [
        "organization",
        "works_at",
    ]
    assert team.call("show", project="shop", target="ada")["body"] == "Likes SQL"


def import_here(team, *records):
    data = lines(*records).encode()
    return import_graph(team.client(), "shop", "g.jsonl", data, adopt=True, progress=print)


def test_an_entitys_name_is_its_identity(team):
    records = [
        {"type": "entity", "name": "Chart", "entityType": "tool", "observations": ["a"]},
        {"type": "entity", "name": "Chart", "entityType": "component", "observations": ["b"]},
        {"type": "entity", "name": "Shop", "entityType": "project", "observations": []},
        {"type": "relation", "from": "Shop", "to": "Chart", "relationType": "depends_on"},
    ]
    assert import_here(team, *records)["left_out"] == []
    chart, _ = exported(team, "node")
    assert (chart["kind"], chart["observations"]) == ("tool", ["a", "b", "Also of kind component"])
    assert [(e["from"], e["to"]) for e in exported(team, "edge")] == [("Shop", "Chart")]
    assert import_here(team, *records)["nodes"]["unchanged"] == 3


def test_a_record_is_read_as_leniently_as_frontmatter(team):
    import_here(
        team,
        {"Type": "Node", "Name": "Redis", "KIND": "Tool", "aliases": "cache", "observations": 7},
        {"type": "ＮＯＤＥ", "name": 404, "kind": "tool", "removed": "false"},
    )
    assert [
        (n["name"], n.get("aliases"), n.get("observations")) for n in exported(team, "node")
    ] == [
        ("404", None, None),
        ("Redis", ["cache"], ["7"]),
    ]


def test_a_status_is_read_as_in_a_decision_record(team):
    said = ["Accepted", "deferred", "⌛ Deprecated", "Rechazado"]
    import_here(team, *(node(f"n{at}", status=each) for at, each in enumerate(said)))
    statuses = [each.get("status", "active") for each in exported(team, "node")]
    assert statuses == ["active", "proposed", "superseded", "rejected"]


def test_search_finds_what_was_imported(team):
    team.publish({"queue.md": memory("Jobs wait here.")})
    kind = team.call("show", project="shop", target="queue")["kind"]
    import_here(
        team,
        node(
            "Cache",
            aliases=["hot tier"],
            observations=["Holds prices", "Evicts after ninety seconds"],
        ),
        node("queue.md", kind, aliases=["backlog"], observations=["Jobs are drained nightly"]),
    )

    def found(query, **filters):
        hits = team.call("search", project="shop", query=query, **filters)
        return [(hit["path"], hit["snippet"]) for hit in hits]

    assert found("evicting") == [("Cache", "Evicts after ninety seconds")]
    assert found("nightly") == [("queue.md", "Jobs are drained nightly")]
    assert found("jobs") == [("queue.md", "Jobs wait here.")]
    assert found("tiers") == [("Cache", "hot tier")]
    assert [path for path, _ in found("our backlogs")] == ["queue.md"]
    assert found("evicting", tier="hard") == []


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (lines(node("b", "desicion")), 'Did you mean "decision"'),
        (lines(edge("a", "rest_on", "a")), 'Did you mean "rests_on"'),
        (lines(node("b", aliases={"x": 1})), '"aliases" is not a list'),
        (lines(node("b\0")), "NUL"),
        (
            lines(node("b", observations=["ghp_" + "Zk3v9QmT1xB7nLw2Rj8cYs5HdA0uEf4GpV6i"])),
            "GitHub token",
        ),
        ('{"name": "b"', "not JSON"),
    ],
    ids=range(6),
)
def test_a_bad_line_is_named_and_nothing_is_imported(team, machine, line, words):
    said = machine.fails("graph", "import", "-", "--project", "shop", stdin=lines(node("a")) + line)
    assert "stdin:2:" in said
    assert words in said
    assert team.call("projects") == []


def test_an_export_round_trips(spine, team, machine, tmp_path):
    machine.jarvis("vocab", "add", "relation", "needs", "--premise")
    team.publish({"a b.md": memory("[[a-b]]", needs="Redis", title="Spaced"), "a-b.md": "B"})
    imported(
        machine,
        node("Redis", aliases=["cache"], description="Fast", observations=["x"], status="reversed"),
        node("Jenkins"),
        node("Jenkins", "person"),
        edge("Jenkins", "owned_by", "Jenkins", from_kind="tool", to_kind="person"),
    )
    export = ("jarvis", "graph", "export", "--project", "shop")
    first = machine.run(*export).stdout
    assert len(first.splitlines()) == 9
    before = team.fingerprint()
    for place in (machine, elsewhere := Team(spine, tmp_path).machine()):
        assert (
            place.jarvis("graph", "import", "-", "--project", "shop", stdin=first)["left_out"] == []
        )
        assert place.run(*export).stdout == first
    assert team.fingerprint() == before
    assert elsewhere.jarvis("show", "a b.md", "--project", "shop")["stale"]


def test_mermaid_marks_what_is_stale_and_keeps_titles_as_text(team, machine):
    title = '"] --> x; <img src=x> `y`'
    team.publish({"a.md": memory(f"# {title}", rests_on="b"), "b.md": memory(status="reversed")})
    chart = machine.run(
        "jarvis", "graph", "export", "--format", "mermaid", "--project", "shop"
    ).stdout
    assert '["#34;#93; --#62; x#59; #60;img src#61;x#62; #96;y#96; (stale)"]:::stale' in chart
    assert '-->|"rests_on"|' in chart


def test_a_new_term_needs_no_migration_and_applies_to_files_already_synced(repo):
    vocabulary = repo.jarvis("vocab", "list")
    assert (len(vocabulary["kinds"]), len(vocabulary["relations"])) == (13, 12)
    repo.land(
        {"memory/a.md": memory(kind="risk", assumes="b"), "memory/b.md": memory(status="reversed")}
    )
    repo.jarvis("vocab", "add", "kind", "risk")
    repo.jarvis("vocab", "add", "relation", "assumes", "--premise")
    repo.jarvis("sync")
    shown = repo.jarvis("show", "a")
    assert (shown["kind"], shown["stale"]) == ("risk", True)
    assert [revision["change"] for revision in repo.jarvis("log", "b")] == ["added"]
    assert "another effect" in repo.fails("vocab", "add", "relation", "assumes")
    assert "frontmatter key" in repo.fails("vocab", "add", "relation", "tier")


def test_a_key_that_is_not_imported_is_named_once(team, machine):
    records = (
        {"type": "entity", "name": "a", "entityType": "tool", "allow_secrets": True},
        node("b", descripton="Builds"),
        node("c", descripton="Tests"),
        edge("a", "rests_on", "b", weight=2),
    )
    said = machine.run("jarvis", "graph", "import", "-", "--project", "shop", stdin=lines(*records))
    assert said.stderr.splitlines() == [
        'stdin:2: warning: "descripton" is no key of nodes, so it is ignored here and below. '
        'Did you mean "description"?',
        'stdin:4: warning: "weight" is no key of edges, so it is ignored here and below.',
    ]
    assert imported(machine, *team.call("export_graph", project="shop"))["warnings"] == []
