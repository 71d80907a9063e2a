"""What `init` writes for the agents."""

import json
import subprocess
import tomllib

import pytest

from jarvis_core.errors import JarvisError
from jarvis_core.project import Checkout
from jarvis_hooks.dialects.agents import DIALECTS
from jarvis_hooks.installing import choosing, install
from tests.support.world import BIN, write_files

OLD_EVENTS = {
    "SessionStart": "session-start",
    "SubagentStart": "session-start",
    "UserPromptSubmit": "user-prompt-submit",
    "PreToolUse": "pre-tool-use",
    "SessionEnd": "session-end",
}


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(BIN))
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    return Checkout.around(write_files(tmp_path / "repo", {".git/HEAD": ""}))


def files(checkout):
    found = (path for path in checkout.root.rglob("*") if ".git" not in path.parts)
    return {path: path.is_file() and path.read_bytes() for path in found}


def as_0_1_0_wrote_it():
    def group(event, hook):
        limit = {"matcher": "Bash|Monitor|Edit|MultiEdit|Write|NotebookEdit"}
        handler = {"type": "command", "command": f"jarvis hook {hook}", "timeout": 10}
        return (limit if event == "PreToolUse" else {}) | {"hooks": [handler]}

    return {"hooks": {event: [group(event, hook)] for event, hook in OLD_EVENTS.items()}}


