"""The command that opens one project in its agent."""

import shutil
from pathlib import Path
from typing import NamedTuple

from jarvis_cli.opening.listing import Entry
from jarvis_cli.output import warn
from jarvis_core.project import Checkout
from jarvis_hooks.dialects.agents import DEFAULT_AGENT, DIALECTS
from jarvis_hooks.installing.install import installed_agents

RESUME = (
    "Resume the work on this project. Say in two lines where it stopped, going by the Jarvis "
    "handoff, and go on with the next step. If there is none, ask me."
)


class Launch(NamedTuple):
    project: str
    path: str
    agent: str
    words: list[str]


def of(entry: Entry, chosen: str | None, prompt: str) -> Launch:
    """Without a choice, the agent is the one last used there, or else one that is set up there."""
    checkout = Checkout.around(Path(entry["path"]))
    set_up = list(installed_agents(checkout)) if checkout else []
    last = [entry["agent"]] if entry["agent"] in DIALECTS and entry["agent"] else []
    likely = [*last, *set_up] or [DEFAULT_AGENT, *DIALECTS]
    agent = chosen or next((n for n in likely if shutil.which(DIALECTS[n].program)), likely[0])
    if agent not in (*last, *set_up):
        warn(
            f"{agent} is not set up in {entry['path']}, and may get no rules. "
            f"Run `jarvis init --agent {agent}` there."
        )
    dialect = DIALECTS[agent]
    words = [dialect.program, *_opening(dialect.prompt_option, prompt)]
    return Launch(entry["project"], entry["path"], agent, words)


def _opening(option: str | None, prompt: str) -> list[str]:
    """The words that keep a prompt from being read as an option or a subcommand."""
    if not prompt.strip():
        return []
    if option:
        return [f"{option}={prompt}"] if prompt.startswith("-") else [option, prompt]
    if prompt.startswith("-"):
        return ["--", prompt]
    # One word, such as "update", may be a subcommand. With a space after it, it is none.
    return [f"{prompt} " if prompt.islower() and prompt.replace("-", "").isalpha() else prompt]
