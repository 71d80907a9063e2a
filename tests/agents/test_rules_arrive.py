"""A hard rule is in the model's context, once, however the session came about."""

import json
import re

import pytest

from tests.agents.model import SUBTASK, Call
from tests.agents.world import FORCE_PUSH, NATIVE_RULE, REASON, RULE, SCOPED_RULE
from tests.support.world import hard_rule, write_files


def times(request):
    """A guard's refusal quotes its rule, which is no second delivery."""
    text = re.sub(r'The rule says: \\+".*?\\+"', "", request.text)
    return [text.count(rule) for rule in (RULE, NATIVE_RULE, SCOPED_RULE)]


def test_at_the_start_in_a_subagent_and_on_a_resume(agent):
    world = agent.world
    first = agent.run(agent.prompt, [agent.shell("echo new > src/b.txt")])[0]
    assert times(first) == [1, 1, 1]
    assert ("List&lt;Item&gt;" if agent.name == "gemini" else "List<Item>") in first.text
    assert "src/b.txt" in world.sh("jarvis sync && jarvis handoff show")  # from the session's end
    assert "No agent" in world.sh("jarvis agents")

    resumed, *_, last = agent.run(agent.resume, agent.subagent(), [agent.shell(FORCE_PUSH)])
    assert times(resumed) == times(last) == [1, 1, 1]
    assert "Where work stopped" in resumed.text
    in_subagent = agent.requests("sub")
    assert times(in_subagent[0]) == [1, 1, 1]
    assert REASON in in_subagent[-1].text
    assert not world.was_force_pushed()

    world.land({"memory/new.md": hard_rule("Sign every tag", "NEWRULE-7c11")})
    assert agent.run(agent.resume)[-1].text.count("NEWRULE-7c11") == 1


@pytest.mark.parametrize("name", ["claude", "codex", "copilot"])
def test_after_compaction(start, name):
    agent = start(name)
    agent.run(agent.prompt, [agent.read("src/a.txt")])
    assert times(agent.compact()) == [1, 1, 1]


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("claude", Call("Agent", {"subagent_type": "Explore", "run_in_background": False})),
        ("copilot", Call("task", {"name": "t", "agent_type": "explore", "mode": "sync"})),
    ],
)
def test_in_a_subagent_that_loads_no_files_itself(start, name, call):
    agent = start(name)
    task = call.input | {"description": "x", "prompt": SUBTASK}
    agent.run(agent.prompt, [Call(call.name, task)])
    assert times(agent.requests("sub")[0]) == [1, 1, 1]


def test_in_a_subagent_that_codex_forked(start):
    codex = start("codex")
    codex.run(codex.prompt, codex.subagent(fork_turns="all"))
    assert times(codex.requests("sub")[0]) == [1, 1, 1]


def test_a_full_budget_arrives_whole(agent):
    def rule(number):
        body = " ".join(f"Step {step} of rule {number} holds." for step in range(16))
        return f"---\ntier: hard\n---\n{body} END-{number}.\n"

    agent.world.land({f"memory/r{number}.md": rule(number) for number in range(20)})
    given = re.findall(r"END-\d+\.", agent.world.sh("jarvis hook session-start --agent codex"))
    first = agent.run(agent.prompt)[0]
    assert len(given) > 15
    assert [end for end in given if end not in first.text] == []


@pytest.mark.parametrize("set_up_for", [["claude"], ["claude", "copilot"]], ids="+".join)
def test_in_copilot_when_it_runs_claudes_settings(start, set_up_for):
    copilot = start("copilot", *set_up_for)

    def note_who_is_at_work(_):
        at_work.extend(json.loads(copilot.world.sh("jarvis agents --json")))
        return "Done."

    at_work = []
    steps = [copilot.shell(FORCE_PUSH), *copilot.subagent(), note_who_is_at_work]
    last = copilot.run(copilot.prompt, steps)[-1]
    assert times(last) == times(copilot.requests("sub")[0]) == [1, 1, 1]
    assert REASON in last.text
    assert [each["agent"] for each in at_work] == ["copilot"]


def test_started_in_a_subfolder(agent):
    if agent.name == "gemini":  # there it reads only the user's own settings, as the manual says
        path = agent.world.home / ".gemini/settings.json"
        hooks = {"hooks": json.loads(agent.world.read(agent.settings))["hooks"]}
        write_files(path.parent, {path.name: json.dumps(json.loads(path.read_text()) | hooks)})
        assert times(agent.run(agent.prompt)[0]) == [1, 1, 1]
    last = agent.run(agent.prompt, [agent.shell(FORCE_PUSH)], folder="src")[-1]
    assert times(last) == [1, 1, 1]
    assert REASON in last.text
    assert not agent.world.was_force_pushed()
    assert agent.world.sh("git status --short") == ""


def test_in_a_fresh_clone_with_no_spine(agent):
    world = agent.world
    world.sh(f"git clone -q {world.remote} ../fresh")
    agent.env["JARVIS_HOME"] = str(world.folder / "empty")
    last = agent.run(agent.prompt, [agent.shell(FORCE_PUSH)], folder="../fresh")[-1]
    assert times(last) == [1, 1, 1]
    assert "read from the files in git, on the default branch (origin/main" in last.text
    assert REASON in last.text
    assert not world.was_force_pushed()
