"""What `api.startup` says of each guard."""

import json

import pytest

from jarvis_hooks.offline import rule_guards
from jarvis_sync.reading.memory_file import Vocabulary, read
from tests.support.world import hard_rule, memory

WHY = "We lost a week to this once. " * 12


def test_a_narrowed_guard_has_a_kind_that_the_first_release_does_not_enforce(team):
    team.publish(
        {
            "a.md": hard_rule("A", deny_commands="git push*", on_branches="main"),
            "b.md": hard_rule("B", deny_paths="db"),
        }
    )
    guards = team.call("startup", project="shop")["guards"]
    found = [(each["on"], each["glob"], each.get("on_branches")) for each in guards]
    assert found == [("some_commands", "git push*", ["main"]), ("paths", "db", None)]


@pytest.mark.parametrize(
    "extra",
    [
        {"on_branches": ["main", "{a,b}"], "except_commands": "x, y"},
        {"metadata": {"On-Branches": "main, {a,b}", "except commands": ["x, y"]}, "other": 1},
    ],
)
def test_keys_that_the_first_release_stored_as_unknown_narrow_too(team, extra):
    [(found,)] = team.sql("select jarvis.narrowing('{}', %s)", json.dumps(extra))
    assert found == {"on_branches": ["main", "{a,b}"], "except_commands": ["x, y"]}


def test_a_guard_carries_the_rules_words_on_what_to_do_instead(team):
    cases = [
        ({}, "# T\n\n<!-- old -->Revert.\n```sh\ngit revert\n```\n", "Revert. git revert"),
        ({"description": "Open a PR."}, "It deploys.", "Open a PR. It deploys."),
        ({"description": "Open a PR"}, "It deploys.", "Open a PR. It deploys."),
        ({}, f"{WHY}Use A instead of B. Open a PR instead.", "Open a PR instead."),
        ({}, f"{WHY}\n\n## What to do instead\n\nBranch.", "What to do instead: Branch."),
        ({}, f"{WHY}\n- **Run** it. Use `uv add`.", "Use `uv add`."),
        ({}, "배포 " * 200, "배포 " * 42 + "배…"),
        ({}, "", ""),
    ]
    files = {
        f"{number}.md": memory(body, tier="hard", deny_paths="a", except_paths="a/b", **keys)
        for number, (keys, body, _) in enumerate(cases)
    }
    team.publish(files)
    guards = team.call("startup", project="shop")["guards"]
    assert [each["advice"] for each in guards] == [advice for _, _, advice in cases]
    documents = {path: read(path, text.encode(), Vocabulary())[0] for path, text in files.items()}
    assert guards == [each for pair in documents.items() for each in rule_guards.of(*pair)]
