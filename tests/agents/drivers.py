"""How to run each real agent against the scripted model, and how that model calls its tools."""

import json
import os
import signal
import subprocess
import time
from dataclasses import replace
from pathlib import Path

from tests.agents.model import SUBTASK, Call, Model
from tests.support.world import write_files

KEY = "made-up-key-for-the-mock"


class Agent:
    name: str
    program: str  # a glob under node_modules
    settings: str  # where the repository's hooks are
    plain: tuple[str, ...]  # one turn, with hooks trusted and the default permissions and sandbox
    prompt: tuple[str, ...]  # the same, with every tool allowed
    resume: tuple[str, ...]

    def __init__(self, world):
        self.world, self.model = world, Model()
        self.env = world.env | self.configure()
        [self.path] = Path(os.environ["AGENT_MODULES"]).glob(self.program)
        self.output = ""

    def run(self, arguments, main=(), sub=(), folder=".", timeout=240):
        """Returns the main agent's requests. All of them are kept in the world's folder."""
        self.model.play(main, sub)
        with subprocess.Popen(
            [self.path, *arguments],
            cwd=self.world.repo / folder,
            env=self.env,
            text=True,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        ) as process:
            try:
                self.output = process.communicate(timeout=timeout)[0]
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                raise
            finally:
                requests = [[each.lane, each.path, each.body] for each in self.model.requests]
                log = self.world.folder / f"requests-{time.time_ns()}.json"
                log.write_text(json.dumps(requests, indent=1))
        print(self.output)  # pytest shows it if the test fails
        return self.requests("main")

    def requests(self, lane):
        return [request for request in self.model.requests if request.lane == lane]


class Claude(Agent):
    name, settings = "claude", ".claude/settings.json"
    program = "@anthropic-ai/claude-code-linux-*/claude"
    plain = ("-p", "hi")
    prompt = (*plain, "--allowedTools", "Bash,Edit,Write,NotebookEdit,mcp__jarvis")
    resume = ("--continue", *prompt)

    def shell(self, command):
        return Call("Bash", {"command": command})

    def read(self, path):
        return Call("Read", {"file_path": str(self.world.repo / path)})

    def edits(self, folder):
        here = self.world.repo / folder
        cell = {"new_source": "new", "edit_mode": "insert", "cell_type": "code"}
        return [
            self.read(f"{folder}/a.txt"),
            Call("Edit", {"file_path": f"{here}/a.txt", "old_string": "old", "new_string": "new"}),
            Call("Write", {"file_path": f"{here}/b.txt", "content": "new"}),
            self.read(f"{folder}/n.ipynb"),
            Call("ToolSearch", {"query": "select:NotebookEdit"}),
            Call("NotebookEdit", {"notebook_path": f"{here}/n.ipynb"} | cell),
        ]

    def skill(self, name):
        return Call("Skill", {"skill": name})

    def mcp_search(self, query):
        return Call("mcp__jarvis__search", {"query": query})

    def subagent(self):
        task = {"description": "x", "prompt": SUBTASK, "subagent_type": "general-purpose"}
        return [Call("Agent", task | {"run_in_background": False})]

    def compact(self):
        self.run(["--continue", "-p", "/compact"])
        return self.run(self.resume)[-1]

    def configure(self):
        return {
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_TELEMETRY": "1",
            "DISABLE_ERROR_REPORTING": "1",
            "DISABLE_AUTOUPDATER": "1",
        }


class Codex(Agent):
    """Its default model has one tool, `exec`, whose JavaScript calls the others."""

    name, settings, program = "codex", ".codex/hooks.json", ".bin/codex"
    _exec = ("exec", "--trust", "--dangerously-bypass-hook-trust")  # the hooks are our own
    plain = prompt = (*_exec, "hi")
    resume = (*_exec, "resume", "--last", "hi")

    def _tool(self, name, argument):
        return Call("exec", f"text(await tools.{name}({json.dumps(argument)}))", "functions")

    def shell(self, command):
        # Debian's /etc/profile would take Jarvis off the PATH of a login shell.
        return self._tool("exec_command", {"cmd": command, "login": False, "yield_time_ms": 25000})

    def read(self, path):
        return self.shell(f"cat {path}")

    def edits(self, folder):
        patches = [
            f"Update File: {folder}/a.txt\n@@\n-old\n+new",
            f"Add File: {folder}/b.txt\n+new",
        ]
        return [
            self._tool("apply_patch", f"*** Begin Patch\n*** {patch}\n*** End Patch")
            for patch in patches
        ]

    def skill(self, name):
        return self.read(f".agents/skills/{name}/SKILL.md")

    def mcp_search(self, query):
        return self._tool("mcp__jarvis__search", {"query": query})

    def subagent(self, fork_turns="none"):
        task = {"task_name": "t", "message": SUBTASK, "fork_turns": fork_turns}
        return [Call("spawn_agent", task, "collaboration"), Call("wait_agent", {}, "collaboration")]

    def compact(self):
        return self.run(self.prompt, [replace(self.shell("true"), tokens=900_000)])[-1]

    def configure(self):
        config = f"""model_provider = "mock"
check_for_update_on_startup = false

[model_providers.mock]
name = "mock"
base_url = "{self.model.url}/v1"
env_key = "MOCK_API_KEY"
wire_api = "responses"

[analytics]
enabled = false

[feedback]
enabled = false

[features]
daemon_auto_start = false
daemon_updates = false

[sandbox_workspace_write]
exclude_slash_tmp = true  # or a JARVIS_HOME under /tmp would be writable, unlike a real one
"""
        write_files(self.world.home, {".codex/config.toml": config})
        return {"MOCK_API_KEY": KEY}


