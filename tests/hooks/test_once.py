"""A rule is in an agent's context once. tests/agents shows the same in the agents themselves."""

import json

import pytest

from tests.support.world import hard_rule, memory, write_files

FILES = {
    ".claude/rules/always.md": hard_rule("A", "IN-CLAUDE", deny_commands="[ls]"),
    ".claude/rules/deep/every.md": hard_rule("B", "EVERY-PATH", paths='\n  - "**"'),
    ".claude/rules/scoped.md": hard_rule("C", "SCOPED", paths='\n  - "**"\n  - "src/*"'),
    ".cursor/rules/always.mdc": memory("IN-CURSOR", alwaysApply="true"),
    "memory/own.md": hard_rule("D", "OUR-OWN"),
}
WORDS = {"IN-CLAUDE", "EVERY-PATH", "SCOPED", "IN-CURSOR", "OUR-OWN"}


@pytest.fixture
def shop(team, machine):
    clone = machine.repository()
    clone.commit(FILES | {".jarvis.toml": 'project = "shop"\nsources = ["."]\n'})
    team.publish(FILES)
    return clone


def missing(clone, agent="claude", **event):
    answer = json.dumps(clone.startup("--agent", agent, **event))
    return {word for word in WORDS if word not in answer}


def test_what_an_agent_loads_itself_is_left_out_and_still_guards(shop):
    assert missing(shop) == missing(shop, "copilot") == {"IN-CLAUDE", "EVERY-PATH"}
    assert missing(shop, "cursor") == {"IN-CURSOR"}
    assert missing(shop, "codex") == set()
    assert missing(shop, hook_event_name="SubagentStart", agent_type="Explore") == set()
    assert "2 more count as hard: .claude/rules/always.md, " in shop.context()
    assert shop.guard("ls") == "deny"


def test_a_file_that_differs_here_or_is_stale_is_not_left_out(team, shop):
    write_files(shop.root, {".claude/rules/always.md": "Edited on a branch"})
    assert missing(shop) == {"EVERY-PATH"}
    stale = {".claude/rules/deep/every.md": hard_rule("B", "EVERY-PATH", rests_on="old")}
    write_files(shop.root, stale)
    team.publish(stale | {"old.md": memory(status="reversed")})
    assert missing(shop) == set()


def test_the_snapshot_serves_every_agent_whichever_took_it(team, shop):
    shop.startup()
    team.owner.call("revoke_principal", name="ada-laptop", workspace=team.name)
    assert "snapshot" in shop.context()
    assert (missing(shop), missing(shop, "codex")) == ({"IN-CLAUDE", "EVERY-PATH"}, set())


def test_the_room_of_a_rule_that_is_left_out_goes_to_the_others(team, shop):
    many = {f".claude/rules/{n}.md": hard_rule(f"R{n}", "Long words. " * 50) for n in range(30)}
    write_files(shop.root, many)
    team.publish(many)
    assert "OUR-OWN" in missing(shop, "codex")
    assert missing(shop) == {"IN-CLAUDE", "EVERY-PATH"}
    assert "32 more count as hard." in shop.context()


def test_a_resume_gets_only_what_is_new_to_it(team, shop):
    def resumed(session, *arguments):
        return shop.context(*arguments, session_id=session, source="resume")

    shop.startup(session_id="one", source="startup")
    shop.jarvis("handoff", "save", "--now", "HALF-DONE")
    assert ("OUR-OWN" in (context := resumed("one")), "HALF-DONE" in context) == (False, True)
    assert "OUR-OWN" in resumed("never seen")
    assert "OUR-OWN" in resumed("one", "--agent", "gemini")
    assert "OUR-OWN" in shop.context(session_id="one", source="compact")
    team.publish({"memory/new.md": hard_rule("E", "ADDED")})
    assert resumed("one").startswith("The hard rules have changed.")
    assert "ADDED" not in resumed("one")


def test_claudes_two_files_answer_once_even_if_their_hooks_differ(shop):
    shop.machine.env |= {"CLAUDE_CODE_SESSION_ID": "s", "CLAUDE_PID": "7"}
    assert [bool(shop.startup(session_id="s")) for _ in range(2)] == [True, False]
    shop.machine.env["CLAUDE_PID"] = "8"
    assert shop.startup(session_id="s")


@pytest.mark.parametrize(
    ("guest", "sent", "key"),
    [
        ("copilot", {"session_id": "s", "timestamp": "1"}, "additionalContext"),
        ("cursor", {"cursor_version": "3", "generation_id": "g"}, "additional_context"),
    ],
)
def test_an_agent_that_also_runs_claudes_hooks_is_answered_once(shop, guest, sent, key):
    if guest == "copilot":
        shop.machine.env["COPILOT_CLI"] = "1"
    first, second = shop.startup(**sent), shop.startup(**sent)
    assert (list(first), second) == ([key], None)

    own_file = {"copilot": ".github/hooks/jarvis.json", "cursor": ".cursor/hooks.json"}[guest]
    write_files(shop.root, {own_file: '{"command": "jarvis hook session-start"}'})
    later = sent | {"source": "clear"}
    assert shop.startup(**later) is None
    assert "OUR-OWN" in shop.startup("--agent", guest, **later)[key]
