"""When a decision is reversed, everything that rests on it says so."""

import random

import pytest

from jarvis_core import migrator
from jarvis_core.direct import DirectClient, database
from jarvis_sync.publishing.folder_source import sync_folder
from tests.support.world import hard_rule, memory, paths, write_files

REDIS = {
    "redis.md": memory("Sessions live in Redis.", type="decision", title="Use Redis"),
    "ttl.md": hard_rule("Set a TTL on sessions", rests_on="redis"),
    "runbook.md": memory("Expire sessions.", derived_from="ttl"),
    "aside.md": "Sessions: see [[redis]].",
}
POSTGRES = {"postgres.md": memory("Rows.", type="decision", reverses="redis", title="Use Postgres")}


def standing(team, project="shop", client=None):
    """Every memory that is not plainly active."""
    listed = (client or team.writer).call("list", project=project)
    found = {m["path"]: "stale" if m["stale"] else m["status"] for m in listed}
    return {path: status for path, status in found.items() if status != "active"}


def test_a_reversal_travels_to_list_show_search_and_startup(team):
    team.publish(REDIS)
    assert standing(team) == {}
    team.publish(POSTGRES)
    assert standing(team) == {"redis.md": "reversed", "ttl.md": "stale", "runbook.md": "stale"}
    warning = "Rests on redis.md, which was reversed by postgres.md."
    assert team.call("show", project="shop", target="runbook")["warning"] == warning
    hits = {hit["path"]: hit for hit in team.call("search", project="shop", query="sessions")}
    assert (hits["redis.md"]["status"], hits["ttl.md"]["stale"]) == ("reversed", True)
    startup = team.call("startup", project="shop")["text"]
    assert f"(ttl.md)\nWarning, stale: {warning}\n" in startup
    assert startup.endswith(
        '- "Use Redis" (redis.md) was reversed by postgres.md.\n'
        '- "Use Postgres" (postgres.md) was decided.\n'
    )


def test_pointing_at_the_successor_or_removing_the_reversal_clears_it(team):
    team.publish(REDIS | POSTGRES)
    team.publish({"ttl.md": hard_rule("Set a TTL on sessions", rests_on="postgres")})
    assert standing(team) == {"redis.md": "reversed"}
    team.publish({"postgres.md": "No longer says so."})
    assert standing(team) == {}


def test_a_retired_hard_rule_no_longer_loads(team):
    team.publish({"old.md": hard_rule("Old way"), "new.md": hard_rule("New way", supersedes="old")})
    assert paths(team.call("rules", project="shop")) == ["new.md"]
    assert "old" not in team.call("startup", project="shop")["text"].lower().replace("hold", "")


def test_news_keeps_to_600_bytes(team):
    team.publish(
        {
            f"{n}.md": memory(title="배포 " * 90, type="decision", reverses=f"old{n}")
            for n in range(5)
        }
    )
    team.publish({f"old{n}.md": memory(title="Old " * 90, type="decision") for n in range(5)})
    news = team.call("startup", project="shop")["text"].partition("\n# Latest")
    assert 300 < len("".join(news[1:]).encode()) <= 600


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        pytest.param(
            {"b": {"supersedes": "a", "derived_from": "a"}}, {"a": "superseded"}, id="successor"
        ),
        pytest.param(
            {"b": {"supersedes": "a"}, "c": {"supersedes": "b", "rests_on": "a"}},
            {"a": "superseded", "b": "superseded"},
            id="successor's successor",
        ),
        pytest.param(
            {"b": {"reverses": "a"}, "c": {"reverses": "b"}},
            {"a": "reversed", "b": "reversed"},
            id="reversing a reversal reinstates nothing",
        ),
        pytest.param(
            {"b": {"reverses": "a", "status": "proposed"}}, {"b": "proposed"}, id="proposed"
        ),
        pytest.param(
            {"b": {"reverses": "a", "status": "rejected"}}, {"b": "rejected"}, id="rejected"
        ),
        pytest.param({"b": {"amends": "a"}, "c": {"part_of": "a"}}, {}, id="amends"),
        pytest.param({"b": {"superseded_by": "a"}}, {"b": "superseded"}, id="said by the old one"),
        pytest.param(
            {"b": {"reversed_by": "elsewhere"}}, {"b": "reversed"}, id="unknown successor"
        ),
        pytest.param(
            {"a": {"status": "rejected"}, "b": {"rests_on": "[a, c]"}, "c": {"implements": "b"}},
            {"a": "rejected", "b": "stale", "c": "stale"},
            id="cycle",
        ),
    ],
)
def test_what_retires_and_what_goes_stale(team, files, expected):
    team.publish({"a.md": "A"} | {f"{name}.md": memory(**keys) for name, keys in files.items()})
    assert standing(team) == {f"{name}.md": status for name, status in expected.items()}
    for name in {"a", *files}:
        now, then = (
            team.call("show", project="shop", target=name, as_of=at) for at in (None, "infinity")
        )
        assert (then["status"], then["stale"]) == (now["status"], now["stale"])


