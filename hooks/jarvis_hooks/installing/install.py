"""Registers the hooks with a coding agent, in the repository's own settings."""

import re
import shlex
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jarvis_core.project import Checkout
from jarvis_hooks.dialects.agents import AGENTS, DEFAULT_AGENT
from jarvis_hooks.installing.settings_file import SettingsFile

_OURS = re.compile(r"(?:^|/)jarvis'? hook [a-z-]+( --agent \w+)?$")


def program() -> str:
    """Plain `jarvis` if it is on PATH, so that the settings can be committed for the team."""
    return "jarvis" if shutil.which("jarvis") else str(Path(sys.executable).with_name("jarvis"))


def prepare(checkout: Checkout, agent: str) -> SettingsFile:
    """The agent's settings with our hooks in, not yet saved."""
    file_name, events, timeout, matchers = AGENTS[agent]
    file = SettingsFile(checkout, file_name)
    if agent == "cursor":
        file.content.setdefault("version", 1)
    for event, hook in events.items():
        flag = "" if agent == DEFAULT_AGENT else f" --agent {agent}"
        command = f"{shlex.quote(program())} hook {hook}{flag}"
        groups = _groups(file, event)
        present = [handler for handler in _handlers(groups) if _is_ours(handler)]
        for handler in present:
            if not _can_run(handler):
                handler["command"] = command
        if present:
            continue
        limit = {"matcher": dict(matchers)[event]} if event in dict(matchers) else {}
        if agent == "cursor":
            groups.append({"command": command} | limit)
        else:
            handler = {"type": "command", "command": command, "timeout": timeout}
            groups.append(limit | {"hooks": [handler]})
    return file


def uninstall(checkout: Checkout) -> list[Path]:
    changed = []
    for agent in installed_agents(checkout):
        file = SettingsFile(checkout, AGENTS[agent].settings_file)
        hooks = file.content.get("hooks")
        if not isinstance(hooks, dict):  # the command is only mentioned, as in a permission
            continue
        for event in list(hooks):
            groups = _groups(file, event)
            if any(map(_is_ours, _handlers(groups))):
                hooks[event] = [group for group in map(_without_ours, groups) if group]
                if not hooks[event]:
                    del hooks[event]
        if not hooks:
            del file.content["hooks"]
        if file.restore():
            changed.append(file.path)
    return changed


def installed_agents(checkout: Checkout) -> list[str]:
    paths = {agent: checkout.root / about.settings_file for agent, about in AGENTS.items()}
    return [
        agent
        for agent, path in paths.items()
        if path.is_file() and re.search(rb"jarvis'? hook session-start", path.read_bytes())
    ]


def is_working(checkout: Checkout, agent: str) -> bool:
    """Whether every event has our hook, and its program is there to run."""
    file = SettingsFile(checkout, AGENTS[agent].settings_file)
    return all(
        any(_is_ours(handler) and _can_run(handler) for handler in _handlers(_groups(file, event)))
        for event in AGENTS[agent].events
    )


def _groups(file: SettingsFile, event: str) -> list[Any]:
    hooks = file.content.setdefault("hooks", {})
    groups = hooks.setdefault(event, []) if isinstance(hooks, dict) else None
    if not isinstance(groups, list):
        raise file.unexpected(f"hooks.{event}")
    return groups


def _handlers(groups: list[Any]) -> Iterator[Any]:
    for group in groups:
        nested = group.get("hooks") if isinstance(group, dict) else None
        yield from nested if isinstance(nested, list) else [group]


def _is_ours(handler: Any) -> bool:
    return isinstance(handler, dict) and bool(_OURS.search(str(handler.get("command"))))


def _can_run(handler: dict[str, Any]) -> bool:
    return shutil.which(shlex.split(handler["command"])[0]) is not None


def _without_ours(group: Any) -> Any:
    handlers = list(_handlers([group]))
    others = [handler for handler in handlers if not _is_ours(handler)]
    if len(others) == len(handlers):
        return group
    return {**group, "hooks": others} if others else None
