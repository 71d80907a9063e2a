"""Triggers tie lines to their memory, and must hold what a foreign key would."""

import psycopg
import pytest

from tests.support.world import Team

COPY = """insert into jarvis.lines (workspace_id, memory_id, source_id, born_in, written_in, born_on_line, nth, text)
          select %s, memory_id * %s, source_id, 0, 0, 1, 1, '' from jarvis.lines where workspace_id = %s"""
COUNT = "select count(*) from jarvis.lines where workspace_id = %s"


def test_a_line_needs_a_memory_of_its_own_workspace(team, spine, tmp_path):
    team.publish({"a.md": "One line."})
    for workspace, sign in ((team.id, -1), (Team(spine, tmp_path).id, 1)):
        with pytest.raises(psycopg.errors.ForeignKeyViolation):
            team.sql(COPY, workspace, sign, team.id)


def test_a_line_cannot_move_to_another_memory(team):
    team.publish({"a.md": "One line."})
    with pytest.raises(psycopg.Error, match="part of the history"):
        team.sql("update jarvis.lines set memory_id = -1 where workspace_id = %s", team.id)


def test_lines_go_with_their_project(team):
    team.publish({"a.md": "One.\nTwo."})
    team.publish({"b.md": "Three."}, project="other")
    team.owner.call("remove_project", project="shop", workspace=team.name)
    assert team.sql(COUNT, team.id) == [(1,)]
