"""A session that is under way hears of messages and changed rules, and its uses are counted."""

import json
import time

from tests.agents.world import FORCE_PUSH
from tests.support.world import hard_rule

MESSAGE, NEW_RULE = "MESSAGE-4d2b", "NEWRULE-a81f"


def test_news_arrives_once_after_a_tool_call_and_uses_are_counted(agent):
    world = agent.world

    def make_news(_):
        world.sh(f"jarvis message send {MESSAGE}")
        world.land({"memory/new.md": hard_rule("New", NEW_RULE)})
        return agent.shell(FORCE_PUSH)

    def work_until_told(request):
        if MESSAGE in request.text:
            return "Done."
        time.sleep(0.5)
        return agent.read("memory/sessions.md")

    requests = agent.run(agent.prompt, [make_news, *[work_until_told] * 40])
    assert (requests[-1].text.count(MESSAGE), requests[-1].text.count(NEW_RULE)) == (1, 1)

    stats = json.loads(world.sh("jarvis stats --json"))
    used = {m["path"]: (m["delivered"], m["read"], m["guarded"]) for m in stats["memories"]}
    assert used["memory/never-force-push.md"] == (1, 0, 1)
    assert used["memory/new.md"] == (1, 0, 0)
    assert used["memory/sessions.md"] == (0, len(requests) - 2, 0)
    assert stats["sessions"] == 1
