"""The names, parameters, commands and flags that a release offered are all still there."""

import inspect
import json
import pkgutil
import subprocess
import sys

import pytest

from jarvis_core import former_names
from tests.support import surface
from tests.support.release import RELEASES

# What a hook has loaded by the time that it exits. `stub` takes the forwarding's place.
_HOOK = """
import os, sys
if sys.argv.pop(1) == "stub":
    sys.modules["jarvis_core.former_names"] = type(sys)("stub")
os._exit = lambda status: print(*sys.modules, file=sys.stderr)
from jarvis_cli.entry import main
main()
"""


@pytest.fixture(params=sorted(RELEASES.glob("*.names")), ids=lambda path: path.stem)
def released(request):
    return request.param.read_text().splitlines()


def test_every_name_is_where_it_was_and_takes_what_it_took(released):
    names = [line for line in released if ":" in line]
    assert any(name.startswith("jarvis_core.client:connect(*, revive=...") for name in names)
    assert [f"{line}: {fault}" for line in names if (fault := _fault(line))] == []


def test_every_command_flag_and_setting_is_there_and_nothing_more_is_required(released):
    was, now = {line for line in released if ":" not in line}, {*surface.command_lines()}
    assert "jarvis search --limit=" in was
    assert {line for line in was if not {line, line.removesuffix("!")} & now} == set()
    newly_required = {line for line in now - was if line.endswith("!")}
    assert {line for line in newly_required if line.rpartition(" ")[0] in was} == set()


def test_a_former_module_can_be_a_programs_first_import():
    for name in {name.partition(".")[0]: name for name in former_names.MODULES}.values():
        subprocess.run([sys.executable, "-P", "-c", f"import {name}"], check=True)


@pytest.mark.parametrize("hook", ["pre-tool-use", "session-start"])
def test_the_forwarding_loads_nothing_in_a_hook(shop, hook):
    event = json.dumps({"tool_name": "Bash", "tool_input": {"command": "git push"}})

    def loaded(forwarding):
        done = shop.run(sys.executable, "-P", "-c", _HOOK, forwarding, "hook", hook, stdin=event)
        assert "the hook failed" not in done.stderr
        return set(done.stderr.split())

    shop.startup()  # so that both runs find a snapshot
    real = loaded("real")
    assert "jarvis_core.former_names" in real
    # importlib.machinery is a few lines that name what every Python has loaded.
    assert real - loaded("stub") <= {"importlib.machinery"}
    assert not real & former_names.MODULES.keys()


def _fault(line):
    name, bracket, parameters = line.partition("(")
    try:
        found = pkgutil.resolve_name(name)
        if bracket:
            _check_calls(inspect.signature(eval(f"lambda {parameters[:-1]}: 0")), found)
    except (ImportError, AttributeError, TypeError) as error:
        return str(error)
    return None


def _check_calls(was, function):
    """Binds each way of calling that `was` allowed. An argument's value is its former name."""
    now = inspect.signature(function)
    every = list(was.parameters.values())
    for each in every:
        is_rest = each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
        if is_rest and each.kind not in [other.kind for other in now.parameters.values()]:
            raise TypeError(f"it no longer takes {each}")
    every = [each for each in every if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    for given in (every, [each for each in every if each.default is each.empty]):
        in_order = [each.name for each in given if each.kind != each.KEYWORD_ONLY]
        unnamed = [each.name for each in given if each.kind == each.POSITIONAL_ONLY]
        bound = [
            now.bind(*first, **{each.name: each.name for each in given if each.name not in first})
            for first in (in_order, unnamed)
        ]
        if bound[0].arguments != bound[1].arguments:
            raise TypeError("its parameters have changed places")
