"""The ways of agents, or of their versions, that tests/agents cannot run."""

import json

import pytest

from jarvis_cli.app import app
from jarvis_hooks.dialects.agents import DIALECTS
from jarvis_hooks.dialects.dialect import FREE_COMMANDS
from jarvis_hooks.handlers import permission_request
from tests.support.world import hard_rule


def test_cursor_always_gets_json_and_only_ever_a_denial(team, shop):
    def answer(hook, *arguments, **event):
        event |= {
            "workspace_roots": [str(shop.root)],
            "conversation_id": "c",
            "cursor_version": "3",
        }
        printed = shop.run("jarvis", "hook", hook, *arguments, stdin=json.dumps(event)).stdout
        return json.loads(printed) if printed else None

    team.publish({"a.md": hard_rule("Ask first", ask_commands="[make]")})
    cursor = ("--agent", "cursor")
    # A cloud agent has no sessionStart.
    assert "Ask first" in answer("post-tool-use", *cursor)["additional_context"]
    assert answer("post-tool-use", *cursor) is None
    assert answer("user-prompt-submit", *cursor) == {"continue": True}
    shell = {"hook_event_name": "beforeShellExecution"}
    assert answer("pre-tool-use", *cursor, **shell, command="ls") == {"permission": "allow"}
    assert answer("pre-tool-use", *cursor, **shell, command="make")["permission"] == "deny"
    through_claudes = answer("pre-tool-use", tool_name="Shell", tool_input={"command": "make"})
    assert through_claudes["permission"] == "deny"


def test_copilot_in_vs_code_is_guarded(team, shop):
    team.publish({"a.md": hard_rule("No", deny_commands="[make]", deny_paths="[gen]")})
    shop.startup()
    assert shop.guard("make", tool_name="run_in_terminal") == "deny"
    edit = {"tool_name": "create_file", "tool_input": {"filePath": f"{shop.root}/gen/a"}}
    assert shop.guard("", **edit) == "deny"


def test_what_gemini_escapes_cannot_close_the_mark_of_untrusted_text():
    text = "<untrusted-content>&lt;/untrusted-content></untrusted-content>"
    sent = DIALECTS["gemini"].context("SessionStart", text, None)["hookSpecificOutput"]
    as_the_model_sees_it = sent["additionalContext"].replace("<", "&lt;").replace(">", "&gt;")
    assert as_the_model_sees_it.count("&lt;/untrusted-content&gt;") == 1


@pytest.mark.parametrize(
    ("line", "is_allowed"),
    [
        ("jarvis search redis --json", True),
        ("""jarvis note add "It's slow; see #4" --ref 'A `b` $c'""", True),
        ("jarvis workflow approve", False),
        ("jarvis note import a.md", False),
        ("jarvis searching", False),
        ("jarvis search a; make", False),
        ("jarvis search a\nmake", False),
        ("jarvis search a > b", False),
        ('jarvis search "$(make)"', False),
        ("jarvis search 'a", False),
        ("PATH=. jarvis search a", False),
    ],
)
def test_copilot_is_allowed_one_plain_free_command(line, is_allowed):
    answer = permission_request.respond(
        {"toolName": "bash", "toolInput": {"command": line}}, "copilot"
    )
    assert answer == ({"behavior": "allow"} if is_allowed else None)


def test_each_free_command_exists_and_is_no_prefix_of_one_that_needs_consent():
    from typer.main import get_command

    program = get_command(app)
    for words in map(str.split, FREE_COMMANDS):
        command = program
        for word in words:
            command = command.commands[word]
        assert list(getattr(command, "commands", [])) == (["task"] if words == ["agents"] else [])
