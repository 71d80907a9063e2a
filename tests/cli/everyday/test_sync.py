import pytest
import typer

from jarvis_cli.app import app
from jarvis_cli.everyday.sync import everyday_options
from tests.support.world import write_files


@pytest.mark.parametrize(
    "line", ["", "--json --dry-run", "--project p --dir a --dir b --source --json --shared"]
)
def test_everyday_options_mean_what_they_mean_to_typer(line):
    command = typer.main.get_command(app).commands["sync"]
    parsed = command.make_context("sync", line.split()).params
    given = {name: str(value) for name, value in parsed.items() if value}
    assert {name: str(value) for name, value in everyday_options(line.split()).items()} == given


@pytest.mark.parametrize("line", ["--help", "--dir", "--dir a", "--shared", "--project p", "extra"])
def test_any_other_command_line_is_left_to_typer(line):
    assert everyday_options(line.split()) is None


def test_a_sync_with_nothing_to_read_loads_neither_typer_nor_yaml(machine):
    folder = write_files(machine.home / "notes", {"a.md": "---\ntier: hard\n---\nA."})
    command = ("jarvis", "sync", "--dir", folder, "--project", "shop")
    machine.run(*command)
    again = machine.run(*command, env={"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.rpartition("|")[2].strip() for line in again.stderr.splitlines()}
    assert "1 unchanged" in again.stdout
    assert loaded & {"jarvis_sync", "typer", "yaml", "psycopg"} == {"jarvis_sync"}