class Gemini(Agent):
    name, settings, program = "gemini", ".gemini/settings.json", ".bin/gemini"
    plain = ("-m", "gemini-3.1-pro-preview", "-p", "hi")  # without -m it asks a routing model first
    prompt = ("--yolo", *plain)
    resume = ("--resume", "latest", *prompt)

    def shell(self, command):
        return Call("run_shell_command", {"command": command})

    def read(self, path):
        return Call("read_file", {"file_path": path})

    def edits(self, folder):
        change = {"instruction": "x", "old_string": "old", "new_string": "new"}
        return [
            Call("replace", {"file_path": f"{folder}/a.txt"} | change),
            Call("write_file", {"file_path": f"{folder}/b.txt", "content": "new"}),
        ]

    def skill(self, name):
        return Call("activate_skill", {"name": name})

    def mcp_search(self, query):
        return Call("mcp_jarvis_search", {"query": query})

    def subagent(self):
        return [Call("invoke_agent", {"agent_name": "generalist", "prompt": SUBTASK})]

    def configure(self):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
        }
        write_files(self.world.home, {".gemini/settings.json": json.dumps(settings)})
        return {
            "GOOGLE_GEMINI_BASE_URL": self.model.url,
            "GEMINI_API_KEY": KEY,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",  # --skip-trust would leave the hooks off
            "GEMINI_CLI_NO_RELAUNCH": "true",  # one start of Node instead of two
        }


class Copilot(Agent):
    name, settings, program = "copilot", ".github/hooks/jarvis.json", ".bin/copilot"
    plain = ("-p", "hi")
    prompt = ("--allow-all-tools", *plain)
    resume = ("--continue", *prompt)

    def shell(self, command):
        return Call("bash", {"command": command, "description": "x", "initial_wait": 60})

    def read(self, path):
        return Call("view", {"path": str(self.world.repo / path)})

    def edits(self, folder):
        here = self.world.repo / folder
        return [
            Call("edit", {"path": f"{here}/a.txt", "old_str": "old", "new_str": "new"}),
            Call("create", {"path": f"{here}/b.txt", "file_text": "new"}),
        ]

    def skill(self, name):
        return Call("skill", {"skill": name})

    def mcp_search(self, query):
        return Call("jarvis-search", {"query": query})

    def subagent(self):
        task = {"name": "t", "description": "x", "agent_type": "general-purpose", "mode": "sync"}
        return [Call("task", task | {"prompt": SUBTASK})]

    def compact(self):
        """It compacts in the background, with a request that takes one of these steps."""

        def until_summarised(request):
            if "history is being compacted" in request.text:
                return "A summary."
            if "has been summarized" not in request.text:
                return self.shell("sleep 0.5")
            return "Done." if "SUMMARISED" in request.text else self.shell("echo SUMMARISED")

        fill = replace(self.shell("true"), tokens=900_000)
        last = self.run(self.prompt, [fill, *[until_summarised] * 30])[-1]
        assert "SUMMARISED" in last.text
        events = self.world.home.glob(".copilot/session-state/*/events.jsonl")
        assert any("session.compaction_complete" in path.read_text() for path in events)
        return last

    def configure(self):
        trusted = {"trustedFolders": [str(self.world.folder)]}
        write_files(self.world.home, {".copilot/config.json": json.dumps(trusted)})
        return {
            "COPILOT_PROVIDER_TYPE": "anthropic",
            "COPILOT_PROVIDER_BASE_URL": self.model.url,
            "COPILOT_PROVIDER_API_KEY": KEY,
            "COPILOT_MODEL": "claude-sonnet-4.6",
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            # It unpacks itself here, which would take seconds in every new home.
            "XDG_CACHE_HOME": str(self.world.folder.parent / "cache"),
        }


DRIVERS = {driver.name: driver for driver in (Claude, Codex, Gemini, Copilot)}
