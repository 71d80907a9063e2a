"""`jarvis stats` counts what hooks, commands and the MCP server did on a machine."""

import json
from contextlib import closing

import mcp

from tests.mcp_readonly.serving import Session
from tests.support.line import Line
from tests.support.world import hard_rule, memory

SECRET = "git push -f origin SECRET-7c1e"


def counts(clone, *options):
    found = clone.jarvis("stats", *options)["memories"]
    return {each["path"]: (each["delivered"], each["read"], each["guarded"]) for each in found}


def test_a_sessions_uses_are_counted_without_its_words(team, shop):
    guard = hard_rule("No force", deny_commands='["git push -f*"]')
    team.publish({"push.md": guard, "tax.md": memory(title="Tax"), "idle.md": memory(title="Idle")})
    assert "Nothing was counted" in shop.run("jarvis", "stats").stdout

    opening = shop.context(session_id="one")
    shop.context(session_id="one", source="resume")  # it still has the rules
    for _ in range(2):  # as Copilot runs its own hook and Claude Code's
        assert shop.guard(SECRET, session_id="one", tool_use_id="call-1") == "deny"
    assert shop.guard("git status", session_id="one") is None
    shop.jarvis("show", "tax")
    assert "SECRET" not in "".join(p.read_text() for p in shop.machine.home.glob("jarvis/usage/*"))

    assert counts(shop) == {
        "push.md": (1, 0, 1),
        "freeze.md": (1, 0, 0),
        "tax.md": (0, 1, 0),
        "idle.md": (0, 0, 0),
    }
    stats = shop.jarvis("stats")
    assert stats["sessions"] == 1
    assert 0 < stats["bytes_per_session"] - len(opening.encode()) < 300  # and the guard's reason
    assert "SECRET" not in json.dumps(team.fingerprint())
    assert "idle.md" in shop.run("jarvis", "stats").stdout.partition("Never used")[2]
    assert (
        shop.run("sh", "-c", "jarvis stats --json | true", env={"PYTHONUNBUFFERED": ""}).stderr
        == ""
    )
    assert "soon" in shop.fails("stats", "--since", "soon", status=2)


def test_counts_outlast_an_outage(team, shop):
    line = Line(int(team.spine.url.rpartition(":")[2]))
    with closing(line):
        shop.machine.env["JARVIS_URL"] = f"http://127.0.0.1:{line.port}"
        shop.context(session_id="one")
        line.is_up = False
        assert "snapshot" in shop.context(session_id="two")
        shop.fails("stats", status=3)
        line.is_up = True
        assert counts(shop) == counts(shop) == {"freeze.md": (2, 0, 0)}


def test_the_mcp_server_counts_a_read_and_writes_nothing_to_the_spine(team, shop):
    launch = mcp.StdioServerParameters(
        command="jarvis", args=["mcp"], env=shop.machine.env, cwd=shop.root
    )
    before = team.fingerprint()
    Session(lambda: launch).run(lambda client: client.call_tool("fetch", {"id": "freeze.md"}))
    assert team.fingerprint() == before
    assert counts(shop) == {"freeze.md": (0, 1, 0)}
