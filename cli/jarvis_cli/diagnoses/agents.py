"""Whether the coding agents run Jarvis's hooks, and whether any hook has failed."""

import os
import time
from collections.abc import Iterator
from pathlib import Path

from jarvis_cli.diagnoses import Diagnosis
from jarvis_core import this_clone
from jarvis_core.errors import JarvisError
from jarvis_core.project import Checkout
from jarvis_hooks import failures
from jarvis_hooks.dialects.agents import DIALECTS
from jarvis_hooks.installing import (
    agents_md,
    choosing,
    codex_trust,
    git_exclude,
    install,
    mcp_registration,
)
from jarvis_hooks.installing.settings_file import SettingsFile
from jarvis_sync.git.repository import Repository


def diagnose(checkout: Checkout) -> Iterator[Diagnosis]:
    try:
        agents = install.installed_agents(checkout)
        if agents_md.is_installed(checkout):
            yield _block(checkout)
        elif not agents:
            detail = "No agent has the startup hook."
            yield Diagnosis("agents", "error", detail, "Run `jarvis init`.")
        for agent in agents:
            yield _agent(checkout, agent)
        if (file := mcp_registration.prepare(checkout)).is_changed and _writable(
            checkout, [file.path]
        ):
            detail = f"{file.path.name} has no jarvis server, or names a program that is not there."
            yield Diagnosis("mcp", "warning", detail, "Run `jarvis init`.")
    except JarvisError as error:
        yield Diagnosis("agents", "error", error.message, error.hint)


def failed_hooks() -> Iterator[Diagnosis]:
    for hook, at, cause, path in failures.recent():
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(at))
        remedy = f"{path} has the details. Delete it once the cause is mended."
        yield Diagnosis("hooks", "warning", f"The {hook} hook failed at {when}: {cause}", remedy)


def _agent(checkout: Checkout, agent: str) -> Diagnosis:
    if not install.is_working(checkout, agent):
        detail = f"A hook of {agent} is missing, or names a program that is not there."
        return Diagnosis("agents", "error", detail, f"Run `jarvis init --agent {agent}`.")
    if agent == "claude" and (name := _disabling_hooks(checkout)):
        detail = f"{name} switches all of claude's hooks off."
        return Diagnosis("agents", "error", detail, 'Take "disableAllHooks" out of it.')
    changes = install.Plan(checkout, [agent], private=this_clone.is_private(checkout)).changes()
    due = _writable(checkout, [file.path for file in changes])
    paths = (os.path.relpath(path, checkout.root) for path in due)
    if outdated := [path for path in paths if path != mcp_registration.FILE]:
        detail = f"The set-up of {agent} is incomplete or out of date: {', '.join(outdated)}."
        if events := " and ".join(install.missing_hooks(checkout, agent)):
            detail += f" It lacks {events}, for recall at a file and at a failure."
        return Diagnosis("agents", "warning", detail, "Run `jarvis init`.")
    if agent == "codex" and (lack := codex_trust.lack(checkout)):
        # Untrusted hooks are only a note if Codex was set up by a teammate and is not used here.
        is_used = choosing.on_this_machine(agent) or agent in choosing.named(checkout)
        severity = "warning" if is_used or "CODEX_HOME" in os.environ else "note"
        return Diagnosis("agents", severity, lack, DIALECTS[agent].next_step)
    return Diagnosis("agents", "ok", f"{agent} has its hooks.")


def _block(checkout: Checkout) -> Diagnosis:
    file = agents_md.path(checkout)
    if agents_md.prepare(checkout) != file.read_bytes() and _writable(checkout, [file]):
        detail = f"Jarvis's block in {file.name} is out of date."
        return Diagnosis("agents", "warning", detail, "Run `jarvis init`.")
    return Diagnosis("agents", "ok", f"{file.name} tells an agent without hooks what to run.")


def _writable(checkout: Checkout, paths: list[Path]) -> list[Path]:
    """In a private clone, `init` leaves alone the files that git shows."""
    if not this_clone.is_private(checkout):
        return paths
    shown = git_exclude.shown(Repository(checkout), filter(Path.exists, paths))
    return [path for path in paths if path not in shown]


def _disabling_hooks(checkout: Checkout) -> str | None:
    for name in (".claude/settings.local.json", ".claude/settings.json"):  # in order of precedence
        if (disabled := SettingsFile(checkout, name).content.get("disableAllHooks")) is not None:
            return name if disabled is True else None
    return None
