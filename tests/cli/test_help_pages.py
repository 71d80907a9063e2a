import re

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from jarvis_cli.app import app
from jarvis_cli.command_line import build


def pages(command, words=()):
    program = build(only=words[0] if words else None)
    yield CliRunner().invoke(program, [*words, "--help"], prog_name="jarvis").output
    for word, inner in getattr(command, "commands", {}).items():
        yield from pages(inner, (*words, word))


def test_the_few_commands_that_matter_come_first():
    names = re.findall(r"(?m)^  (\S+)  ", next(pages(get_command(app))))
    assert names[:6] == ["init", "adopt", "new", "search", "check", "doctor"]


def test_the_panels_keep_their_order():
    panels = re.findall(r"(?m)^(\w.*):$", next(pages(get_command(app))))
    assert panels[3:] == [
        *("Guards and procedures", "Work in progress", "A team's spine", "This machine"),
        *("What agents run", "Options"),
    ]


def leaves(command):
    inner = getattr(command, "commands", {})
    if not inner or command.invoke_without_command:
        yield command
    for each in inner.values():
        yield from leaves(each)


def test_every_command_ends_with_json_and_explains_each_parameter_in_a_sentence():
    for command in leaves(get_command(app)):
        assert command.params[-1].opts == ["--json"], command.name
        for each in (each for each in command.params if not each.hidden):
            assert re.fullmatch(r"[A-Z].*\.", each.help or ""), (command.name, each.name)


def test_no_page_shows_a_python_type():
    every = list(pages(get_command(app)))
    assert len(every) > 80
    for page in every:
        assert page.startswith("Usage: jarvis"), page
        assert not re.search(r"<(bool|str|int|list|path)|[{}]|\[\[|None", page), page


@pytest.mark.parametrize("asking", ["search --help", "search -h", "help search"])
def test_a_page_says_which_options_take_a_value(laptop, asking):
    page = " ".join(laptop.run("jarvis", *asking.split()).stdout.split())
    assert page.startswith("Usage: jarvis search QUERY... [OPTIONS]")
    assert "--limit N At most N results. Default: 10." in page
    assert "--json Print the result as JSON." in page


def test_choices_and_required_options_are_named(laptop):
    assert "--role owner|reader|writer" in laptop.run("jarvis", "db", "url", "-h").stdout
    assert "shows this. Required." in laptop.run("jarvis", "token", "create", "-h").stdout


def test_a_command_loads_no_other_command_and_no_slow_library(machine):
    listing = "import atexit, sys; atexit.register(lambda: print(*sys.modules))"
    script = f"{listing}; from jarvis_cli.entry import main; main()"
    loaded = set(machine.run("python", "-c", script, "config").stdout.split())
    commands = {name for name in loaded if name.startswith("jarvis_cli.commands.")}
    assert commands == {"jarvis_cli.commands.config"}
    assert not loaded & {"pydantic", "psycopg", "rich", "yaml"}
