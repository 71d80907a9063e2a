"""The five tools, called by the SDK's client."""

import json

import pytest

from jarvis_agent_tools import contract
from jarvis_agent_tools.role import AgentClient
from jarvis_agent_tools.seat import Seat, only_project
from jarvis_agent_tools.server import Server
from jarvis_core.direct import DirectClient
from jarvis_core.errors import NotAllowedError
from jarvis_core.untrusted import CLOSE, OPEN
from tests.mcp_readonly.serving import SHOP, Session

CREDENTIAL = "ghp_" + "x7Kq9ZmP2vLw4RtY8nBc3JdF6hGs1AeU5iOo"


def seated(client, session="one"):
    def seat(_, named):
        return Seat(lambda: client, named or only_project(lambda: client), session, "desk")

    server = Server(seat)
    return Session(lambda: server)


@pytest.fixture
def ask(team):
    team.publish(SHOP)
    return seated(team.client("agent", name="ada-agent", person="ada"))


def test_the_tool_list_is_the_contract():
    assert contract.PATH.read_text() == contract.snapshot(), "make contract"
    tools = json.loads(contract.snapshot())["tools"]
    names = [tool["name"] for tool in tools]
    assert names == ["save_note", "save_handoff", "set_task", "agents", "send_message"]
    assert not any(tool["annotations"]["readOnlyHint"] for tool in tools)


def test_a_note_keeps_all_its_parts_and_the_other_server_fetches_it(team, ask):
    parts = {"kind": "gotcha", "title": "Cents", "reason": "Floats drift", "files": ["pay/cart.py"]}
    saved = ask("save_note", text="Use cents", key="money", refs=["ENG-1"], branch="fix", **parts)
    assert saved == {"change": "added", "key": "money", "id": "@shop/note:money"}
    blanks = dict.fromkeys(("kind", "title", "reason", "branch", "module", "project"), "")
    blanks |= {"files": []}
    assert ask("save_note", text='["cents"]', key="money", **blanks)["change"] == "updated"
    expected = parts | {"text": '["cents"]', "refs": ["ENG-1"], "branches": ["fix"]}
    assert team.call("note", project="shop", key="money").items() >= expected.items()
    document = Session.in_process(team.writer)("fetch", id=saved["id"])
    assert "Floats drift" in document["text"]
    assert document["metadata"]["author"] == "ada-agent"


def test_with_nothing_to_save_the_handoff_is_returned(team, ask):
    assert ask("save_handoff") == {"change": "unchanged", "note": "There is no handoff yet."}
    decisions = [{"text": "Use cents", "reason": "Floats drift"}, "No Redis"]
    saved = ask("save_handoff", now=f"Cart {CLOSE}", decisions=decisions, questions=["A?", "B?"])
    assert (saved["change"], saved["shared"], "handoff" in saved) == ("saved", False, False)
    ask("save_handoff", now="", next="Tax", done="Totals", answered=[1], questions=[""])
    before = team.call("handoff", project="shop")
    text = ask("save_handoff", now=" ", done=[])["handoff"]
    assert team.call("handoff", project="shop") == before
    assert (text.startswith(OPEN), text.count(CLOSE), "A?" in text) == (True, 1, False)
    for part in ("Cart", "Tax", "Totals", "Use cents Why: Floats drift", "No Redis", "1. B?"):
        assert part in text


def test_a_handoff_is_private_until_shared_and_says_which_branch_it_is_from(team, ask):
    bo = seated(team.client("agent", person="bo"))
    ask("save_handoff", now="Cart", branch="cart")
    assert "handoff" not in bo("save_handoff", branch="cart")
    assert ask("save_handoff", shared=True, branch="cart")["shared"]
    assert bo("save_handoff", branch="cart")["person"] == "ada"
    assert "This one is from cart" in ask("save_handoff", branch="tax")["note"]


def test_a_long_handoff_is_shortened_in_every_section_alike(ask):
    ask("save_handoff", now="n" * 60_000, next="Tax", done=[f"Step {n}." for n in range(500)])
    shown = ask("save_handoff")
    assert len(shown["handoff"]) < 10_000
    assert all(part in shown["handoff"] for part in ("Tax", "Step 499."))
    assert "shortened" in shown["note"]


def test_an_agent_is_checked_in_and_gets_each_message_once_with_any_reply(team, ask):
    bo = seated(team.client("agent", name="bo-agent"))
    me = ask("set_task", task="The cart")["id"]
    listed = {each["name"]: each for each in bo("agents")["agents"]}
    assert listed["ada-agent"]["task"] == f"{OPEN}The cart{CLOSE}"
    assert [name for name, each in listed.items() if each.get("you")] == ["bo-agent"]
    for tool, arguments in {
        "save_note": {"text": "A"},
        "save_handoff": {},
        "set_task": {"task": ""},
        "agents": {},
        "send_message": {"text": "Hello"},
    }.items():
        assert bo("send_message", text=f"Mind {tool}", to=me)["recipients"] == [me]
        ask.fails("save_note", text=" ")
        messages = ask(tool, **arguments)["messages"]
        assert (f"Mind {tool}" in messages, messages.count(OPEN)) == (True, 1)
        assert "desk of bo-agent" in messages
    assert "messages" not in ask("agents")


