"""The keys of guards, as people write them."""

import json

import pytest

from jarvis_hooks.guarding.prose import Wording
from jarvis_sync.reading.memory_file import Vocabulary, read
from jarvis_sync.reading.problems import RejectedError


def reading(keys):
    return read("a.md", f"---\ntier: hard\n{keys}\n---\nText.\n".encode(), Vocabulary())


@pytest.mark.parametrize(
    "keys",
    [
        "on_branches: [main, release/*]",
        "on_branches: main, release/*",
        "On-Branches:\n  - refs/heads/main\n  - release/*",
        "metadata:\n  on-branches: [main, 'release/*']",
    ],
)
def test_branches_are_a_list_however_they_are_written(keys):
    document, warnings = reading(f"deny_commands: git push*\n{keys}")
    assert (document["guards"]["on_branches"], warnings) == (["main", "release/*"], [])


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ("on_branches: main master", "Write a list, such as"),
        ('on_branches: ["!main"]', "List the names"),
        ('except_paths: ["../a"]', "leads out"),
        ('deny_paths: ["db/**", "!db/a"]', "under except_paths"),
    ],
)
def test_a_glob_that_cannot_work_is_rejected(keys, said):
    with pytest.raises(RejectedError, match=said):
        reading(keys)


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ("on_branches: main", "it has none"),
        ("deny_commands: a\non_branch: main", 'Did you mean "on_branches"?'),
        ("deny_commands: a\non_branches: origin/main", 'Write "main".'),
        ("deny_commands: a\nreleased_in: main", "narrows only deny_paths"),
        ("deny_paths: a\nexcept_paths: a", 'lets all of "a" pass'),
        ("deny_paths: a/**, b/**", "Write a list: [a/**, b/**]."),
        ("deny_commands: ['* > .env']", 'Write deny_paths: [".env"].'),
    ],
)
def test_a_key_that_would_do_nothing_gets_a_warning(keys, said):
    [warning] = reading(keys).warnings
    assert said in warning.message


@pytest.mark.parametrize(
    ("glob", "meant"),
    [
        ("git commit*WIP*", ["git", "commit", "-m", "A WIP"]),
        ("git commit *noreply@example.com*", ["git", "commit", "-m", "By <noreply@example.com>"]),
        ("*Co-Authored-By*", ["git", "commit", "-a", "-m", "Fix\n\nCo-Authored-By: A"]),
        ("gh pr create *Generated with*", ["gh", "pr", "create", "--body", "Generated with A"]),
        ('git commit -m "WIP*"', ["git", "commit", "-m", "WIP: it"]),
        ("git push *—force*", ["git", "push", "origin", "--force"]),
        ("Bash(git push:*)", ["git", "push", "origin"]),
        ("git push.*--force", ["git", "push", "origin", "--force"]),
    ],
)
def test_a_glob_that_misses_what_it_means_is_told_a_form_that_matches(glob, meant):
    [warning] = reading(f"deny_commands: {json.dumps([glob])}").warnings
    form = warning.message.rsplit('"', 2)[1]
    assert (Wording(meant).matches(glob), Wording(meant).matches(form)) == (False, True)
    assert reading(f"deny_commands: {json.dumps([form])}").warnings == []


def test_sound_globs_get_no_warning():
    globs = [
        *("git commit*", "git commit *--no-verify*", "git commit *{-n,--amend}*", "git tag v*"),
        *("git commit *.env*", "npm run deploy:*", "rm -rf .*", "psql *where a = 'b'*"),
        *("psql *where a > 1*", "terraform {apply,destroy}*", "*drop database*"),
    ]
    assert reading(f"deny_commands: {json.dumps(globs)}").warnings == []


@pytest.mark.parametrize(
    "value",
    [
        "[“git push*”, “rm {a,b}”]",
        "\n  - `git push*`\n  - ‘rm {a,b}’",
        '["git\xa0push*",\xa0"rm\xa0{a,b}"]',
        "\n\xa0\xa0-\xa0git push*\n\xa0\xa0-\xa0rm {a,b}",
    ],
)
def test_globs_pasted_from_a_document_are_the_globs_that_it_shows(value):
    document, warnings = reading(f"deny_commands: {value}")
    assert (document["guards"], warnings) == ({"deny_commands": ["git push*", "rm {a,b}"]}, [])
