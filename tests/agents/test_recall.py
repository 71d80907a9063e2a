"""A memory that was recalled comes again once the agent has compacted it away."""

from dataclasses import replace

import pytest

from tests.support.world import memory

MEMORIES = {
    "memory/lib.md": memory("Keep it free of IO. AT-READ", paths="lib/**"),
    "lib/a.txt": "old\n",
}


@pytest.mark.parametrize("name", ["claude", "codex", "copilot"])
def test_recall_again_after_compaction(start, name):
    agent = start(name)
    agent.world.land(MEMORIES)
    read, after_it = agent.read("lib/a.txt"), [agent.shell("true"), agent.shell("cat lib/a.txt")]

    def once_it_is_gone(request):  # Copilot compacts in the background
        if not after_it or "history is being compacted" in request.text:
            return "Done."
        return agent.shell("sleep 0.5") if "AT-READ" in request.text else after_it.pop(0)

    if name == "claude":
        agent.run(agent.prompt, [read])
        agent.run(["--continue", "-p", "/compact"])
        *_, before, after = agent.run(agent.resume, after_it)
    else:
        fill = replace(agent.shell("true"), tokens=900_000)
        *_, before, after = agent.run(agent.prompt, [read, fill, *[once_it_is_gone] * 30])
    assert (before.text.count("AT-READ"), after.text.count("AT-READ")) == (0, 1)