def test_staleness_crosses_projects_and_retiring_does_not(team):
    team.publish({"a.md": memory(rests_on='"@shop/redis"', supersedes="@shop/ttl")}, project="blog")
    team.publish(REDIS | POSTGRES)
    assert standing(team, "blog") == {"a.md": "stale"}
    assert standing(team)["ttl.md"] == "stale"
    details = [finding["detail"] for finding in team.call("check", project="blog")]
    assert details[0] == "rests on @shop/redis.md, which was reversed by @shop/postgres.md"
    assert "nothing can be retired from another project" in details[1]

    team.owner.call("remove_project", project="shop", workspace=team.name)
    assert [finding["check"] for finding in team.call("check", project="blog")] == [
        "dangling_link"
    ] * 2


def test_a_private_file_retires_nothing_of_the_teams(team):
    team.publish(REDIS)
    own = {"draft.md": "Draft", "final.md": memory(supersedes="draft")}
    team.publish(POSTGRES | own, source="mine", shared=False)
    assert standing(team) == {"draft.md": "superseded"}
    assert standing(team, client=team.client("reader")) == {}


@pytest.mark.parametrize(
    ("target", "found"),
    [
        ("sub/db_rules.md", "sub/db_rules.md"),
        ("DB Rules", "sub/db_rules.md"),
        ("sub/db_rules.html", "sub/db_rules.md"),
        ("short-name", "sub/db_rules.md"),
        ("the title", "sub/db_rules.md"),
        ("a b", "a b.md"),
        ("a-b", "a-b.md"),
        ("A_B", None),
        ("ADR-4", "adr/0004-x.md"),
        ("4", "adr/0004-x.md"),
    ],
)
def test_a_target_resolves_whichever_file_came_first(team, target, found):
    team.publish({"early.md": memory(rests_on=target)})
    named = memory(title="The Title", name="Short name")
    team.publish({"sub/db_rules.md": named, "a b.md": "1", "a-b.md": "2", "adr/0004-x.md": "X"})
    team.publish({"late.md": memory(rests_on=target)})
    for source in ("early", "late"):
        assert team.call("show", project="shop", target=source)["links"][0]["path"] == found


def test_an_adr_number_means_the_one_in_the_same_folder(team):
    records = {"0001-old.md": "Old", "0002-new.md": "## Status\n\nAccepted. Supersedes 1"}
    team.publish(
        {f"a/adr/{name}": text for name, text in records.items()} | {"b/adr/0001-x.md": "X"}
    )
    assert standing(team) == {"a/adr/0001-old.md": "superseded"}


def test_rules_as_of_know_what_was_retired_and_stale_then(repo):
    shop = {f"memory/{name}": text for name, text in REDIS.items()}
    repo.commit(shop | {"memory/old.md": hard_rule("Old")}, date="2020-01-01T12:00:00Z")
    repo.commit({"memory/new.md": memory(supersedes="[old, redis]")}, date="2020-02-01T12:00:00Z")
    repo.land({"memory/new.md": "Says nothing now."})

    def rules(day):
        return {m["path"]: m["stale"] for m in repo.jarvis("rules", "--as-of", day)}

    assert rules("2020-01-15") == {"memory/old.md": False, "memory/ttl.md": False}
    assert rules("2020-02-15") == {"memory/ttl.md": True}
    assert len(repo.jarvis("rules")) == 2


