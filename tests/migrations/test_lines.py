"""A memory's lines are stored from its second revision on, and read the same before that."""

import pytest

from tests.support.world import as_role

LINES = """select text, nth, ended_in is null from jarvis.{} where workspace_id = %s
           order by born_in, born_on_line"""
KEY = ["first-line-of-a-key", "second-line-of-a-key"]


def test_lines_are_read_from_the_first_revision_until_there_is_a_second(team):
    team.publish({"a.md": "One\nTwo\nOne\n"})
    assert team.sql(LINES.format("line_history"), team.id) == []
    with as_role(team.login("reader")) as reader:
        assert reader.execute(LINES.format("lines"), [team.id]).fetchall() == [
            ("One", 1, True),
            ("Two", 1, True),
            ("One", 2, True),
        ]
    team.publish({"a.md": "One\nTwo\nThree\n"})
    expected = [("One", 1, True), ("Two", 1, True), ("One", 2, False), ("Three", 1, True)]
    assert team.sql(LINES.format("line_history"), team.id) == expected
    assert team.sql(LINES.format("lines"), team.id) == expected


@pytest.mark.parametrize("secrets", [KEY, ["\n".join(KEY)]])
def test_blame_has_each_line_once_after_a_key_of_several_lines_is_redacted(team, secrets):
    lines = ["Start", *KEY]
    for line in ("Second", "Third"):
        team.publish({"a.md": "\n".join(lines)})
        lines.append(line)
    team.owner.call("redact", secrets=secrets, reason="A leak", workspace=team.name)
    blamed = team.call("blame", project="shop", target="a")
    expected = ["Start", *["[redacted]"] * len(secrets), "Second"]
    assert [(line["line"], line["text"]) for line in blamed] == list(enumerate(expected, 1))
    assert "of-a-key" not in str(team.sql(LINES.format("lines"), team.id))
