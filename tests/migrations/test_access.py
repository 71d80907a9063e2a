"""Who can see and change what. The lists come from the catalogue, so nothing new is forgotten."""

import json

import psycopg
import pytest

from jarvis_core.errors import NotAllowedError, NotFoundError
from tests.support.world import as_role, hard_rule, memory

RELATIONS = """select oid::regclass::text from pg_class
               where relnamespace = 'jarvis'::regnamespace and relkind in ('r', 'v')"""
FUNCTIONS = """from pg_proc where pronamespace in ('jarvis'::regnamespace, 'api'::regnamespace)"""


def readable_rows(connection):
    readable = f"""{RELATIONS} and has_table_privilege(oid, 'select')
                   and relname <> 'migrations'"""
    return [
        row
        for (name,) in connection.execute(readable).fetchall()
        for (row,) in connection.execute(f"select to_jsonb(t) from {name} t")
    ]


def test_every_table_has_row_security_and_every_view_obeys_it(team):
    unguarded = f"""{RELATIONS} and not relrowsecurity
                    and not coalesce(reloptions @> '{{security_invoker=true}}', false)"""
    assert team.sql(unguarded) == []


def test_every_row_has_a_workspace(team):
    without = f"""{RELATIONS} and relkind = 'r' and not exists (
                  select from pg_attribute
                  where attrelid = pg_class.oid and attname = 'workspace_id' and attnotnull)"""
    assert sorted(team.sql(without)) == [("jarvis.migrations",), ("jarvis.workspaces",)]


def test_no_policy_or_function_is_open_to_anyone_but_our_roles(team):
    roles = team.sql("select distinct unnest(roles) from pg_policies where schemaname = 'jarvis'")
    assert all(role.startswith("jarvis_") for (role,) in roles)
    open_to_all = f"select proname {FUNCTIONS} and has_function_privilege('public', oid, 'execute')"
    assert team.sql(open_to_all) == []


def test_every_security_definer_function_fixes_its_search_path(team):
    loose = f"""select proname {FUNCTIONS} and prosecdef
                and not coalesce(proconfig::text like '%search_path=%pg_temp%', false)"""
    assert team.sql(loose) == []


def test_every_api_function_returns_jsonb_and_says_what_it_does(team):
    lacking = """select proname from pg_proc where pronamespace = 'api'::regnamespace
                 and (prorettype <> 'jsonb'::regtype or proretset or obj_description(oid) is null)"""
    assert team.sql(lacking) == []


def test_no_role_writes_a_table_itself_and_the_reader_runs_nothing_that_could(team):
    writes = "'insert, update, delete, truncate'"
    assert team.sql(f"{RELATIONS} and has_table_privilege('jarvis_writer', oid, {writes})") == []
    could_write = f"""select proname {FUNCTIONS} and prosecdef and provolatile = 'v'
                      and has_function_privilege('jarvis_reader', oid, 'execute')"""
    assert team.sql(could_write) == []


def test_a_colleague_sees_no_row_of_a_private_folder(team):
    team.publish(
        {"diary.md": "Diary, see [[diary2]].", "diary2.md": "Diary"}, source="diary", shared=False
    )
    with as_role(team.login()) as colleague, as_role(team.login(person="ada")) as ada:
        assert "diary" not in json.dumps(readable_rows(colleague)).lower()
        assert "diary" in json.dumps(readable_rows(ada)).lower()


def test_a_write_names_no_module_of_a_colleagues_private_memory(team):
    team.publish({"a.md": memory(module="billing")})
    team.publish({"diary.md": memory(module="layoffs")}, source="diary", shared=False)
    colleague = team.client("agent", person="bo")
    for module in ("layoff", "layoffs"):
        with pytest.raises(NotFoundError, match='Did you mean "billing"'):
            colleague.call("claim", project="shop", holder="one", module=module)
    assert team.call("claim", project="shop", holder="one", module="Layoffs")["module"] == "layoffs"


def test_an_agent_is_told_the_version_of_the_rules_that_its_person_sees(team):
    team.publish({"a.md": hard_rule("A")})
    team.publish({"mine.md": hard_rule("Mine")}, source="diary", shared=False)
    who = {"project": "shop", "session": "one"}
    for client in (team.writer, team.client("agent", person="bo")):
        version = client.call("rule_news", project="shop")["known"]["version"]
        assert client.call("check_in", **who, agent="claude")["rules_version"] == version
        assert client.call("heartbeat", **who)["rules_version"] == version


def test_a_login_cannot_claim_to_be_someone_else(spine, team):
    team.publish({"a.md": "A"})
    claims = json.dumps({"sub": team.principal("writer"), "role": "jarvis_writer"})
    with as_role(spine.database_url("reader")) as reader:
        reader.execute("select set_config('request.jwt.claims', %s, false)", [claims])
        assert team.id not in {row.get("workspace_id") for row in readable_rows(reader)}


def test_a_revoked_login_has_no_workspace_and_so_no_rows(team):
    team.publish({"a.md": "A"})
    with as_role(team.login()) as connection:
        team.sql("update jarvis.principals set revoked_at = now() where workspace_id = %s", team.id)
        assert readable_rows(connection) == []
    with pytest.raises(NotAllowedError, match="revoked"):
        team.call("list", project="shop")


@pytest.mark.parametrize("value", ["tier = 'firm'", "type = 'law'", "tier = null", "type = null"])
def test_the_table_itself_refuses_a_bad_tier_or_type(team, value):
    team.publish({"a.md": "A"})
    with pytest.raises(psycopg.IntegrityError):
        team.sql(f"update jarvis.memories set {value} where workspace_id = {team.id}")


@pytest.mark.parametrize(
    "statement",
    [
        "update jarvis.revisions set author = 'someone else' where true",
        "delete from jarvis.revisions where true",
        "truncate jarvis.revisions",
        "delete from jarvis.memories where true",
        "truncate jarvis.projects cascade",
    ],
)
def test_even_the_owner_can_only_add_to_history(team, statement):
    with pytest.raises(psycopg.DatabaseError, match="part of the history"):
        team.sql(statement)
