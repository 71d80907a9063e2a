import re

import pytest

from jarvis_cli import layout, output
from tests.cli.test_commands import on_a_terminal
from tests.support.world import memory

ROWS = [
    ["Path", "Tier", "Title"],
    ["memory/never-force-push.md", "hard", "Never force-push to a shared branch"],
    ["a.md", "", "A"],
]


def drawn(width):
    lines = layout.table([[(cell, "") for cell in row] for row in ROWS], width)
    return ["".join(text for text, _ in line) for line in lines]


def screen(machine, *arguments):
    shown = on_a_terminal(machine, *arguments, "--project", "shop")
    return re.sub(r"\x1b\[[\d;]*m", "", shown).splitlines()


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("one two three four", ["one two", "three four"]),
        ("see a/very-long/path.md now", ["see", "a/very-long/path.md", "now"]),
        ("Run `jarvis db migrate`. Then go", ["Run", "`jarvis db migrate`.", "Then go"]),
        ("每天晚上备份数据库", ["每天晚上备", "份数据库"]),
        pytest.param("a" + " " * 500_000, ["a"], id="padding"),
        ("\tif a:\n\nb`", ["    if a:", "", "b`"]),
    ],
)
def test_lines_break_between_words(text, lines):
    assert layout.wrap(text, 10) == lines


def test_prose_gives_way_to_a_path():
    assert drawn(56) == [
        "Path                        Tier  Title",
        "─" * 56,
        "memory/never-force-push.md  hard  Never force-push to a",
        "                                  shared branch",
        "a.md                              A",
    ]


def test_prose_goes_beneath_where_there_is_no_room_beside():
    assert drawn(40)[3:5] == [
        "memory/never-force-push.md  hard",
        "    Never force-push to a shared branch",
    ]
    assert drawn(30)[3:] == [
        *("memory/never-force-push.md", "    hard"),
        *("    Never force-push to a", "    shared branch"),
        *("a.md  -", "    A"),
    ]


def test_a_cell_cannot_add_a_column_or_a_row_in_a_pipe(capsys):
    output.table(["A", "B"], [["one\ttwo\nthree", "four"]])
    assert capsys.readouterr().out == "one two three\tfour\n"


def test_search_and_impact_fit_the_terminal_and_keep_text_as_text(team, machine):
    words = "[red]wrapped[/red] \x1b[2J" + " elephants" * 12
    team.publish(
        {
            "a.md": "# Elephants\nBig.",
            "b.md": memory(words, title="x" + " elephants" * 12, rests_on="a"),
        }
    )
    assert screen(machine, "impact", "a") == [
        "a.md · Elephants",
        "└─ (rests_on) b.md · x" + " elephants" * 7,
        "    " + " elephants" * 5,
    ]
    found = screen(machine, "search", "elephants")
    assert "  [red]wrapped[/red] \\x1b[2J" + " elephants" * 7 in found
    assert max(map(len, found)) <= 100
    assert found[found.index("Elephants") + 2] == "  Big."
