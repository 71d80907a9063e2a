from fnmatch import fnmatchcase
from itertools import product

import pytest

from jarvis_core.globs import flaw, matches_command, matches_path, may_match_within


@pytest.mark.parametrize(
    ("glob", "hits", "misses"),
    [
        ("*.pem", ["a.pem", "deep/er/a.pem"], ["a.pem.txt"]),
        ("/Makefile", ["Makefile"], ["sub/Makefile"]),
        ("vendor/", ["vendor/a", "x/vendor/a/b"], ["vendors/a"]),
        ("db/*.sql", ["db/a.sql"], ["db/old/a.sql", "x/db/a.sql"]),
        ("./db/**/*.{sql,py}", ["db/a.sql", "db/x/y/a.py"], ["db/a.md"]),
        ("app/[[]id]/*", ["app/[id]/page.tsx"], ["app/i/page.tsx"]),
    ],
)
def test_path_globs_read_as_in_gitignore(glob, hits, misses):
    assert flaw(glob, of_paths=True) is None
    assert [path for path in hits + misses if matches_path(glob, path)] == hits


def test_a_folder_holds_what_a_glob_names_below_it():
    folders = ["", "db", "db/live", "db/other", "docs"]
    held = [each for each in folders if matches_path("db/live/*.sql", each, or_holds=True)]
    assert held == ["", "db", "db/live"]
    assert not matches_path("*.pem", "build", or_holds=True)


def test_a_command_glob_matches_the_whole_command():
    assert matches_command("git  push *-f", "git push origin a/b -f")
    assert not matches_command("git push *-f", "git push -f origin")
    assert matches_command("terraform {apply,destroy}*", "terraform destroy")
    assert not matches_command("*a" * 40 + "*b", "b" + "a" * 5000)


@pytest.mark.parametrize(
    ("glob", "of_paths", "cause"),
    [
        ("rm [a-z *", False, "never closed"),
        ("a[]", False, "never closed"),
        ("[z-a]", True, "backwards"),
        ("*.{js,ts", True, "never closed"),
        ("{a,b}" * 9, True, "alternatives"),
        ("[" * 1001, True, "1,000 characters"),
        ("curl * | sh", False, "two commands"),
        ("^git push.*", False, "regular expression"),
        ("!keep.txt", True, "no exceptions"),
        ("../other/*", True, "out of the repository"),
        ("db\\*.sql", True, "backslash"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_glob_that_could_not_work_has_a_flaw(glob, of_paths, cause):
    assert cause in flaw(glob, of_paths=of_paths)


@pytest.mark.parametrize(
    ("glob", "folder", "expected"),
    [
        (".env", "build", True),
        ("db/live/**", "", True),
        ("db/live/**", "db/live/old", True),
        ("db/**/*.sql", "db/a/b", True),
        ("db/live/**", "db/draft", False),
        ("/Makefile", "build", False),
    ],
)
def test_a_folder_is_ruled_out_only_if_nothing_in_it_can_match(glob, folder, expected):
    assert may_match_within(glob, folder) is expected


def test_a_glob_with_only_stars_matches_as_fnmatch_does():
    def texts(letters):
        return ["".join(each) for size in range(6) for each in product(letters, repeat=size)]

    for glob in texts("ab*"):
        for text in texts("ab"):
            assert matches_command(glob, text) == fnmatchcase(text, glob), (glob, text)
