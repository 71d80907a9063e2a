"""One session with everything on: each thing arrives at its moment, and nothing is said twice."""

import json
import os
import re
import time
from collections import Counter

from tests.agents.world import FORCE_PUSH, NATIVE_RULE, REASON, RULE, SCOPED_RULE
from tests.support.world import hard_rule, memory

FILES = {
    "memory/vat.md": memory("Round VAT for each invoice line. AT-PROMPT", title="VAT rounding"),
    "memory/lib.md": memory("Keep it free of IO, as `src/pure.py` is. AT-READ", paths="lib/**"),
    "memory/src.md": memory("Sort the lines. AT-EDIT", paths="src/b.txt"),
    "memory/npm.md": memory("On EINTEGRITY, clear the proxy's cache. AT-FAILURE", title="npm"),
    "memory/money.md": hard_rule("Cents", "Count them with `src/money.py`.", paths="lib/**"),
    ".claude/rules/lib.md": memory("AT-NATIVE", title="Library", paths='["lib/**"]'),
    "lib/a.txt": "old\n",
    "src/money.py": "CENTS = 100\n",
    "src/pure.py": "PURE = True\n",
    "build.sh": "echo 'npm error code EINTEGRITY' >&2; exit 3\n",
}
RULES = [SCOPED_RULE, RULE, "moved to src/cents.py"]
OPENING = [*RULES, "HANDOFF-1", "OPEN-STORY", "in Spanish", "Be a mentor"]
AT_READ = ["AT-READ", "AT-NATIVE", "moved to src/clean.py"]
NEWS = ["NEW-RULE", "MESSAGE-1"]
ON_RETURN = ["HANDOFF-2", "MESSAGE-2", "no note or handoff has been saved"]
MARKS = [*OPENING, NATIVE_RULE, "AT-PROMPT", *AT_READ, "AT-EDIT", "AT-FAILURE", REASON]
MARKS += NEWS + ON_RETURN


def said(request):
    """How often each mark is in the context. A guard's refusal quotes its rule on purpose."""
    text = re.sub(r'The rule says: \\+".*?\\+"', "", request.text)
    return Counter({mark: text.count(mark) for mark in MARKS if mark in text})


def asking(arguments, prompt):
    return [prompt if word == "hi" else word for word in arguments]


def test_each_thing_arrives_at_its_moment_and_once(agent):
    world = agent.world
    world.write(FILES)
    world.sh("git add -A && git commit -qm Add")
    world.sh("git mv src/money.py src/cents.py && git mv src/pure.py src/clean.py")
    world.land({})
    world.sh("jarvis note add 'Refunds are half done. OPEN-STORY' --kind progress --ref PAY-7")
    world.sh("jarvis handoff save --now HANDOFF-1")
    agent.env |= {"JARVIS_LANGUAGE": "Spanish", "JARVIS_PERSONA": "mentor"}
    read, fail = agent.read("lib/a.txt"), agent.shell("sh build.sh")
    create = next(each for each in agent.edits("src") if "b.txt" in str(each.input))
    prompt = "How should VAT rounding work on an invoice line?"

    def make_news(_):
        world.land({"memory/new.md": hard_rule("New", "NEW-RULE", paths="lib/**")})
        world.sh("jarvis message send MESSAGE-1")
        return agent.shell(FORCE_PUSH)

    def work_until_told(request):
        if not all(mark in request.text for mark in NEWS):
            for stamp in world.folder.parent.glob("home/news/*.looked"):
                os.utime(stamp, (0, 0))  # spares the test the 15 seconds between two looks
            time.sleep(0.7)
            return agent.read("memory/sessions.md")
        [at_work] = json.loads(world.sh("jarvis agents --json"))
        world.sh(f"jarvis message send --to {at_work['id']} MESSAGE-2")
        world.sh("jarvis handoff save --now HANDOFF-2")
        return "Done."

    steps = [read, create, fail, make_news, *[work_until_told] * 60]
    requests = agent.run(asking(agent.prompt, prompt), steps)
    moments = [[*OPENING, NATIVE_RULE, "AT-PROMPT"], AT_READ, ["AT-EDIT"], ["AT-FAILURE"]]
    expected = Counter()
    for request, marks in zip(requests, moments, strict=False):
        expected.update(marks)
        assert said(request) == expected
    expected.update([REASON, *NEWS])
    assert said(requests[-1]) == expected
    assert not world.was_force_pushed()
    assert sorted(OPENING, key=requests[0].text.index) == OPENING

    stats = json.loads(world.sh("jarvis stats --json"))
    used = {m["path"]: (m["delivered"], m["read"], m["guarded"]) for m in stats["memories"]}
    assert used["memory/never-force-push.md"] == (1, 0, 1)
    assert used["memory/new.md"] == used["memory/vat.md"] == (1, 0, 0)
    assert used["memory/sessions.md"] == (0, len(requests) - 5, 0)
    assert stats["sessions"] == 1

    # It comes back, and does all that would recall the same memories, the story and the new rule.
    agent.env["JARVIS_REMIND_AFTER"] = "1s"
    steps = [agent.shell("cat lib/a.txt"), read, fail, *agent.subagent()]
    requests = agent.run(asking(agent.resume, f"{prompt} It is for PAY-7."), steps, [read])
    expected.update(ON_RETURN)
    if agent.name in ("gemini", "copilot"):  # they drop the opening text, and get today's whole
        expected += Counter(["NEW-RULE"])
        expected -= Counter(["HANDOFF-1"])
    assert said(requests[3]) == expected
    assert said(agent.requests("sub")[-1]) == Counter([*RULES, NATIVE_RULE, "NEW-RULE", *AT_READ])
