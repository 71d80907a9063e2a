"""What a session that is under way is told of the hard rules."""

import json

import pytest

from tests.support.world import hard_rule, memory, paths

RULES = {
    "a.md": hard_rule("Tabs", "Use tabs."),
    "billing.md": hard_rule("Cents", module="billing"),
    "soft.md": memory("Soft"),
}
ENDED = "These no longer hold as hard rules.\n"


def news_of(team, change, module=None):
    team.publish(RULES)
    known = team.call("startup", project="shop")["known"]
    team.publish(change)
    news = team.call("rule_news", project="shop", known=known["rules"], module=module)
    again = team.call("rule_news", project="shop", known=news["known"]["rules"], module=module)
    assert again["text"] is None
    return news


@pytest.mark.parametrize(
    ("change", "told"),
    [
        ({"b.md": hard_rule("New", "Do this.")}, "These are new.\n\n## New (b.md)\nDo this.\n"),
        ({"soft.md": hard_rule("Firm", "Now.")}, "These are new.\n\n## Firm (soft.md)\nNow.\n"),
        ({"a.md": hard_rule("Tabs", "Only in Go.")}, "one.\n\n## Tabs (a.md)\nOnly in Go.\n"),
        ({"a.md": None}, f'{ENDED}- "Tabs" (a.md) was removed.\n'),
        ({"a.md": memory(title="Tabs", tier="soft")}, '"Tabs" (a.md) is now soft, not hard.\n'),
        ({"a.md": hard_rule("Tabs", status="proposed")}, '"Tabs" (a.md) is now only proposed.\n'),
        (
            {"b.md": hard_rule("Spaces", "Use spaces.", supersedes="a")},
            f'Use spaces.\n\n{ENDED}- "Tabs" (a.md) was superseded by b.md.\n',
        ),
    ],
)
def test_a_change_is_told_with_its_text(team, change, told):
    text = news_of(team, change)["text"]
    assert text.endswith(told)
    assert "Use tabs" not in text
    assert "Cents" not in text


@pytest.mark.parametrize(
    "change",
    [
        {"soft.md": memory("Softer")},
        {"a.md": None, "moved.md": RULES["a.md"]},
        {"a.md": hard_rule("Tabs", "Use tabs.", verified="2026-01-01")},
        {"billing.md": hard_rule("Euros", module="billing")},
        {"billing.md": None},
    ],
)
def test_what_does_not_bear_on_the_session_is_no_news(team, change):
    assert news_of(team, change, module="search")["text"] is None


def test_many_changes_fit_into_one_hook_and_say_what_is_left_out(team):
    def rules(name):
        return {f"{name}{n}.md": hard_rule(f"{name} {n}", '"규칙" ' * 300) for n in range(60)}

    team.publish(rules("old"))
    known = team.call("startup", project="shop")["known"]["rules"]
    team.publish(dict.fromkeys(rules("old")) | rules("new"))
    news = team.call("rule_news", project="shop", known=known)
    assert len(json.dumps(news["text"], ensure_ascii=False).encode()) <= 6000
    assert f"left out here: {60 - len(news['sections'])}." in news["text"]
    assert news["text"].endswith(f"- {60 - news['text'].count('was removed')} more.\n")


def test_a_session_that_read_git_is_told_only_what_differs(team):
    team.publish(RULES)
    sections = team.call("startup", project="shop")["sections"]
    known = [{"path": each["path"], "digest": each["blob"]} for each in sections if "blob" in each]
    known.append({"path": "not-published-yet.md", "digest": "0" * 40})
    assert team.call("rule_news", project="shop", known=known)["text"] is None
    team.publish({"a.md": hard_rule("Tabs", "Only in Go.")})
    assert paths(team.call("rule_news", project="shop", known=known)["sections"]) == ["a.md"]


def test_a_heartbeat_keeps_a_session_present_and_never_reopens_it(team):
    team.publish(RULES)
    who = {"project": "shop", "session": "one"}
    version = team.call("check_in", **who, agent="claude")["rules_version"]
    idle = "update jarvis.sessions set seen_at = now() - interval '1 hour' where workspace_id = %s"
    team.sql(idle, team.id)
    assert team.call("heartbeat", **who)["rules_version"] == version
    assert len(team.call("agents", project="shop")) == 1
    team.call("close_session", **who, started_at="2020-01-01")
    team.call("heartbeat", **who)
    assert team.call("agents", project="shop") == []
