"""Jarvis's entries under `hooks` in an agent's settings: adds, upgrades and removes them."""

import json
import re
import shlex
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jarvis_hooks.dialects.agents import DEFAULT_AGENT
from jarvis_hooks.dialects.dialect import Dialect
from jarvis_hooks.installing.settings_file import SettingsFile

# Version 0.1.0 wrote the call alone, without the part before `exec`.
_OURS = re.compile(
    r"(?:command -v \S.*? >/dev/null \|\| [^&]*; exec )?"
    r"(?P<program>(?:[\w@%+:,./-]*/)?jarvis|'[^']*/jarvis') hook [a-z-]+(?: --agent \w+)?"
)


def program() -> str:
    """Plain `jarvis` if it is on PATH, so that the settings can be committed for the team."""
    return "jarvis" if shutil.which("jarvis") else str(Path(sys.executable).with_name("jarvis"))


def add(file: SettingsFile, dialect: Dialect) -> None:
    if dialect.hooks_version:
        file.content.setdefault("version", dialect.hooks_version)
    for event, hook in dialect.hooks.events.items():
        groups, matcher = file.list_at("hooks", event), dict(dialect.hooks.matchers).get(event)
        present = list(ours(groups))
        if not present and is_run_by_user(groups, hook):
            continue
        if not present:
            entry = dialect.registration(event, _command(dialect, hook, shlex.quote(program())))
            groups.append(({"matcher": matcher} if matcher else {}) | entry)
            continue
        group, handler = present[0]
        # A program of the user's choosing stays, as long as it is there to run.
        chosen = _program_in(handler) if can_run(handler) else shlex.quote(program())
        [wanted] = _handlers(dialect.registration(event, _command(dialect, hook, chosen)))
        _upgrade(handler, wanted)
        if matcher and group.get("matcher") and len(_handlers(group)) == 1:
            _widen(group, matcher)
        if present[1:]:  # an older Jarvis does not know the entry, and adds its own beside it
            groups[:] = filter(None, (_without_ours(each, but=handler) for each in groups))


def remove(file: SettingsFile) -> None:
    hooks = file.content.get("hooks")
    if not isinstance(hooks, dict):
        return
    had_ours = False
    for event, groups in list(hooks.items()):
        if isinstance(groups, list) and any(ours(groups)):
            had_ours, hooks[event] = True, list(filter(None, map(_without_ours, groups)))
            if not hooks[event]:
                del hooks[event]
    if had_ours and not hooks:
        del file.content["hooks"]


def ours(groups: list[Any]) -> Iterator[tuple[Any, dict[str, Any]]]:
    """Each of our handlers, with its group. Some agents have no groups, and list handlers."""
    return ((group, each) for group in groups for each in _handlers(group) if _program_in(each))


def is_run_by_user(groups: list[Any], hook: str) -> bool:
    """Whether a command of the user's own runs this hook, as `uv run jarvis hook …` does."""
    others = (each for group in groups for each in _handlers(group) if not _program_in(each))
    return any(re.search(rf"""jarvis['"]? hook {hook}\b""", _command_of(each)) for each in others)


def can_run(handler: dict[str, Any]) -> bool:
    return shutil.which(shlex.split(_program_in(handler))[0]) is not None


def _command(dialect: Dialect, hook: str, quoted_program: str) -> str:
    """The hook's command line, which does nothing for a teammate who has no Jarvis.

    It uses `exec` so that the agent is the hook's parent. Where there is no /proc, the hook finds
    the agent only that way.
    """
    flag = "" if dialect.name == DEFAULT_AGENT else f" --agent {dialect.name}"
    silence = dialect.silence(hook)
    leave = f"{{ echo {shlex.quote(json.dumps(silence))}; exit 0; }}" if silence else "exit 0"
    call = f"{quoted_program} hook {hook}{flag}"
    return f"command -v {quoted_program} >/dev/null || {leave}; exec {call}"


def _upgrade(handler: dict[str, Any], wanted: dict[str, Any]) -> None:
    """Updates one of our handlers. A longer time limit than ours, or none, is kept."""
    for key, value in wanted.items():
        if not isinstance(value, int):
            handler[key] = value
        elif isinstance(limit := handler.get(key), int | float):
            handler[key] = max(limit, value)


def _widen(group: dict[str, Any], matcher: str) -> None:
    tools = str(group["matcher"]).split("|")
    if all(tool.isidentifier() for tool in tools):  # else it is a pattern of the user's own
        group["matcher"] = "|".join(dict.fromkeys([*tools, *matcher.split("|")]))


def _handlers(group: Any) -> list[Any]:
    nested = group.get("hooks") if isinstance(group, dict) else None
    return nested if isinstance(nested, list) else [group]


def _program_in(handler: Any) -> str:
    """The quoted program of one of our handlers, and nothing for any other."""
    found = _OURS.fullmatch(_command_of(handler))
    return found["program"] if found else ""


def _command_of(handler: Any) -> str:
    return str(isinstance(handler, dict) and (handler.get("command") or handler.get("bash")))


def _without_ours(group: Any, but: Any = None) -> Any:
    handlers = _handlers(group)
    others = [each for each in handlers if each is but or not _program_in(each)]
    if len(others) == len(handlers):
        return group
    return {**group, "hooks": others} if others else None
