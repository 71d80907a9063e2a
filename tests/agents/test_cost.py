"""`jarvis stats --cost`, against the transcripts that the real agents write."""

import json


def test_the_cost_of_a_session_counts_each_answer_of_the_model_once(agent):
    forked = {"fork_turns": "all"} if agent.name == "codex" else {}
    agent.run(agent.prompt, [agent.shell("true"), *agent.subagent(**forked)])
    answers = len(agent.requests("main") + agent.requests("sub"))
    assert agent.requests("sub")
    answers += len(agent.run(agent.resume))

    [cost] = json.loads(agent.world.sh("jarvis stats --cost --json"))
    has_cache = agent.name in ("claude", "copilot")  # only that API's mock reports one
    each = {
        "input": 1000,
        "output": 20,
        "cache_read": 300 * has_cache,
        "cache_write": 200 * has_cache,
    }
    assert {name: cost[name] / answers for name in each} == each
    assert (cost["agent"], cost["cache_hit_ratio"]) == (agent.name, 0.2 * has_cache)
    assert bool(cost["usd"]) == (agent.name == "claude")
