"""`[accept]` in .jarvis.toml."""

import pytest

COVERED = {
    "docs/adr/0002-*": ["docs/adr/0002-a.md", "-docs/adr/0003-a.md", "-x/docs/adr/0002-a.md"],
    "docs/adr/": ["docs/adr/a/b.md", "-docs/adrs/a.md"],
    "./docs/**/a?.md": ["docs/a1.md", "docs/x/y/a1.md", "-docs/a.md"],
    "a.md": ["a.md", "memory/a.md", "-memory/data.md", "-axmd"],
    "/a.md": ["a.md", "-memory/a.md"],
    "{a,b}[0-9][!x].md": ["b1y.md", "-b1x.md", "-c1y.md"],
    "C++ (old), žluť\\": ["C++ (old), žluť\\", "-C (old), žluť\\"],
    "app/[id].md": ["app/[id].md", "app/i.md"],
    "[z-a]{": ["-z"],
    "*": ["anything/at all"],
}


@pytest.mark.parametrize("glob", COVERED)
def test_a_glob_covers_these_subjects_and_not_those_after_a_dash(team, glob):
    for subject in COVERED[glob]:
        asked = "select jarvis.covers_subject(%s, %s)"
        assert team.sql(asked, glob, subject.removeprefix("-")) == [(subject[0] != "-",)], subject
