"""Codex."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping

from jarvis_core import places
from jarvis_hooks.dialects import claude
from jarvis_hooks.dialects.dialect import (
    FREE_COMMANDS,
    Agent,
    Dialect,
    Run,
    leading_status,
    text_in,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path
    from typing import Any

    from jarvis_hooks.dialects.shapes import Answer, Event, ToolKind

_MOST_BYTES_LOADED = 32 * 1024
_TAIL_BYTES = 256 * 1024


class Codex(Dialect):
    name = program = "codex"
    signs = (".codex", "AGENTS.md")
    skill_folders = (".agents/skills",)
    tools: Mapping[str, ToolKind] = {"Bash": "shell", "apply_patch": "edit"}
    _matchers = (("PreToolUse", "|".join(tools)), ("PostToolUse", "|".join(tools)))
    hooks = Agent(".codex/hooks.json", claude.EVENTS, 10, _matchers)
    mcp_file, mcp_key = ".codex/config.toml", "mcp_servers"
    # A server gets only the variables that are listed. It is not `required`, since Codex would
    # then refuse to start for a teammate who has no Jarvis.
    mcp_options: Mapping[str, object] = {
        "env_vars": [
            *("JARVIS_HOME", "JARVIS_CACHE", "XDG_DATA_HOME", "XDG_CACHE_HOME"),
            *("JARVIS_URL", "JARVIS_TOKEN", "JARVIS_APIKEY", "JARVIS_DATABASE_URL"),
            *("HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy"),
        ]
    }
    next_step = (
        "Codex skips hooks that you have not trusted, and does not say so. Start `codex` here, "
        "trust the folder, then trust Jarvis's hooks in /hooks."
    )

    def registration(self, event: str, command: str) -> dict[str, object]:
        # Codex allows SessionEnd at most 3 s.
        seconds = 3 if event == "SessionEnd" else self.hooks.timeout
        return {"hooks": [{"type": "command", "command": command, "timeout": seconds}]}

    def own_files(self) -> dict[str, str]:
        """Codex's sandbox cannot reach the spine, and only an allowed command runs outside it."""
        patterns = (json.dumps(["jarvis", *command.split()]) for command in FREE_COMMANDS)
        rules = (f'prefix_rule(pattern={pattern}, decision="allow")\n' for pattern in patterns)
        return {".codex/rules/jarvis.rules": "".join(rules)}

    def loads_itself(self, root: Path, event: Event) -> Iterator[Path]:
        from jarvis_hooks.dialects import loading

        room = _MOST_BYTES_LOADED
        for folder in loading.down_to(root, event):
            files = (folder / name for name in ("AGENTS.override.md", "AGENTS.md"))
            if path := next((each for each in files if each.is_file()), None):
                if (room := room - path.stat().st_size) < 0:
                    return
                yield path

    def has_inherited(self, event: Event, text: str) -> bool:
        """The event does not say whether a subagent was forked, but its transcript shows it."""
        transcript = places.read(str(event.get("transcript_path")))
        return json.dumps(text, ensure_ascii=False)[1:-1].encode() in transcript

    def command_run(self, event: Event) -> Run:
        """The event has the output alone. The transcript has the status and the folder."""
        status, output = leading_status(text_in(event.get("tool_response")), "Exit code: ")
        if status is not None:
            return Run(output.partition("Output:\n")[2] or output, status)
        record = _last_record(str(event.get("transcript_path")), str(event.get("tool_use_id")))
        folder = _value(record, b"cwd")
        if isinstance(folder, str) and "%" in (folder := folder.removeprefix("file://")):
            from urllib.parse import unquote

            folder = unquote(folder)
        stated = _value(record, b"exit_code")
        status = stated if isinstance(stated, int) else None
        return Run(output, status, folder if isinstance(folder, str) else None)

    def context(self, event_name: str, text: str, notice: str | None) -> Answer:
        return super().context(event_name, text, None)  # an unknown key makes Codex fail the hook

    def can_ask(self) -> bool:
        return False  # Codex ignores "ask", and runs the command


def _last_record(transcript: str, call: str) -> bytes:
    """The transcript's line about a finished command, from its id on. Empty if there is none."""
    if not os.path.isfile(transcript):
        return b""
    try:
        with open(transcript, "rb") as file:
            file.seek(max(os.path.getsize(transcript) - _TAIL_BYTES, 0))
            tail = file.read(_TAIL_BYTES)
    except OSError:
        return b""
    start = tail.rfind(b'"id":%s' % json.dumps(call).encode())
    return tail[start:].partition(b"\n")[0] if start >= 0 else b""


def _value(record: bytes, key: bytes) -> object:
    """One short value, without parsing all the output that the record holds."""
    start = record.partition(b'"%s":' % key)[2][:5000].decode(errors="replace")
    try:
        return json.JSONDecoder().raw_decode(start)[0]
    except ValueError:
        return None


def user_config() -> str:
    return f"{os.environ.get('CODEX_HOME') or os.path.expanduser('~/.codex')}/config.toml"


def trust_record(file: str, event: str, groups: list[Any], at: tuple[int, int]) -> tuple[str, str]:
    """The key under `hooks.state` in the user's config, and the hash that makes a hook trusted."""
    import hashlib
    import re

    group = groups[at[0]]
    name = re.sub(r"(?<!^)(?=[A-Z])", "_", event).lower()
    hook = {"async": False, "timeout": 600} | group["hooks"][at[1]]
    identity = group | {"event_name": name, "hooks": [hook]}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"{file}:{name}:{at[0]}:{at[1]}", f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"
