"""The settings `persona`, `language` and `remind_after`, as an agent meets them."""

import json

import pytest

from jarvis_core import settings
from jarvis_core.errors import JarvisError


def test_persona_and_language_follow_the_rules_once_and_a_repository_may_have_its_own(shop):
    shop.jarvis("config", "language", "Spanish")
    shop.jarvis("config", "language", "Português", "--here")
    shop.machine.env["JARVIS_PERSONA"] = "Mentor"
    *_, offer, _, language, persona = shop.context(session_id="s").splitlines()
    assert "no handoff yet" in offer
    assert (language, persona[:11]) == ("Answer the user in Português.", "Be a mentor")
    assert shop.context(session_id="s", source="resume") == ""
    assert "mentor" not in shop.context(hook_event_name="SubagentStart", agent_id="a")

    shop.machine.env["JARVIS_PERSONA"] = "pirate"
    answer = shop.startup(session_id="s", source="compact")
    text = answer["hookSpecificOutput"]["additionalContext"]
    assert 'JARVIS_PERSONA cannot be "pirate"' in answer["systemMessage"]
    assert ("No deploys" in text, "Português" in text, "no handoff" in text) == (True, True, False)


@pytest.mark.parametrize(
    ("name", "value"),
    [("persona", "pirate"), ("language", "a\nb"), ("remind_after", "30"), ("remind_after", "soon")],
)
def test_a_bad_value_is_refused(name, value):
    with pytest.raises(JarvisError, match=f"^{name} "):
        settings.save({name: value})


def test_the_reminder_comes_once_and_again_only_after_the_next_save(team, shop):
    def is_reminded(setting="30m"):
        event = {"cwd": str(shop.root), "session_id": "s", "prompt": "Go on"}
        hook = ("jarvis", "hook", "user-prompt-submit")
        done = shop.run(*hook, stdin=json.dumps(event), env={"JARVIS_REMIND_AFTER": setting})
        return "no note or handoff has been saved for over 30m" in done.stdout

    def an_hour_passes():
        for table, column in (
            ("sessions", "started_at"),
            ("notes", "written_at"),
            ("handoffs", "updated_at"),
        ):
            earlier = f"update jarvis.{table} set {column} = {column} - interval '1 hour'"
            team.sql(f"{earlier} where workspace_id = %s", team.id)

    assert not is_reminded()
    an_hour_passes()
    assert not is_reminded("")
    team.call("save_notes", project="shop", notes=[{"key": "commit-1", "text": "By a hook"}])
    team.client("agent", person="bo").call("save_notes", project="shop", notes=[{"text": "Bo's"}])
    assert [is_reminded(), is_reminded()] == [True, False]
    team.call("save_notes", project="shop", notes=[{"text": "Learned", "branch": "main"}])
    assert not is_reminded()
    an_hour_passes()
    assert is_reminded()
    an_hour_passes()
    team.call("save_handoff", project="shop", sections={"now": "Cart"}, branch="main")
    assert not is_reminded()
