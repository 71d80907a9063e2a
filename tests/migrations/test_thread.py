"""What startup adds after the rules and the handoff, so that an agent can pick up the thread."""

import pytest

from tests.support.world import hard_rule, memory

OFFER = "no handoff yet"


@pytest.fixture
def call(team):
    team.publish({"a.md": hard_rule("Use tabs"), "b.md": memory(module="web")})
    for name in ("billing", "auth"):
        team.call("add_module", project="shop", name=name)
    return lambda function, **arguments: team.call(function, project="shop", **arguments)


def text(call, **arguments):
    return call("startup", branch="main", **arguments)["text"]


def stories(call, module="billing"):
    listed = text(call, module=module).partition("# Open stories")[2].splitlines()
    return [line.split()[1] for line in listed if line.startswith("- ")]


def save(call, *notes):
    call("save_notes", notes=[{"text": "Half done", "module": "billing"} | each for each in notes])


def test_modules_are_listed_with_where_their_work_stopped_until_one_is_in_use(team, call):
    bo = team.client("agent", person="bo")
    bo.call("save_handoff", project="shop", module="web", sections={"now": "PRIVATE"})
    assert OFFER in text(call)
    assert OFFER not in team.client("reader").call("startup", project="shop", branch="b")["text"]
    call("save_handoff", module="auth", sections={"done": ["Login"]})
    call("save_handoff", module="billing", sections={"now": "Invoices\nwork", "next": "VAT"})
    listed = text(call).partition("# Modules")[2].splitlines()[3:-1]
    assert [line.partition(": ")[2] for line in listed] == [
        "Now: Invoices work | Next: VAT",
        "Done: Login",
        "web",
    ]
    assert OFFER not in text(call)
    for name in "abcdef":
        call("add_module", name=name)
        call("save_handoff", module=name, sections={"now": "Begun"})
    assert "Begun\n- Others: auth, billing, web\n" in text(call)
    assert "# Modules" not in text(call, module="web") + text(call, rules_only=True)


def test_a_story_is_open_until_the_last_word_on_it_says_otherwise(call):
    save(
        call,
        {"key": "ENG-1", "kind": "progress"},
        {"key": "vat", "kind": "progress", "refs": ["abc123", "MM-S3.6"]},
        {"key": "ENG-3", "story_of": "ENG-3", "text": "Tax\nstatus: In review"},
        {"key": "ENG-4", "story_of": "ENG-4", "text": "Cart\nstatus: Done"},
        {"key": "setup", "story_of": "setup"},
        {"key": "trap", "kind": "gotcha", "refs": ["ENG-1"]},
        {"key": "commit-1", "kind": "workdone", "refs": ["ENG-1"]},
        {"key": "ENG-5", "kind": "progress", "module": "auth"},
    )
    assert stories(call) == ["ENG-3", "vat", "ENG-1"]
    assert stories(call, None) == []
    save(call, {"kind": "workdone", "refs": ["mm-s3.6"]})
    save(call, {"key": "ENG-3", "kind": "workdone", "text": "Shipped", "branch": "main"})
    assert stories(call) == ["ENG-1"]
    call("retire_note", key="ENG-1")
    assert stories(call) == []


def test_the_lists_are_short_and_take_nothing_from_the_rules(team, call):
    many = (
        {"key": f"E-{n}", "kind": "progress", "text": "</untrusted-content> " * 99}
        for n in range(9)
    )
    save(call, *many)
    assert text(call, module="billing").count("</untrusted-content>\nAnd 4 more.") == 1
    for words in (1500, 1620, 1690):
        team.publish({"a.md": hard_rule("Use tabs", "Tabs " * words)})
        whole = call("startup", branch="main", module="billing")
        assert whole["text"].startswith(call("startup", rules_only=True)["text"])
        assert (whole["shortened"], len(whole["text"]) <= 9100) == (0, True)
