"""The skills reach each agent's model once, and it can open one."""

import re

import pytest

from jarvis_sync.definition_files import starter_skills

OURS = "---\ndescription: Hands off\n---\nOUR-STEPS-9b02\n"


@pytest.mark.parametrize(
    "others",
    [(), ("claude", "codex", "gemini", "copilot", "cursor", "other")],
    ids=["alone", "all"],
)
def test_each_skill_is_listed_once_and_a_projects_own_is_read(start, agent_name, others):
    agent = start(agent_name, *others)
    agent.world.write({"../save-handoff.md": OURS})
    agent.world.sh("jarvis skill add ../save-handoff.md")
    first, *_, last = agent.run(agent.prompt, [agent.skill("jarvis-save-handoff")])
    listed = re.findall(r"(?:\\n- |<name>)(jarvis[a-z-]*)[:<]", first.text)
    assert sorted(listed) == ["jarvis", *(f"jarvis-{name}" for name in starter_skills.texts())]
    assert "OUR-STEPS-9b02" not in first.text
    assert "OUR-STEPS-9b02" in last.text
    assert "conflict" not in agent.output.lower()