def test_rules_as_of_believe_a_file_whose_successor_could_not_be_found(repo):
    repo.commit({"memory/old.md": hard_rule("Old")}, date="2020-01-01T12:00:00Z")
    repo.commit(
        {"memory/old.md": hard_rule("Old", superseded_by="new")}, date="2020-02-01T12:00:00Z"
    )
    repo.commit({"memory/new.md": memory(status="proposed")}, date="2020-03-01T12:00:00Z")
    repo.land()
    in_force = [len(repo.jarvis("rules", "--as-of", f"2020-0{month}-15")) for month in (1, 2, 3)]
    assert in_force == [1, 0, 1]
    assert repo.jarvis("show", "old", "--as-of", "2020-02-15")["links"] == []


@pytest.mark.parametrize("seed", [1, 2])
def test_both_walks_agree_with_a_plain_search_of_a_random_graph(team, seed):
    chance = random.Random(seed)
    premises = {n: chance.sample(range(400), chance.choice([0, 1, 2, 3])) for n in range(400)}
    retired = set(chance.sample(range(400), 12))
    team.publish(
        {
            f"n{n}.md": memory(
                rests_on=[f"n{p}" for p in premises[n]],
                status="reversed" if n in retired else "active",
            )
            for n in premises
        }
    )
    shaken = set(retired)
    while more := {n for n in premises if shaken.intersection(premises[n])} - shaken:
        shaken |= more
    stale = {f"n{n}.md" for n in shaken - retired}
    assert len(stale) > 200  # enough for `show` to walk forwards, while `list` walks back
    assert {path for path, status in standing(team).items() if status == "stale"} == stale
    assert {f["subject"] for f in team.call("check", project="shop", name="stale_premise")} == stale
    for n in range(40):
        assert team.call("show", project="shop", target=f"n{n}")["stale"] == (f"n{n}.md" in stale)
    past = team.call("show", project="shop", target=min(stale), as_of="2100-01-01")
    assert past["stale"]


def test_why_and_impact_draw_a_tree(team, machine):
    team.publish(REDIS | POSTGRES | {"cache.md": memory(depends_on="redis")})
    here = ("--project", "shop")
    assert machine.run("jarvis", "impact", "redis", *here).stdout == (
        "redis.md · Use Redis [reversed by postgres.md]\n"
        "├─ (depends_on) cache.md · cache [stale]\n"
        "└─ (rests_on) ttl.md · Set a TTL on sessions [stale]\n"
        "   └─ (derived_from) runbook.md · runbook [stale]\n"
    )
    found = [(n["path"], n["depth"], n["via"]) for n in machine.jarvis("why", "runbook", *here)]
    assert found == [("ttl.md", 1, "derived_from"), ("redis.md", 2, "rests_on")]


def test_a_piece_of_the_graph_explains_its_warnings_and_says_when_it_is_cut(team):
    team.publish(REDIS | POSTGRES | {"alone.md": "Alone"})
    piece = team.call("graph", project="shop", target="runbook", depth=1)
    assert set(paths(piece["nodes"])) == {"runbook.md", "ttl.md", "redis.md", "postgres.md"}
    assert (len(piece["edges"]), piece["truncated"]) == (3, False)
    assert paths(team.call("graph", project="shop", target="alone")["nodes"]) == ["alone.md"]
    whole = team.call("graph", project="shop", max_nodes=3)
    assert (paths(whole["nodes"]), whole["truncated"]) == (
        ["redis.md", "postgres.md", "ttl.md"],
        True,
    )


def test_an_upgrade_records_the_unfound_successors_of_stored_files(empty_database, tmp_path):
    with database(empty_database) as owner, owner.transaction():
        migrator.advance(owner, up_to=55)  # release 0.1.0
    client = DirectClient(empty_database, 60)
    folder = write_files(tmp_path, {"old.md": hard_rule("Old", superseded_by="elsewhere")})
    sync_folder(client, folder, "shop", shared=True)
    migrator.migrate(empty_database)
    assert (
        client.call("show", project="shop", target="old", as_of="infinity")["status"]
        == "superseded"
    )
