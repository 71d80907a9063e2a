"""Installs git's hooks and the agents' settings: for the team, or for this clone alone."""

import os
import shlex
from pathlib import Path
from typing import NamedTuple

from jarvis_core import this_clone
from jarvis_core.files import write_if_changed
from jarvis_core.project import PROJECT_FILE
from jarvis_hooks.dialects.agents import DEFAULT_AGENT, DIALECTS
from jarvis_hooks.installing import (
    agents_md,
    git_exclude,
    hook_entries,
    install,
    mcp_registration,
    skill,
)
from jarvis_sync.git import hooks as git_hooks
from jarvis_sync.git.repository import Repository

_WITHOUT_GIT_HOOK = {
    "pre-push": "A push is not checked first, and saves no drafts",
    "reference-transaction": "A push or fetch does not publish; `jarvis sync` does",
    "post-commit": "Commits are not logged",
}


class Hooked(NamedTuple):
    agents: list[str]  # those that have their hooks
    changed: list[Path]
    not_done: list[str]


def for_the_team(repo: Repository, agents: list[str], *, log_commits: bool) -> Hooked:
    changed = _install(repo, agents, log_commits, private=False, without=set())
    if this_clone.is_private(repo.checkout):
        git_exclude.reveal(repo.checkout)
        this_clone.set_private(repo.checkout, on=False)
    return Hooked(agents, changed, [])


def privately(repo: Repository, agents: list[str], *, log_commits: bool) -> Hooked:
    """Writes only files that git can be made to ignore."""
    checkout = repo.checkout
    this_clone.set_private(checkout, on=True)
    if folder := this_clone.own_folder(checkout):
        write_if_changed(folder / ".gitignore", "*\n")
    plan = install.Plan(checkout, agents, private=True)
    plan.exclude_local_files()
    hook_files = git_hooks.files(repo, log_commits=log_commits)
    others = [repo.root / mcp_registration.FILE, *hook_files.values()]
    others += [agents_md.path(checkout)] * (agents_md.AGENT in agents)
    others += filter(Path.exists, [repo.root / PROJECT_FILE, repo.root / ".claude/settings.json"])
    off_limits = git_exclude.hide(repo, [*plan.paths(), *others])

    def because(path: Path) -> str:
        name = os.path.relpath(path, repo.root)
        is_tracked = git_exclude.is_tracked(repo, path)
        return f"git tracks {name}" if is_tracked else f"git would show a change to {name}"

    blocked = off_limits & {file.path for file in plan.changes()}
    hooked, not_done = [], []
    for agent in agents:
        if agent == agents_md.AGENT:
            if (file := agents_md.path(checkout)) in off_limits and not agents_md.is_installed(
                checkout
            ):
                not_done.append(f"An agent without hooks is told nothing, since {because(file)}.")
            else:
                hooked.append(agent)
            continue
        hooks_file = install.hooks_path(checkout, agent)
        if hooks_file in blocked and not install.is_working(checkout, agent):
            not_done.append(f"{agent} gets no rules and no guards, since {because(hooks_file)}.")
            continue
        hooked.append(agent)
        if (mcp_file := repo.root / DIALECTS[agent].mcp_file) in blocked:
            server = shlex.join([hook_entries.program(), "mcp"])
            way = f" `claude mcp add jarvis -- {server}` adds it for you alone."
            lack = f"{agent} has no MCP server, since {because(mcp_file)}."
            not_done.append(lack + way * (agent == DEFAULT_AGENT))
    changed = _install(repo, hooked, log_commits, private=True, without=off_limits)
    present = git_hooks.installed(repo)
    not_done += [
        f"{_WITHOUT_GIT_HOOK[name]}, since {because(path)}."
        for name, path in hook_files.items()
        if name not in present
    ]
    git_exclude.reveal(checkout, only_gone=True)
    return Hooked(hooked, changed, not_done)


def _install(
    repo: Repository, agents: list[str], log_commits: bool, *, private: bool, without: set[Path]
) -> list[Path]:
    changed = git_hooks.install(repo, log_commits=log_commits, without=without)
    if not git_hooks.is_installed(repo):
        git_hooks.write_script(repo, watched=None)
    changed += install.Plan(repo.checkout, agents, private=private).save(without)
    usual_mcp_file = mcp_registration.prepare(repo.checkout)
    if usual_mcp_file.path not in without and usual_mcp_file.save():
        changed.append(usual_mcp_file.path)
    if agents_md.AGENT in agents and agents_md.path(repo.checkout) not in without:
        changed += agents_md.install(repo.checkout)
    if private:  # only now, since the folders depend on which agents could be set up
        wanted = skill.paths(repo.checkout, skill.folders(repo.checkout))
        present = filter(Path.exists, skill.paths(repo.checkout))
        without = without | git_exclude.hide(repo, [*wanted, *present])
    if agents:
        changed += skill.install(repo.checkout, without)
    return changed
