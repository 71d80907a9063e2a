"""The commands that messages tell people to run."""

import ast
import re
from pathlib import Path

from typer.main import get_command

from jarvis_cli.app import app

ROOT = Path(__file__).parents[2]


def messages():
    for path in ROOT.glob("*/jarvis_*/**/*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                yield node.value
            elif isinstance(node, ast.JoinedStr):
                yield "".join(p.value if isinstance(p, ast.Constant) else "X" for p in node.values)
    for path in ROOT.glob("migrations/current/*/*.sql"):
        yield re.sub(r"'\s*\n\s*'", "", path.read_text())


def test_each_exists_and_has_the_options_that_it_needs():
    quoted = {each for text in messages() for each in re.findall(r"`(jarvis [^`\n]+)`", text)}
    lines = {line for each in quoted for line in each.split(" && ")}
    assert len(lines) > 40
    root = get_command(app)
    for line in lines:
        command, words = root, line.split()[1:]
        while words and words[0] in getattr(command, "commands", {}):
            command = command.commands[words.pop(0)]
        assert not (hasattr(command, "commands") and words and words[0].isalpha()), line
        options = [p for p in command.params if p.param_type_name == "option"]
        given = {word for word in words if word.startswith("--")}
        assert given <= {
            "--help",
            *(name for p in options for name in p.opts + p.secondary_opts),
        }, line
        # With no option at all it is the command's name, and not a line to copy.
        assert not given or {p.opts[0] for p in options if p.required} <= given, line
