"""Settles the project's sources with the person, and writes the project file."""

import re
import sys
from pathlib import Path
from typing import TypedDict

import typer

from jarvis_cli.output import count, harmless
from jarvis_core import places, this_clone
from jarvis_core.files import write_if_changed
from jarvis_core.project import PROJECT_FILE, ProjectFile
from jarvis_sync.git.repository import Repository
from jarvis_sync.onboarding import discovery
from jarvis_sync.onboarding.proposal import Proposal
from jarvis_sync.reading.agent_files import TOOL_NAMES


class AlwaysOn(TypedDict):
    source: str
    tool: str
    rules: list[str]


def reach(always_on: AlwaysOn) -> str:
    rules, tool = count(len(always_on["rules"]), "always-on rule"), TOOL_NAMES[always_on["tool"]]
    return f"{rules} of {tool}, in {always_on['source']}, will now reach every agent."


def settle(repo: Repository, proposal: Proposal, *, private: bool) -> list[AlwaysOn]:
    """Drops the new sources that cannot be added or are not wanted.

    Returns the always-on rules that the others bring.
    """
    if obstacle := proposal.obstacle(private=private):
        for found in list(proposal.new):
            proposal.decline(found, obstacle, for_good=False)
    reaching = []
    for found in list(proposal.new):
        if not (found.tool and (rules := discovery.hard_rules(repo, found.files))):
            continue
        always_on: AlwaysOn = {"source": found.path, "tool": found.tool, "rules": rules}
        question = harmless(f"{reach(always_on)} Add this source?")
        if not _is_attended() or typer.confirm(question, default=True, err=True):
            reaching.append(always_on)
        else:
            proposal.decline(found, "you declined it", for_good=True)
    return reaching


def write(repo: Repository, proposal: Proposal, name: str, *, private: bool) -> list[Path]:
    """Returns the files that changed. A private clone's project file lies in git's folder."""
    shared, is_new = repo.root / PROJECT_FILE, not proposal.present_text
    first = [this_clone.OWN_FOLDER] * private + ["memory"]
    text = proposal.text(proposal.present_text or ProjectFile(name, first).to_toml())
    goes_to_the_team = not private and (is_new or proposal.is_private_file)
    if goes_to_the_team:
        text = re.sub(rf'"{re.escape(this_clone.OWN_FOLDER)}",?\s*', "", text)
    # `uninstall` deletes the file only if nobody but `init` has written in it.
    as_written = repo.checkout.kept("as-written.toml")
    if goes_to_the_team or places.read(str(as_written)) == proposal.present_text.encode() != b"":
        write_if_changed(as_written, text)
    path = shared if goes_to_the_team else proposal.file
    is_changed = goes_to_the_team or text != proposal.present_text
    proposal.remember(text)
    if is_changed:
        write_if_changed(path, text)
    return [path] * is_changed


def _is_attended() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()
