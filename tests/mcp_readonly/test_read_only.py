"""The server cannot write, and its OAuth role cannot read. The catalogue is the proof."""

import pytest

from jarvis_core.direct import DirectClient
from jarvis_core.errors import NotAllowedError
from jarvis_core.tokens import digest
from jarvis_mcp.tools import Tools
from tests.mcp_readonly.serving import SHOP, Session, issue, server_machine
from tests.support.world import as_role

OURS = "in ('jarvis'::regnamespace, 'api'::regnamespace)"
EVERY_TOOL = {
    "search": {"query": "sessions"},
    "fetch": {"id": "redis"},
    "rules": {},
    "graph": {"id": "redis"},
    "history": {"id": "redis"},
    "findings": {},
}


@pytest.mark.parametrize("role", ["jarvis_reader", "jarvis_oauth"])
def test_neither_role_may_write_or_create_anything(shop, role):
    ways = f"""
        select oid::regclass::text from pg_class where relnamespace {OURS} and case relkind
            when 'S' then has_sequence_privilege(%(role)s, oid, 'usage, update')
            else has_table_privilege(%(role)s, oid, 'delete, truncate, trigger')
                or has_any_column_privilege(%(role)s, oid, 'insert, update') end
        union all select nspname from pg_namespace
            where has_schema_privilege(%(role)s, oid, 'create') and nspname !~ '^pg_temp'
        union all select rolname from pg_roles
            where rolname <> %(role)s and pg_has_role(%(role)s, oid, 'member')
        union all select rolname from pg_roles where rolname = %(role)s
            and (rolsuper or rolcreaterole or rolcreatedb or rolbypassrls or rolreplication)"""
    assert shop.sql(ways.replace("%(role)s", f"'{role}'")) == []


def test_the_oauth_role_reaches_oauth_state_and_nothing_else(shop):
    may_run = f"""select proname from pg_proc where pronamespace {OURS}
                  and has_function_privilege('jarvis_oauth', oid, 'execute')"""
    assert {name.partition("_")[0] for (name,) in shop.sql(may_run)} == {"oauth"}
    may_read = f"""select relname from pg_class where relnamespace {OURS}
                   and has_any_column_privilege('jarvis_oauth', oid, 'select')"""
    assert shop.sql(may_read) == []
    address = server_machine(shop, "direct").env["JARVIS_OAUTH_DATABASE_URL"]
    with pytest.raises(NotAllowedError):
        DirectClient(address, 60).call("rules", project="shop")


def test_not_even_a_writer_reaches_oauth_state(shop):
    reached = """select proname from pg_proc where proname ~ '^oauth_|grants$|^record_token'
                 and has_function_privilege('jarvis_writer', oid, 'execute')
                 union all select relname from pg_class where relname ~ '^oauth_|_digests$|^bearers$'
                 and has_any_column_privilege('jarvis_writer', oid, 'select')"""
    assert shop.sql(reached) == []


def test_each_tool_is_one_call_that_postgrest_runs_read_only(shop):
    called = []

    class Recording:
        def call(self, function, **arguments):
            called.append(function)
            return shop.writer.call(function, **arguments)

    for tool, arguments in EVERY_TOOL.items():
        getattr(Tools(Recording, "shop"), tool)(**arguments)
    Tools(Recording, "shop").search(kind="gotcha")
    assert len(called) == len(EVERY_TOOL) + 1
    stable = """select distinct provolatile from pg_proc
                where pronamespace = 'api'::regnamespace and proname = any(%s)"""
    assert shop.sql(stable, called) == [("s",)]


def test_a_writers_login_reads_as_the_reader_and_changes_nothing(team):
    team.publish(SHOP)
    writer = DirectClient(team.login("writer"), 60)
    before = team.fingerprint()
    ask = Session.in_process(writer)
    for tool, arguments in EVERY_TOOL.items():
        assert ask(tool, **arguments)
    with pytest.raises(NotAllowedError):
        writer.reading().within(30).call(
            "register_repository", names=["x"], branch="b", checkout="c"
        )
    assert team.fingerprint() == before


def test_even_the_owners_login_reads_in_a_read_only_transaction(empty_database):
    with as_role(empty_database) as owner:
        owner.execute("""create schema api; grant usage on schema api to jarvis_reader;
            create function api.probe() returns jsonb language sql
            return jsonb_build_array(current_user, current_setting('transaction_read_only'))""")
    assert DirectClient(empty_database, 60).reading().call("probe") == ["jarvis_reader", "on"]


def test_a_made_up_or_foreign_viewer_sees_no_private_memory(shop, team):
    def diaries(viewer):
        return len(shop.writer.reading(viewer).call("search", query="diary", project="shop"))

    assert diaries("") == diaries(digest(issue(shop, person="ada"))) == 1
    assert diaries("ada") == diaries(digest(issue(team, person="ada"))) == 0
