import mcp

from tests.mcp_readonly.serving import Session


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
    assert present["id"] not in [each["id"] for each in team.call("agents", all_projects=True)]


def test_an_agent_that_hooks_checked_in_is_listed_once_and_stays(team, shop):
    shop.startup(session_id="hooked")
    launched(shop)("set_task", task="The cart")
    [present] = team.call("agents", project="shop")
    assert (present["session"], present["task"]) == ("hooked", "The cart")


def test_during_an_outage_saves_wait_in_the_outbox(shop, closed_url):
    async def save(client):
        calls = {"save_note": {"text": "On a train"}, "save_handoff": {"now": "In a tunnel"}}
        return [(await client.call_tool(*call)).structured_content for call in calls.items()]

    replies = launched(shop, JARVIS_URL=closed_url).run(save)
    assert [reply["change"] for reply in replies] == ["queued", "queued"]
    kept = "".join(path.read_text() for path in shop.machine.home.glob("jarvis/outbox/*/*.json"))
    assert ("On a train" in kept, "In a tunnel" in kept) == (True, True)


def test_http_is_left_to_serve(laptop):
    assert "/mcp/agent" in laptop.fails("mcp", "--agent-tools", "--http", status=2)
