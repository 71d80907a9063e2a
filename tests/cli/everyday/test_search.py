import inspect

import pytest
import typer

from jarvis_cli import command_line, searching
from jarvis_cli.everyday.search import everyday_options


@pytest.mark.parametrize(
    "line",
    [
        "redis",
        "why --json redis --limit 3 --all-projects --limit 1000",
        "a --project --json --tier hard --type rule --topic t --module m --ref r --branch b",
    ],
)
def test_everyday_options_mean_what_they_mean_to_typer(line):
    command = typer.main.get_command(command_line.build("search")).commands["search"]
    parsed = command.make_context("search", line.split()).params
    call = inspect.signature(searching.find).bind(**everyday_options(line.split()))
    call.apply_defaults()
    ours = call.arguments.pop("filters") | call.arguments
    parsed["query"] = list(parsed["query"])
    assert {k: v for k, v in ours.items() if v} == {k: v for k, v in parsed.items() if v}


@pytest.mark.parametrize(
    "line",
    ["", "--json", "--help", "df -h", "a --jsno", "a --tier", "a --limit 0", "a --limit x", "-- a"],
)
def test_any_other_command_line_is_left_to_typer(line):
    assert everyday_options(line.split()) is None
