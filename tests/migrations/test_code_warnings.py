"""The line of warning on a memory whose code has moved on."""

import pytest

from jarvis_hooks.recalling import wording
from jarvis_hooks.recalling.given import Given, name_of, version_of
from tests.migrations.test_diff import side
from tests.support.world import hard_rule, memory

GONE = {"form": "text", "written": "a.py", "path": "a.py", "is_there": False, "was_there": True}
CHANGED = {"form": "anchor", "written": "b.py#f", "path": "b.py", "is_there": True} | {
    "changed_in": "c" * 40,
    "changed_on": "2026-03-31",
}
NEVER_THERE = GONE | {"was_there": False}
WARNING = "May be out of date: it names a.py, which was removed."


@pytest.fixture
def publish(team):
    team.call("register_repository", names=["shop"], branch="main", checkout="here")

    def publish(files, mentions, **finish):
        steps = side(files)["steps"]
        memories = [
            {
                "path": change["path"],
                "blob": change["blob"],
                "mentions": [m | {"line": n} for n, m in enumerate(mentions[change["path"]], 1)],
            }
            for change in steps[0]["changes"]
            if change["path"] in mentions
        ]
        generation = team.call("source", project="shop")["generation"]
        finish["code"] = {"memories": memories, "all_memories": True}
        team.call("publish", project="shop", generation=generation, steps=steps, finish=finish)

    return publish


def test_a_card_has_one_line_for_the_findings_that_check_reports(team, publish):
    files = {f"{name}.md": "Text" for name in ("gone", "two", "plan", "accepted")} | {
        "verified.md": memory(verified="2026-04-01"),
        "old.md": memory(status="reversed"),
        "stale.md": memory(rests_on="old"),
    }
    mentions = dict.fromkeys(files, (GONE, GONE))
    mentions |= {"two.md": [CHANGED, GONE], "plan.md": [NEVER_THERE], "verified.md": [CHANGED]}
    publish(files, mentions, accept={"missing_code": ["accepted.md"]})
    cards = team.client("reader").call("list", project="shop")
    assert {each["path"]: each["warning"] for each in cards if each["warning"]} == {
        "gone.md": WARNING,
        "two.md": "May be out of date: it is anchored to b.py#f, which changed on 2026-03-31 "
        "(ccccccc).",
        "old.md": "This was reversed.",
        "stale.md": "Rests on old.md, which was reversed.",
    }
    assert [each["path"] for each in cards if each["stale"]] == ["stale.md"]


def test_the_warning_goes_wherever_the_memory_does_and_is_said_once(team, publish):
    error = "ERR_CART_LOCKED: the basket ledger is locked by checkout"
    files = {"cart.md": hard_rule("Basket ledger locks", error, paths="src/**")}
    publish(files, {})
    known = team.call("startup", project="shop")
    publish(files, {"cart.md": [GONE]})
    reader = team.client("reader")

    def call(function, **arguments):
        return reader.call(function, project="shop", **arguments)

    [cue] = call("file_cues", known=known["cues_stamp"])["cues"]
    [at_prompt] = call("recall", words="why is the basket ledger locked at checkout")
    [at_failure] = call("recall", words=error, because="failure")
    for recalled in (cue["memory"], at_prompt, at_failure):
        assert f"[Warning: {WARNING}]" in wording.line(recalled, "shop", 200)
    for card in (call("search", query="ledger")[0], call("show", target="cart"), *call("rules")):
        assert card["warning"] == WARNING

    line, startup = f"\nWarning on cart.md. {WARNING}\n", call("startup")
    assert startup["text"] == known["text"] + line
    assert call("startup", loaded={"cart.md": at_prompt["version"]})["text"].endswith(line)
    assert call("rule_news", known=[])["text"].endswith(line)
    context = Given()
    context.add_rules("shop", startup["sections"])
    assert context.has(name_of("shop", "cart.md"), version_of(at_prompt))


def test_no_rule_loses_room_to_a_warning(team, publish):
    files = {f"{n}.md": hard_rule(f"Rule {n}", "Keep it. " + "So. " * 105) for n in range(22)}
    publish(files, {})
    without = team.call("startup", project="shop")
    publish(files, dict.fromkeys(files, (GONE,)))
    warned = team.call("startup", project="shop")
    assert [each for each in warned["sections"] if each["kind"] != "warning"] == without["sections"]
    assert without["shortened"]
    assert 0 < warned["text"].count(WARNING) < len(files)
    assert len(warned["text"].encode()) <= 9100
