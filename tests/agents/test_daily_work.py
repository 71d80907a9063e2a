"""What an agent does with Jarvis besides obeying it, and what a teammate without it can do."""

import time

from tests.agents.world import FOUND
from tests.support.world import write_files


def test_default_permissions_allow_reading_and_notes_and_no_more(agent):
    allowed = [
        "jarvis search redis",
        "jarvis note add 'NOTE-1; a `b`'",
        "jarvis handoff save --now NOW-1",
    ]
    others = ["jarvis config timeout 77", "jarvis token create --name SNEAKY --role writer"]
    others.append("jarvis search redis && jarvis config timeout 77")
    last = agent.run(agent.plain, [agent.shell(command) for command in allowed + others])[-1]
    assert FOUND in last.text
    saved = agent.world.sh("jarvis note list; jarvis handoff show")
    assert "NOTE-1" in saved
    assert "NOW-1" in saved
    assert "SNEAKY" not in agent.world.sh("jarvis token list")
    assert "77" not in agent.world.sh("jarvis config timeout")


def test_the_mcp_server_answers_with_the_default_permissions(agent):
    def give_it_time(_):
        time.sleep(2)
        return agent.mcp_search("redis")

    def search_until_found(request):  # Codex starts its first turn without waiting for a server
        return "Done." if FOUND in request.text else give_it_time(request)

    steps = [agent.mcp_search("redis"), *[search_until_found] * 10]
    assert FOUND in agent.run(agent.plain, steps)[-1].text


def test_geminis_own_policies_still_hold(start):
    gemini = start("gemini")
    policy = '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "touch"\ndecision = "deny"\npriority = 5\n'
    write_files(gemini.world.home, {".gemini/policies/mine.toml": policy})
    gemini.run(gemini.prompt, [gemini.shell("touch denied"), gemini.shell("echo a > allowed")])
    assert gemini.world.sh("git status --short") == "?? allowed\n"


def test_a_teammate_without_jarvis_can_work(start, agent_name):
    agent = start(agent_name, "claude", "codex", "gemini", "copilot")
    world = agent.world
    world.sh(f"git clone -q {world.remote} ../teammate")
    agent.env["PATH"] = agent.env["PATH"].partition(":")[2]
    steps = [agent.shell("command -v jarvis || echo new > src/d.txt")]
    agent.run(agent.prompt, steps, folder="../teammate")
    assert world.read("../teammate/src/d.txt") == "new\n"
