"""Which agents `init` sets up."""

import os
import shutil
from pathlib import Path

from jarvis_core import places
from jarvis_core.files import write_if_changed
from jarvis_core.project import Checkout
from jarvis_hooks.dialects.agents import DEFAULT_AGENT, DIALECTS
from jarvis_hooks.installing import agents_md
from jarvis_hooks.installing.install import hooks_path, installed_agents
from jarvis_sync.reading import own_block

NAMES = (*DIALECTS, agents_md.AGENT)


def by_signs(checkout: Checkout) -> dict[str, str]:
    """The agents that seem to be in use, each with the sign that shows it.

    Once someone has named this clone's agents, only those that are set up count.
    """
    installed, found = installed_agents(checkout), {}
    for name, dialect in DIALECTS.items():
        in_repository = next((s for s in dialect.signs if _is_sign(checkout.root / s)), None)
        if name in installed:
            found[name] = os.path.relpath(hooks_path(checkout, name), checkout.root)
        elif not named(checkout) and (sign := in_repository or on_this_machine(name)):
            found[name] = sign
    if agents_md.is_installed(checkout):
        found[agents_md.AGENT] = agents_md.FILE
    return found or dict.fromkeys(named(checkout) or [DEFAULT_AGENT], "the default")


def on_this_machine(agent: str) -> str | None:
    if (Path.home() / f".{agent}").is_dir():
        return f"~/.{agent}"
    program = DIALECTS[agent].program
    return f"`{program}` on PATH" if shutil.which(program) else None


def named(checkout: Checkout) -> list[str]:
    """The agents that `init --agent` was given in this clone."""
    return [name for name in places.read(str(_path(checkout))).decode().split() if name in NAMES]


def remember(checkout: Checkout, agents: list[str]) -> None:
    write_if_changed(_path(checkout), "\n".join(dict.fromkeys([*named(checkout), *agents, ""])))


def _is_sign(path: Path) -> bool:
    """An AGENTS.md that `init` itself made does not count."""
    return path.is_dir() or (path.exists() and not own_block.is_all_of(places.read(str(path))))


def _path(checkout: Checkout) -> Path:
    return checkout.kept("agents")
