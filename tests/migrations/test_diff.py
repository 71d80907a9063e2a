"""api.diff, given each side as the files that differ from what is published."""

import hashlib

import pytest

from jarvis_sync.reading import memory_file
from tests.support.world import hard_rule, memory, paths

VOCABULARY = memory_file.Vocabulary(relations=("rests_on", "supersedes", "amends"))


def side(files, **more):
    changes = [
        {
            "path": path,
            "blob": hashlib.sha1(text.encode()).hexdigest(),
            "document": memory_file.read(path, text.encode(), VOCABULARY).document,
        }
        for path, text in files.items()
    ]
    return {"steps": [{"changes": changes}], **more}


@pytest.fixture
def diff(team):
    team.call("register_repository", names=["shop"], branch="main", checkout="here")
    return lambda before, after, **more: team.call(
        "diff", project="shop", unmerged=side(before), merged=side(after), **more
    )


def rule(**keys):
    return hard_rule("No pushes", **{"deny_commands": "git push*"} | keys)


LOOSER = {
    'asks about "git push*", which it denied': (
        rule(),
        rule(deny_commands="[]", ask_commands="git push*"),
    ),
    'no longer denies "git push*"': (rule(), hard_rule("No pushes")),
    'no longer asks about changes to "db/**"': (rule(ask_paths="db/**"), rule()),
    'lets "git push -n*" pass (except_commands)': (rule(), rule(except_commands="git push -n*")),
    'on_branches is ["main"]': (rule(), rule(on_branches="main")),
    'on_branches is ["main"], and was ["main", "next"]': (
        rule(on_branches="main, next"),
        rule(on_branches="main"),
    ),
    "is medium, and was hard": (hard_rule("A"), memory(title="A", tier="medium")),
    "is proposed, and was active": (hard_rule("A"), hard_rule("A", status="proposed")),
    'belongs to module "web"': (hard_rule("A"), hard_rule("A", module="web")),
    'no longer arrives at "b/**"': (memory(paths="[a/**, b/**]"), memory(paths="a/**")),
}


def test_each_way_to_loosen_a_rule_is_named_and_its_opposite_is_not_called_so(team, diff):
    firm, loose = ({f"{n}.md": two[i] for n, two in enumerate(LOOSER.values())} for i in (0, 1))
    stored = team.fingerprint()
    changes = diff(firm, loose)["changes"]
    assert [(each["change"], each["reasons"]) for each in changes] == [
        ("loosened", [reason]) for reason in LOOSER
    ]
    assert changes[0]["before"]["guards"] == {"deny_commands": ["git push*"]}
    assert changes[0]["after"]["guards"] == {"ask_commands": ["git push*"]}
    back = diff(loose, firm)["changes"]
    assert [(each["change"], each["loosens"]) for each in back] == [("updated", False)] * len(firm)
    assert team.fingerprint() == stored


def test_a_first_guard_loosens_nothing_however_narrow(diff):
    narrow = rule(on_branches="main", except_commands="git push -n*")
    [change] = diff({"a.md": hard_rule("No pushes")}, {"a.md": narrow})["changes"]
    assert (change["change"], change["reasons"][0]) == ("updated", 'denies "git push*"')


def test_a_rule_that_another_file_retires_is_a_change(diff):
    before = {"old.md": rule(), "gone.md": "Text", "same.md": "Same"}
    after = {"old.md": rule(), "new.md": memory(supersedes="old"), "same.md": "Same"}
    gone, new, old = diff(before, after)["changes"]
    assert (gone["change"], gone["after"], gone["loosens"]) == ("deleted", None, True)
    assert (new["change"], new["before"], new["loosens"]) == ("added", None, False)
    assert (old["change"], old["reasons"]) == (
        "retired",
        ["was superseded by new.md", 'no longer denies "git push*"'],
    )


def test_a_finding_is_not_new_because_it_moved(diff):
    reversed_, resting = memory(status="reversed"), memory("[[lost]]", rests_on="Redis")
    before = {"redis.md": reversed_, "a.md": resting}
    after = {"old/redis.md": reversed_, "b.md": resting.replace("[[", "Now.\n\n[[gone]] [[")}
    compared = diff(before, after, renames={"a.md": "b.md", "redis.md": "old/redis.md"})
    assert [each["detail"] for each in compared["findings"]] == [
        'line 6 links to "gone", which does not exist'
    ]
    assert [each["change"] for each in compared["changes"]] == ["updated", "renamed"]


def test_a_new_memory_is_shown_with_live_ones_on_its_subject(diff):
    before = {
        "redis.md": memory("Keep sessions in Redis.", title="Sessions live in Redis"),
        "files.md": memory("Keep sessions in files.", title="Sessions on disk", status="rejected"),
        "friday.md": hard_rule("Never deploy on Friday", "Keep the weekend free."),
        "push.md": hard_rule("Never force-push", "Others build on pushed history."),
    }
    added = {
        "postgres.md": memory("Keep sessions in Postgres.", title="Sessions live in Postgres"),
        "rebase.md": hard_rule("Always force-push after a rebase"),
        "stated.md": memory("Keep sessions in Redis.", title="Sessions in Redis", amends="redis"),
        "tabs.md": hard_rule("Never indent with tabs"),
    }
    changes = diff(before, before | added)["changes"]
    assert [paths(each["related"]) for each in changes] == [["redis.md"], ["push.md"], [], []]