@pytest.mark.parametrize("agent", DIALECTS)
def test_every_hook_exits_0_and_blocks_nothing_without_jarvis(checkout, agent):
    for event, [group] in install.prepare(checkout, agent).content["hooks"].items():
        [handler] = group.get("hooks", [group])
        command = ["/bin/sh", "-c", handler.get("command") or handler["bash"]]
        done = subprocess.run(command, env={"PATH": "/nowhere"}, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
        expected = DIALECTS[agent].silence(DIALECTS[agent].hooks.events[event])
        assert json.loads(done.stdout or "null") == expected


def test_doctor_sees_the_hooks_of_0_1_0_and_init_upgrades_them(machine):
    clone = machine.repository()
    clone.jarvis("init", "--agent", "claude")
    path = clone.root / ".claude/settings.json"
    wanted = json.loads(path.read_text())["hooks"]
    path.write_text(json.dumps(as_0_1_0_wrote_it()))
    [found] = [each for each in clone.jarvis("doctor") if each["check"] == "agents"]
    assert (found["severity"], found["remedy"]) == ("warning", "Run `jarvis init`.")
    assert "lacks PostToolUse and PostToolUseFailure, for recall" in found["detail"]
    clone.jarvis("init")
    upgraded = json.loads(path.read_text())["hooks"]
    tools = [set(hooks["PreToolUse"][0].pop("matcher").split("|")) for hooks in (wanted, upgraded)]
    assert (upgraded, tools[0]) == (wanted, tools[1])
    assert {each["severity"] for each in clone.jarvis("doctor")} <= {"ok", "note"}
    clone.jarvis("uninstall")
    assert not (clone.root / ".claude").exists()


@pytest.mark.parametrize(
    "before",
    ["./setup.sh && /opt/", "JARVIS_HOME=/x /opt/", '"$CLAUDE_PROJECT_DIR"/.venv/bin/', "uv run "],
)
def test_a_users_own_way_to_run_a_hook_stays_and_gets_no_second(checkout, before):
    own = [{"hooks": [{"type": "command", "command": f"{before}jarvis hook session-start"}]}]
    write_files(
        checkout.root, {".claude/settings.json": json.dumps({"hooks": {"SessionStart": own}})}
    )
    install.prepare(checkout, "claude").save()
    assert install.is_working(checkout, "claude")
    assert install.prepare(checkout, "claude").content["hooks"]["SessionStart"] == own


def test_an_agent_whose_hook_has_its_program_in_double_quotes_counts_as_set_up(checkout):
    own = [{"hooks": [{"command": '"$CLAUDE_PROJECT_DIR/.venv/bin/jarvis" hook session-start'}]}]
    settings = json.dumps({"hooks": {"SessionStart": own}})
    write_files(checkout.root, {".claude/settings.json": settings})
    assert install.installed_agents(checkout) == ["claude"]


def test_an_older_jarvis_second_entry_goes_and_the_users_longer_limit_stays(checkout):
    content = install.prepare(checkout, "claude").content
    content["hooks"]["SessionStart"][0]["hooks"][0]["timeout"] = 60
    expected = json.dumps(content)
    for event, groups in as_0_1_0_wrote_it()["hooks"].items():
        content["hooks"][event] += groups
    write_files(checkout.root, {".claude/settings.json": json.dumps(content)})
    assert install.prepare(checkout, "claude").content == json.loads(expected)


@pytest.mark.parametrize(
    "config",
    [
        "",
        "# Ours\nmodel = 'large'",
        '\ufeff[mcp_servers.db]\r\ncommand = "db" # local\r\n\r\n[features]\r\nx = true\r\n',
        'mcp_servers.db.command = "db"\nmodel = "large"\n',
        '[mcp_servers.a]\ncommand = "a"\n[features]\nx = true\n[mcp_servers.b]\ncommand = "b"\n',
    ],
)
def test_every_agents_files_keep_what_they_had_and_come_back_byte_for_byte(checkout, config):
    own = {".claude/settings.local.json": '{"permissions": {"allow": ["Bash(jarvis search:*)"]}}'}
    write_files(checkout.root, own | {".codex/config.toml": config})
    before = files(checkout)
    assert install.Plan(checkout, list(DIALECTS)).save()
    assert install.Plan(checkout, list(DIALECTS)).changes() == []
    written = tomllib.loads((checkout.root / ".codex/config.toml").read_text("utf-8-sig"))
    assert written["mcp_servers"].pop("jarvis")["args"] == ["mcp"]
    assert written == {"mcp_servers": {}} | tomllib.loads(config.removeprefix("\ufeff"))
    install.uninstall(checkout)
    assert files(checkout) == before


@pytest.mark.parametrize(
    ("config", "cause"),
    [("a = 1\nb = \n", "not valid TOML.*line 2"), ("mcp_servers = {}\n", "cannot edit safely")],
)
def test_a_toml_file_that_cannot_be_edited_is_refused_with_the_cause(checkout, config, cause):
    write_files(checkout.root, {".codex/config.toml": config})
    with pytest.raises(JarvisError, match=rf"config\.toml: .*{cause}.*not changed"):
        install.Plan(checkout, ["codex"])


def test_in_another_clone_uninstall_takes_only_our_table_out(checkout):
    install.Plan(checkout, ["codex"]).save()
    path, theirs = checkout.root / ".codex/config.toml", "# Ours\n[features]\nx = true\n"
    path.write_text(path.read_text() + theirs)
    install.uninstall(checkout)
    assert path.read_text() == theirs


def test_agents_are_chosen_by_the_signs_of_the_repository_and_the_machine(checkout):
    assert list(choosing.by_signs(checkout)) == ["claude"]
    write_files(checkout.root, {"GEMINI.md": "", ".github/copilot-instructions.md": ""})
    write_files(checkout.root.parent, {"home/.codex/config.toml": ""})
    assert choosing.by_signs(checkout) == {
        "codex": "~/.codex",
        "gemini": "GEMINI.md",
        "copilot": ".github/copilot-instructions.md",
    }
    install.Plan(checkout, ["cursor"]).save()
    choosing.remember(checkout, ["cursor"])
    assert list(choosing.by_signs(checkout)) == ["cursor"]


def test_init_says_which_agents_it_set_up_and_which_it_could_not(machine):
    clone = machine.repository()
    clone.commit({"AGENTS.md": "", "CLAUDE.md": "", ".gemini/settings.json": "{ // ours\n}"})
    done = clone.run("jarvis", "init")
    assert "agents   claude (CLAUDE.md), codex (AGENTS.md)" in done.stdout
    assert "trust Jarvis's hooks in /hooks" in done.stdout
    assert "gemini was not set up" in done.stderr
    assert "settings.local.json" not in clone.git("status", "--short", "-uall")
