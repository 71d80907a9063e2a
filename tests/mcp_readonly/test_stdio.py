import json
import subprocess

import mcp

from tests.mcp_readonly.serving import Session
from tests.support.world import hard_rule


def registered(repo):
    return json.loads((repo.root / ".mcp.json").read_text())["mcpServers"]


def test_the_server_that_init_registers_answers_in_both_eras(team, repo):
    repo.land({"memory/a.md": hard_rule("Ours")})
    team.publish({"b.md": hard_rule("Theirs")}, project="blog")
    launch = mcp.StdioServerParameters(
        **registered(repo)["jarvis"], env=repo.machine.env, cwd=repo.root
    )

    async def rules(client):
        [rule] = (await client.call_tool("rules")).structured_content["rules"]
        return client.protocol_version, rule["title"]

    assert Session(lambda: launch, "legacy").run(rules) == ("2025-11-25", "Ours")
    assert Session(lambda: launch, "auto").run(rules) == ("2026-07-28", "Ours")


def test_with_no_spine_the_server_starts_and_says_what_to_do(laptop):
    launch = mcp.StdioServerParameters(
        command="jarvis", args=["mcp"], env=laptop.env, cwd=laptop.home
    )
    assert "Run `jarvis init`" in Session(lambda: launch).fails("search", query="a")


def test_messages_may_arrive_together_or_in_pieces(laptop):
    padding = {"_meta": {"padding": "é" * 200_000}}
    pings = (
        json.dumps(
            {"jsonrpc": "2.0", "id": id, "method": "ping", "params": params}, ensure_ascii=False
        )
        for id, params in enumerate([{}, {}, padding, {}])
    )
    pipe = subprocess.PIPE
    with subprocess.Popen(
        ["jarvis", "mcp"], env=laptop.env, cwd=laptop.home, stdin=pipe, stdout=pipe
    ) as server:
        server.stdin.write("".join(f"{ping}\r\n" for ping in pings).encode())
        server.stdin.flush()
        answers = [json.loads(server.stdout.readline()) for _ in range(4)]
    assert sorted(answer["id"] for answer in answers if "result" in answer) == [0, 1, 2, 3]
    assert server.returncode == 0
