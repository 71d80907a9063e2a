import json
from contextlib import closing

import mcp

from tests.mcp_readonly.serving import Session
from tests.support.line import Line


def launched(clone, mode="auto", **env):
    launch = mcp.StdioServerParameters(
        command="jarvis", args=["mcp", "--agent-tools"], env=clone.machine.env | env, cwd=clone.root
    )
    return Session(lambda: launch, mode)


def test_it_works_in_the_checkouts_project_and_branch_and_checks_out(team, shop):
    team.publish({"a.md": "A"}, project="blog")
    shop.git("switch", "-c", "cart")

    async def work(client):
        await client.call_tool("save_note", {"text": "A", "files": [f"{shop.root}/pay/cart.py"]})
        await client.call_tool("save_note", {"text": "B", "project": "blog"})
        await client.call_tool("save_handoff", {"now": "Half-way"})
        outside = await client.call_tool("save_note", {"text": "C", "files": [str(team.folder)]})
        assert "is outside" in outside.content[0].text
        return team.call("agents", project="shop")

    [present] = launched(shop, "legacy").run(work)
    assert (present["name"], present["branch"]) == ("ada-laptop", "cart")
    [note], [elsewhere] = (team.call("notes", project=name) for name in ("shop", "blog"))
    assert (note["branches"], note["files"], elsewhere["branches"]) == (
        ["cart"],
        ["pay/cart.py"],
        [],
    )
    assert "Half-way" in shop.context()
    assert len(shop.jarvis("recall", "--file", "pay/cart.py")) == 1
    assert present["id"] not in [each["id"] for each in team.call("agents", all_projects=True)]


def test_an_agent_that_hooks_checked_in_is_listed_once_and_stays(team, shop):
    shop.startup(session_id="hooked")
    launched(shop)("set_task", task="The cart")
    [present] = team.call("agents", project="shop")
    assert (present["session"], present["task"]) == ("hooked", "The cart")


def test_a_note_is_handed_to_other_sessions_and_not_to_the_one_that_saved_it(shop):
    def told(session):
        event = {"cwd": str(shop.root), "session_id": session, "hook_event_name": "PostToolUse"}
        event |= {"tool_name": "Read", "tool_input": {"file_path": str(shop.root / "cart.py")}}
        return shop.run("jarvis", "hook", "post-tool-use", stdin=json.dumps(event)).stdout

    (shop.root / "cart.py").touch()
    shop.startup(session_id="hooked")
    launched(shop)("save_note", text="Round down", files=["cart.py"])
    assert ("Round down" in told("hooked"), "Round down" in told("other")) == (False, True)


def test_what_was_saved_during_an_outage_arrives_with_the_next_call(team, shop):
    async def work(client):
        line.is_up = False
        for call in (
            ("save_note", {"text": "On a train"}),
            ("save_note", {"text": "Astray", "module": "unknown"}),
            ("save_handoff", {"now": "In a tunnel"}),
        ):
            assert (await client.call_tool(*call)).structured_content["change"] == "queued"
        line.is_up = True
        return (await client.call_tool("save_handoff")).structured_content

    with closing(Line(team.spine.postgrest_port)) as line:
        reply = launched(shop, JARVIS_URL=f"http://127.0.0.1:{line.port}").run(work)
    assert "In a tunnel" in reply["handoff"]
    assert 'no module "unknown"' in reply["note"]
    assert [note["text"] for note in team.call("notes", project="shop")] == ["On a train"]


def test_http_is_left_to_serve(laptop):
    assert "/mcp/agent" in laptop.fails("mcp", "--agent-tools", "--http", status=2)
