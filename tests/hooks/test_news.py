"""A session that is under way hears of messages and of changed rules, once."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from jarvis_core.client import connect
from jarvis_hooks.news.look import look
from jarvis_hooks.news.mailbox import Mailbox
from jarvis_hooks.offline.projects import Project
from tests.support.world import hard_rule

PROMPT, TOOL = "user-prompt-submit", "post-tool-use"
NEW_RULE = {"push.md": hard_rule("No force", "Revert instead.", deny_commands='["git push -f*"]')}


def hook(clone, name, *options, env=None, **event):
    stdin = json.dumps({"cwd": str(clone.root), "session_id": "one"} | event)
    done = clone.run("jarvis", "hook", name, *options, stdin=stdin, env=env)
    assert done.stderr == ""
    answer = json.loads(done.stdout or "{}")
    inner = answer.get("hookSpecificOutput", {})
    return inner.get("additionalContext") or answer.get("additional_context", "")


def look_now(clone):
    """Does what the background process would, and keeps the next hook from starting another."""
    with clone.inside():
        mailbox = Mailbox(Project(str(clone.root), "shop"), "one")
        mailbox.touch("looked")
        look(connect(), mailbox)


def send(team, text):
    team.call("send_message", project="shop", text=text)


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.3)
    return result


@pytest.mark.parametrize("role", ["agent", "reader"])
def test_a_new_rule_is_told_at_the_next_prompt_and_guards_from_then_on(team, shop, role):
    shop.machine.env["JARVIS_TOKEN"] = team.token(role)
    hook(shop, "session-start")
    team.publish(NEW_RULE | {"freeze.md": None})
    told = hook(shop, PROMPT)
    assert "## No force (push.md)\nRevert instead." in told
    assert '"No deploys on Friday" (freeze.md) was removed' in told
    assert hook(shop, PROMPT) == ""
    assert shop.guard("git push -f") == "deny"


def test_a_message_arrives_after_a_tool_call_and_is_acknowledged(team, shop):
    hook(shop, "session-start")
    send(team, "Rebasing main")
    assert "Rebasing main" in eventually(lambda: hook(shop, TOOL))
    eventually(lambda: not team.call("messages", project="shop")[0]["waiting"])
    assert hook(shop, PROMPT) == ""


def test_parallel_hooks_tell_news_once_even_if_the_spine_hears_no_receipt(team, shop):
    hook(shop, "session-start")
    send(team, "First")
    team.publish(NEW_RULE)
    look_now(shop)
    assert hook(shop, TOOL, agent_id="a-subagent") == ""
    shop.run("sh", "-c", f"jarvis hook {TOOL} >&-", stdin='{"session_id": "one"}')  # cannot print
    with ThreadPoolExecutor() as pool:
        told = "".join(pool.map(lambda _: hook(shop, TOOL), range(3)))
    assert (told.count("First"), told.count("Revert instead")) == (1, 1)

    eventually(lambda: not team.call("messages", project="shop")[0]["waiting"])
    team.sql("update jarvis.deliveries set delivered_at = null where workspace_id = %s", team.id)
    send(team, "Second")
    told = hook(shop, PROMPT)
    assert ("First" in told, "Second" in told, "Revert" in told) == (False, True, False)


def test_what_a_prompt_has_told_is_not_told_after_a_tool_call(team, shop):
    hook(shop, "session-start")
    send(team, "Lunch")
    team.publish(NEW_RULE)
    look_now(shop)
    told = hook(shop.worktree("elsewhere"), PROMPT)
    assert ("Lunch" in told, "Revert instead" in told) == (True, True)
    assert hook(shop, TOOL) == ""


def test_a_message_that_does_not_fit_beside_the_rules_comes_next(team, shop):
    hook(shop, "session-start")
    team.publish({"long.md": hard_rule("Long", "word " * 1000)})
    for letter in "ab":
        send(team, letter * 3900)
    first, second = hook(shop, PROMPT), hook(shop, PROMPT)
    assert "word " * 999 in first
    assert max(len(first), len(second)) < 9500
    assert [(first + second).count(letter * 3900) for letter in "ab"] == [1, 1]


def test_cursor_gets_at_its_next_tool_call_what_its_prompt_hook_cannot_say(team, shop):
    cursor = ("--agent", "cursor")
    hook(shop, "session-start", *cursor)
    team.publish(NEW_RULE)
    assert hook(shop, PROMPT, *cursor) == ""
    assert "Revert instead" in hook(shop, TOOL, *cursor)
