"""A teammate who has not upgraded works on against the migrated spine."""

import json
import re

from jarvis_core.local_state import LocalState
from tests.support import surface
from tests.support.local import state
from tests.support.release import RELEASES
from tests.support.world import Machine
from tests.upgrade import reads, work
from tests.upgrade.installation import ROOT


def test_its_commands_hooks_and_tools_read_what_they_read(upgrade):
    assert reads.differences(upgrade.reads["before"], upgrade.reads["by the released client"]) == []


def test_it_publishes_a_project_and_works_in_it(upgrade, release, tmp_path):
    spine = LocalState(**state(upgrade.machine))
    machine = Machine(tmp_path / "teammate")
    machine.env |= release.installation.env
    if spine.url:
        machine.jarvis("connect", spine.url, "--token", upgrade.tokens["bo"])
    else:
        machine.jarvis("connect", spine.database_url("writer"))
    repo = work.start_project(machine, "blog")
    work.work_in(repo)
    answer = work.hook(repo, "claude", "UserPromptSubmit", session_id="first")
    assert "Leave the cart alone" in work.context(answer)

    def read(*command):
        return upgrade.machine.jarvis(*command, "--project", "blog")

    assert [line["author"] for line in read("blame", "cache")] == ["Ada", "Ada", "Ada", "Cy"]
    assert read("handoff", "show")["now"] == work.HANDOFF
    assert len(read("note", "show", "login")["history"]) == 2


def test_every_api_function_takes_its_arguments_from_the_same_roles(upgrade, release):
    released = json.loads((release.source / "contract/schema.json").read_text())["objects"]
    live = upgrade.repo.jarvis("db", "contract")["objects"]
    was, now = _api_functions(released), _api_functions(live)
    assert "publish" in was
    assert was.keys() - now.keys() == set()
    for name, parameters in was.items():
        kept, added = now[name][: len(parameters)], now[name][len(parameters) :]
        for old, new in zip(parameters, kept, strict=True):
            assert old in (new, new.partition(" DEFAULT ")[0]), f"api.{name}"
        assert all(" DEFAULT " in each for each in added), f"api.{name}"
    assert _api_grants(released) - _api_grants(live) == set()


def test_every_mcp_tool_takes_its_arguments(release):
    was, now = (_tool_inputs(source) for source in (release.source, ROOT))
    assert was.keys() - now.keys() == set()
    for name, schema in was.items():
        assert schema["properties"].keys() <= now[name]["properties"].keys(), name
        assert set(now[name].get("required", [])) <= set(schema.get("required", [])), name


def test_the_list_of_its_names_and_flags_is_true(release):
    """tests/core/test_former_names.py holds today's code to that list."""
    listed = (RELEASES / f"{release.version}.names").read_text()
    assert listed == release.installation.run(surface.__file__)


def _api_functions(objects):
    """For each name, its parameters, such as `module text DEFAULT NULL::text`."""
    return {
        found[1]: re.findall(
            r"(?:'[^']*'|[^,\s])(?:'[^']*'|[^,])*", text[1 : text.index(") returns")]
        )
        for key, text in objects.items()
        if (found := re.match(r"function api\.(.+?)\(", key))
    }


def _api_grants(objects):
    return {re.sub(r"\(.*\)", "", key) for key in objects if key.startswith("grant on api.")}


def _tool_inputs(source):
    tools = json.loads((source / "contract/mcp_tools.json").read_text())["tools"]
    return {tool["name"]: tool["inputSchema"] for tool in tools}
