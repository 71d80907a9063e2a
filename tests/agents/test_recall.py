"""A memory reaches the model at a prompt, at a file and at a failure, once in each context."""

from dataclasses import replace

import pytest

from tests.support.world import memory

MEMORIES = {
    "memory/vat.md": memory("Round VAT for each invoice line. AT-PROMPT", title="VAT rounding"),
    "memory/lib.md": memory("Keep it free of IO. AT-READ", paths="lib/**"),
    "memory/src.md": memory("Sort the lines. AT-EDIT", paths="src/b.txt"),
    "memory/npm.md": memory("On EINTEGRITY, clear the proxy's cache. AT-FAILURE", title="npm"),
    ".claude/rules/lib.md": memory("AT-NATIVE", title="Library", paths='["lib/**"]'),
    "lib/a.txt": "old\n",
    "build.sh": "echo 'npm error code EINTEGRITY' >&2; exit 3\n",
}
MARKS = ("AT-PROMPT", "AT-READ", "AT-NATIVE", "AT-EDIT", "AT-FAILURE")


def times(request):
    return [request.text.count(mark) for mark in MARKS]


def test_recall_at_a_prompt_a_file_and_a_failure(agent):
    agent.world.land(MEMORIES)
    asked = "How should VAT rounding work on an invoice line?"
    read, fail = agent.read("lib/a.txt"), agent.shell("sh build.sh")
    create = next(each for each in agent.edits("src") if "b.txt" in str(each.input))
    steps = [read, agent.shell("cat lib/a.txt"), create, fail, *agent.subagent()]
    arguments = [asked if word == "hi" else word for word in agent.prompt]
    first, *_, last = agent.run(arguments, steps, [read])
    assert times(first) == [1, 0, 0, 0, 0]
    assert times(last) == [1, 1, 1, 1, 1]
    assert times(agent.requests("sub")[-1])[1] == 1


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