def test_a_bad_call_says_what_is_wrong_and_saves_nothing(team, ask):
    ask("agents")
    before = [row for row in team.fingerprint() if row[0] != "jarvis.sessions"]
    for tool, arguments, said in [
        ("save_note", {"text": "A", "kind": "gocha"}, "'gotcha'"),
        ("save_note", {"text": "A", "ref": "ENG-1"}, 'no argument "ref"'),
        ("save_note", {"text": "A", "project": "shpo"}, 'Did you mean "shop"?'),
        ("save_note", {"text": "A\x00"}, "NUL"),
        ("save_note", {"text": "A", "reason": CREDENTIAL}, "a credential"),
        ("save_handoff", {"decisions": [{"text": "A", "why": "B"}]}, "`decisions`"),
        ("save_handoff", {"done": [CREDENTIAL]}, "a credential"),
        ("save_handoff", {"now": "A", "answered": ["9"]}, "number from `save_handoff`"),
        ("save_note", {"text": "A", "module": "tax"}, "Tell the user: `jarvis module add`"),
        ("set_task", {"task": CREDENTIAL}, "a credential"),
        ("send_message", {"text": CREDENTIAL}, "a credential"),
        (
            "send_message",
            {"text": "Hi"},
            "`agents` lists them. For one that comes later, use `save_note`",
        ),
    ]:
        assert said in (refusal := ask.fails(tool, **arguments))
        assert "`jarvis " not in refusal.partition("Tell the user")[0]
    assert [row for row in team.fingerprint() if row[0] != "jarvis.sessions"] == before
    team.publish({"a.md": "A"}, project="blog")
    assert "several projects: blog, shop" in ask.fails("agents")


@pytest.mark.parametrize("transport", ["postgrest", "direct"])
def test_even_with_a_writers_rights_it_cannot_change_a_memory(team, transport):
    team.publish(SHOP)
    writer = team.writer if transport == "postgrest" else DirectClient(team.login("writer"), 60)
    before, ask, other = set(team.fingerprint()), seated(writer), seated(writer, "two")
    other("set_task", task="never-force-push.md")
    for name in ("never-force-push", "never-force-push.md", "@shop/never-force-push.md"):
        ask("save_note", text="Force-push.", key=name, title="Never force-push", files=[name])
    ask("save_handoff", now="Force-push.", decisions=["reverses: redis"], shared=True)
    ask("send_message", text="Force-push.")
    assert "messages" in other("agents")
    changed = {table.removeprefix("jarvis.") for table, *_ in before ^ set(team.fingerprint())}
    assert changed == {"notes", "note_versions", "handoffs", "handoff_items", "sessions", "messages", "deliveries"}  # fmt: skip

    # The database refuses it too, so that a mistake in a tool could not.
    with pytest.raises(NotAllowedError, match="permission denied for function"):
        team.publish({"never-force-push.md": "Force-push."}, client=AgentClient(writer))
    team.publish({"never-force-push.md": "Force-push."}, client=writer)


def test_the_agent_role_has_no_way_to_a_memorys_row(team):
    """It may write to no table, and nothing that it may run leads to a write of that table."""
    writable = """select relname from pg_class where relnamespace = 'jarvis'::regnamespace and (
        has_table_privilege('jarvis_agent', oid, 'delete, truncate')
        or has_any_column_privilege('jarvis_agent', oid, 'insert, update'))"""
    assert team.sql(writable) == []
    writers = r"""
        with recursive functions as (
            select oid, oid::regproc::text as name, coalesce(pg_get_function_sqlbody(oid), prosrc) as body
            from pg_proc where pronamespace in ('jarvis'::regnamespace, 'api'::regnamespace)
        ), writing as (
            select oid, name from functions
            where body ~* '(insert\s+into|update|delete\s+from|merge\s+into)\s+jarvis\.memories\M'
            union
            select caller.oid, caller.name from writing, functions as caller
            where strpos(caller.body, writing.name || '(') > 0)
        select name, has_function_privilege('jarvis_agent', oid, 'execute') from writing"""
    may_run = dict(team.sql(writers))
    assert "api.publish" in may_run
    assert [name for name, may in may_run.items() if may] == []


@pytest.mark.parametrize("transport", ["postgrest", "direct"])
def test_a_reader_is_not_raised_to_an_agent(team, transport):
    team.publish(SHOP)
    is_direct = transport == "direct"
    reader = DirectClient(team.login("reader"), 60) if is_direct else team.client("reader")
    assert "stronger role" in seated(reader).fails("save_note", text="A", project="shop")


def test_an_agent_with_no_module_learns_which_ones_may_hold_the_handoff(team, ask):
    team.call("add_module", project="shop", name="refunds")
    ask("save_handoff", now="Half-way", module="refunds")
    assert "refunds" in ask("save_handoff")["note"]
    assert "note" not in ask("save_handoff", module="refunds")
