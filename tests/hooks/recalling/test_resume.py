"""What startup, news and recall have said is not said again by another of them."""

import pytest

from tests.support.world import hard_rule

VAT = "How should VAT rounding work on an invoice line?"


def test_a_resume_repeats_no_rule_that_came_as_news_and_no_story(shop, team, begin):
    shop.jarvis("note", "add", "Refunds are half done.", "--kind", "progress", "--ref", "PAY-7")
    session = begin("one")
    team.publish({"memory/new.md": hard_rule("New", "NEW-RULE")})
    assert "NEW-RULE" in session.prompt("Go on")
    shop.jarvis("handoff", "save", "--now", "HALF-DONE")
    resumed = session.start("resume")
    assert [each in resumed for each in ("HALF-DONE", "Friday", "Refunds")] == [True, False, False]


def test_a_story_is_recalled_only_if_that_says_more_than_startup_did(shop, begin):
    long = "Credit notes " + "need much more work, " * 8 + "above all in Norway."
    for ticket, text in {"PAY-7": "Refunds are half done.", "PAY-8": long}.items():
        shop.jarvis("note", "add", text, "--kind", "progress", "--ref", ticket)
    told = begin("one").prompt("Go on with PAY-7 and PAY-8")
    assert ("Refunds" in told, "Norway" in told) == (False, True)


@pytest.mark.parametrize(("agent", "comes_again"), [("claude", False), ("gemini", True)])
def test_what_an_agent_drops_on_a_resume_comes_again(begin, agent, comes_again):
    session = begin("one", agent)
    assert session.prompt(VAT)
    assert session.read("api/cart.py")
    session.start("resume")
    assert (bool(session.prompt(VAT)), session.read("api/cart.py")) == (comes_again, "")


def test_a_start_that_ends_after_the_first_prompt_keeps_what_that_prompt_brought(begin):
    session = begin("one", "copilot")
    assert session.prompt(VAT)
    assert "Friday" in session.start("new")
    assert session.prompt(VAT) == ""
