import json

import pytest

from tests.support.world import hard_rule, memory


def record(title, decision, **keys):
    text = f"# {title}\n\n## Context\n\nSomething was unclear.\n\n## Decision\n\n{decision}"
    return memory(text, **keys)


FILES = {
    "memory/freeze.md": hard_rule("No deploys on Friday", paths="deploy/**"),
    "memory/api.md": memory("Validate input.\n\nReturn problem+json.", paths="api/**/*.{py,ts}"),
    "memory/vat.md": memory(
        "Round VAT for each invoice line, and never for the invoice total.", title="VAT rounding"
    ),
    "docs/adr/0001-redis.md": record("Sessions in Redis", "Keep them in Redis.", status="accepted"),
    "docs/adr/0002-postgres.md": record(
        "Sessions in Postgres", "Keep them in a table.", supersedes="0001-redis.md"
    ),
    "docs/adr/0003-ttl.md": record("Expiry", "Use EXPIRE.", rests_on="0001-redis.md"),
    "docs/adr/0004-cents.md": record("Money", "We will:\n\n- count in cents."),
    "docs/adr/0005-soap.md": record("SOAP", "Use SOAP.", status="rejected"),
    ".claude/rules/web.md": memory("No inline styles.", paths="web/**"),
    "lib/AGENTS.md": "Keep the library free of IO.\n",
}
CODE = {
    "api/cart.py": "",
    "api/tax.py": "",
    "web/a.css": "",
    "lib/a.py": "",
    "deploy/run.sh": "",
    "plain.py": "port = 4\n",
    "money.py": "# ADR-0004\n",
    "login.py": "# See ADR 1, adr-003, ADR-5 and ADR-99.\n",
}


class Session:
    """Sends an agent's events to the real hooks. Each method returns what the agent is told."""

    def __init__(self, clone, name, agent="claude", **event):
        self.clone, self.agent = clone, agent
        self.event = {"cwd": str(clone.root), "session_id": name} | event

    def hook(self, hook, name, **event):
        stdin = json.dumps(self.event | {"hook_event_name": name} | event)
        done = self.clone.run("jarvis", "hook", hook, "--agent", self.agent, stdin=stdin)
        self.printed = done.stdout
        answer = json.loads(done.stdout or "{}")
        assert "systemMessage" not in answer or hook == "session-start", answer
        return answer.get("hookSpecificOutput", answer).get("additionalContext", "")

    def start(self, source="startup"):
        name = "SubagentStart" if "agent_id" in self.event else "SessionStart"
        return self.hook("session-start", name, source=source)

    def prompt(self, text):
        return self.hook("user-prompt-submit", "UserPromptSubmit", prompt=text)

    def tool(self, name, given, **event):
        return self.hook("post-tool-use", "PostToolUse", tool_name=name, tool_input=given, **event)

    def read(self, path):
        return self.tool("Read", {"file_path": str(self.clone.root / path)})

    def shell(self, command, **event):
        return self.tool("Bash", {"command": command}, **event)

    def failure(self, command, output):
        event = {"tool_name": "Bash", "tool_input": {"command": command}}
        return self.hook(
            "post-tool-use", "PostToolUseFailure", error=f"Exit code 1\n{output}", **event
        )


@pytest.fixture
def shop(team, machine):
    clone = machine.repository()
    clone.commit(FILES | CODE | {".jarvis.toml": 'project = "shop"\n'})
    team.publish(FILES)
    return clone


@pytest.fixture
def begin(shop):
    def started(name, agent="claude", **event):
        session = Session(shop, name, agent, **event)
        session.opening = session.start()
        return session

    return started


@pytest.fixture
def session(begin):
    return begin("one")
