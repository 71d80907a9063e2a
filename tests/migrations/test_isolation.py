"""Every table, view and api function, tried from a second workspace, as anon and with none.

The lists come from the catalogue. A new table must be given rows in `populate`, and a new
argument a value below, or these tests fail.
"""

import json
import re
import secrets

import psycopg
import pytest
from psycopg.types.json import Jsonb

from tests.support.populated import MARK, populate
from tests.support.world import Team, as_role

# Filled by other means than a project's work, and tried by their own tests as well.
UNPOPULATED = re.compile(r"migrations|logins|redactions|token_digests|oauth_.*|embedding.*")


@pytest.fixture(scope="module")
def victim(spine, tmp_path_factory):
    team = Team(spine, tmp_path_factory.mktemp("victim"))
    machine = team.machine(person="ada")
    repo = machine.repository("shop", machine.forge())
    repo.jarvis("init")
    populate(repo, team.call)
    team.owner.call("add_pack", project="shop", name="base", folder=MARK, workspace=team.name)
    return team


@pytest.fixture(params=["second workspace", "anon", "no workspace"])
def outsider(request, spine, tmp_path):
    if request.param == "second workspace":
        others = Team(spine, tmp_path)
        # The same names and the same person as the victim's, so that only the workspace differs.
        others.call("register_repository", names=["shop"], branch="main", checkout="theirs")
        url = others.login(person="ada")
    else:
        login = f"stranger_{secrets.token_hex(4)}"
        member = "in role jarvis_writer" if request.param == "no workspace" else ""
        with as_role(spine.database_url("admin")) as admin:
            admin.execute(f"create role {login} login password 'pw' {member}")
        url = f"postgresql://{login}:pw@127.0.0.1:{spine.port}/jarvis"
    with as_role(url) as connection:
        yield connection


def relations(team, kinds):
    query = """select relname from pg_class
               where relnamespace = 'jarvis'::regnamespace and relkind::text = any(%s)"""
    return [name for (name,) in team.sql(query, kinds)]


def test_the_victim_has_a_row_in_every_table(victim):
    filled = {row[0].removeprefix("jarvis.") for row in victim.fingerprint()} | {"workspaces"}
    assert [
        name
        for name in relations(victim, ["r"])
        if name not in filled and not UNPOPULATED.fullmatch(name)
    ] == []


def test_no_table_or_view_shows_a_row_of_the_victims(victim, outsider):
    for name in set(relations(victim, ["r", "v"])) - {"migrations"}:
        column = "id" if name == "workspaces" else "workspace_id"
        try:
            found = outsider.execute(
                f"select count(*) from jarvis.{name} where {column} = {victim.id}"
            )
        except psycopg.DatabaseError as error:
            refusal = error.sqlstate
        else:
            refusal = None
            assert found.fetchone() == (0,), name
        assert refusal in (None, "42501", "PT401"), name


def test_no_api_function_shows_or_changes_anything_of_the_victims(victim, outsider):
    redis = victim.call("show", project="shop", target="redis")["id"]
    empty = Jsonb([])
    values = {
        "arguments": Jsonb({"query": "redis", "all_projects": True}),
        "direction": "around",
        "model": "x",
        "memories": Jsonb([{"id": redis, "digest": "x", "passages": []}]),
        **dict.fromkeys(("max_nodes", "max_results", "max_lines"), 50),
        "names": Jsonb(["shop"]),
        "steps": empty,
        "notes": empty,
        "files": empty,
        "keep": empty,
        "head": victim.call("status", project="shop")["commit"],
        "machine": "x",
        "workflow": "ship",
        "capability": "forge",
        "tool": "x",
        "enabled": True,
        "project": "shop",
        "target": f"id:{redis}",
        "query": f"{MARK} redis",
        "words": f"{MARK} redis",
        "key": "login",
        "name": "billing",
        "branch": "feature",
        "session": "one",
        "holder": "two",
        "unmerged": Jsonb({"steps": []}),
        "merged": Jsonb({"steps": []}),
        "tip": "abc",
        "sections": Jsonb({"now": "Theirs"}),
        "messages": Jsonb(list(range(1, 500))),
        "uses": Jsonb([{"project": "shop", "path": "memory/ttl.md", "read": 1}]),
        "sessions": Jsonb([{"project": "shop", "session": "one", "bytes": 1}]),
        "request_id": "x",
        "generation": 0,
        "operation": "agents",
        "given": Jsonb({"project": "shop"}),
        "checkout": "x",
        "origin": "x",
        "agent": "x",
        "task": "x",
        "text": "x",
        "sort": "kind",
        "role": "writer",
        "reason": "x",
        "secrets": Jsonb([MARK]),
        "started_at": "2020-01-01",
        "workspace": victim.name,
        "all_projects": True,
        "force": True,
    }
    functions = victim.sql(
        """select proname, coalesce(proargnames, '{}'), pronargs - pronargdefaults,
               has_function_privilege('jarvis_writer', oid, 'execute')
           from pg_proc where pronamespace = 'api'::regnamespace"""
    )
    before = victim.fingerprint()
    for name, parameters, required, is_granted in functions:
        if is_granted:
            assert set(parameters[:required]) <= values.keys(), f"{name} needs a value in this test"
        aimed = {key: values.get(key) for key in parameters[:required]}
        widened = aimed | {key: values[key] for key in parameters if key in values}
        for arguments in (aimed, widened):
            listed = ", ".join(f"{key} => %({key})s" for key in arguments)
            try:
                [(answer,)] = outsider.execute(f"select api.{name}({listed})", arguments).fetchall()
            except psycopg.DatabaseError as error:
                answer, refusal = str(error), error.sqlstate
            else:
                refusal = None
            assert refusal == "42501" or (is_granted and (refusal or "PT").startswith("PT")), (
                name,
                answer,
            )
            assert not re.search(f"(?i){MARK}|redis.md|ENG-441", json.dumps(answer)), name
    assert victim.fingerprint() == before


def test_no_update_or_delete_lacks_a_where(victim):
    """Supabase loads `safeupdate`, which refuses those even inside a function."""
    bodies = victim.sql(
        """select proname, coalesce(pg_get_function_sqlbody(oid), prosrc) from pg_proc
           where pronamespace in ('jarvis'::regnamespace, 'api'::regnamespace)"""
    )
    statements = [(name, found) for name, body in bodies for found in writes(body)]
    assert len(statements) > 30
    assert [name for name, statement in statements if "where" not in statement] == []
    assert writes("update jarvis.t set a = (select 1 where true);") == ["update jarvis.t set a = "]


def writes(body):
    """Each UPDATE or DELETE, without what it has in brackets."""
    found, body = [], re.sub(r"--.*", "", body.lower())
    for start in re.finditer(r"\b(update|delete from) jarvis\.", body):
        statement, depth = "", 0
        for letter in body[start.start() :]:
            depth += (letter == "(") - (letter == ")")
            if depth < 0 or letter == ";":
                break
            statement += letter if depth == 0 and letter != ")" else ""
        found.append(statement)
    return found
