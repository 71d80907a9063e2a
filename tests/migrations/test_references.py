"""Triggers tie some rows to their owners, and must hold what a foreign key would."""

import psycopg
import pytest

from tests.support.world import Team

REFERENCES = [
    ("line_history", "memory_id"),
    ("links", "memory_id"),
    ("names", "node_id"),
    ("edges", "from_id"),
    ("edges", "to_id"),
    ("edges", "relation"),
    ("nodes", "project_id"),
    ("provenance", "project_id"),
]
COLUMNS = """select attname from pg_attribute where attrelid = %s::regclass and attnum > 0
             and not attisdropped and attidentity = '' and attgenerated = ''"""
# Values that keep a copied row from colliding with its original.
APART = {"born_in": "0", "place": "99", "stated_by": "0", "id": "-2"}


def fill(team, project="shop"):
    for text in ("One.", "Two."):
        team.publish({"a.md": "See [[b]].", "b.md": text}, project=project)


@pytest.fixture(scope="module")
def teams(spine, tmp_path_factory):
    ours, theirs = (Team(spine, tmp_path_factory.mktemp("references")) for _ in range(2))
    fill(ours)
    return ours, theirs


def copy_a_row(team, table, **values):
    columns = [name for (name,) in team.sql(COLUMNS, f"jarvis.{table}")]
    copied = ", ".join(str((APART | values).get(name, name)) for name in columns)
    team.sql(
        f"insert into jarvis.{table} ({', '.join(columns)}) "
        f"select {copied} from jarvis.{table} where workspace_id = {team.id} limit 1"
    )


@pytest.mark.parametrize(("table", "column"), REFERENCES)
def test_a_row_needs_an_owner_in_its_own_workspace_and_cannot_move(teams, table, column):
    ours, theirs = teams
    for wrong in ({column: -1}, {"workspace_id": theirs.id}):
        with pytest.raises(psycopg.errors.ForeignKeyViolation, match="must belong"):
            copy_a_row(ours, table, **wrong)
    with pytest.raises(psycopg.Error, match=r"part of the history|belong"):
        ours.sql(f"update jarvis.{table} set {column} = -1 where workspace_id = %s", ours.id)


def test_rows_go_with_their_project(team):
    def counts():
        count = "select count(*) from jarvis.{} where workspace_id = %s"
        return [team.sql(count.format(table), team.id) for table, _ in REFERENCES]

    fill(team, "other")
    alone = counts()
    fill(team)
    assert all(now > then for now, then in zip(counts(), alone, strict=True))
    team.owner.call("remove_project", project="shop", workspace=team.name)
    assert counts() == alone
