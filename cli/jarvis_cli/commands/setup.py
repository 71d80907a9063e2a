"""`init` and `uninstall`."""

import contextlib
import os
import shutil
from pathlib import Path
from typing import Annotated

import typer

from jarvis_cli.commands import spine
from jarvis_cli.options import Json
from jarvis_cli.output import flow, progress_bar, say, show, tell, warn
from jarvis_cli.publishing.after_sync import refresh_snapshot
from jarvis_cli.publishing.sync_report import tell_problems
from jarvis_cli.setting_up import hooking, sourcing, welcome
from jarvis_core import checkouts, limits, settings, this_clone
from jarvis_core.client import Client, connect
from jarvis_core.errors import JarvisError, OutdatedError, UsageError
from jarvis_core.project import PROJECT_FILE
from jarvis_hooks.dialects.agents import AGENTS, DEFAULT_AGENT
from jarvis_hooks.installing import (
    agents_md,
    choosing,
    git_exclude,
    install,
    mcp_registration,
    skill,
)
from jarvis_hooks.offline import snapshot
from jarvis_sync.adopting import offers
from jarvis_sync.definition_files import skills_folder
from jarvis_sync.definition_files.definitions_sync import sync_all
from jarvis_sync.git import hooks as git_hooks
from jarvis_sync.git.repository import GitError, Repository
from jarvis_sync.onboarding import discovery
from jarvis_sync.onboarding.proposal import Proposal
from jarvis_sync.publishing import registration
from jarvis_sync.publishing.git_source import ForkError
from jarvis_sync.publishing.plan import Report


def init(
    project: Annotated[
        str | None, typer.Option(help="The project's name; by default, the folder's.")
    ] = None,
    agent: Annotated[
        list[str] | None,
        typer.Option(
            help=f"One of {', '.join(AGENTS)}, or other for one without hooks; "
            "by default, those that seem in use."
        ),
    ] = None,
    log_commits: Annotated[
        bool, typer.Option("--log-commits", help="Also save a note for each commit.")
    ] = False,
    as_json: Json = False,
    private: Annotated[
        bool, typer.Option("--private", help="For this clone alone; `git status` stays clean.")
    ] = False,
) -> None:
    """Set Jarvis up in this repository: spine, project, hooks and a first sync."""
    repo = Repository.here()
    # Read every file that could be refused before writing any.
    agents = _agents(repo, agent)
    install.Plan(repo.checkout, list(agents), private=private)
    mcp_registration.prepare(repo.checkout)
    existing = repo.project_file_if_any()
    if existing and project not in (None, existing.project):
        raise UsageError(
            f'This repository is project "{existing.project}".',
            f"Leave out --project, or change it in {PROJECT_FILE}.",
        )
    proposal = Proposal(repo, existing)
    always_on = sourcing.settle(repo, proposal, private=private)
    if existing:
        proposal.text(proposal.present_text)  # raises now for a file that cannot be edited

    client = _ready_spine()
    name = existing.project if existing else project
    if name is None or client.call("status")["role"] == "writer":
        name = registration.register(repo, client, name)
    changed = sourcing.write(repo, proposal, name, private=private)
    hook_up = hooking.privately if private else hooking.for_the_team
    hooked = hook_up(repo, list(agents), log_commits=log_commits)
    this_clone.set_off(repo.checkout, on=False)
    if agent:
        choosing.remember(repo.checkout, agent)

    report = _first_sync(repo, client)
    refresh_snapshot(client, name)
    status = client.call("status", project=name)
    project_file = repo.project_file()
    in_git = [each for each in project_file.sources if each != this_clone.OWN_FOLDER]
    unpushed = discovery.unpublished(repo, in_git, status["commit"])
    unpushed = [path for path in unpushed if not project_file.excludes(path)]
    auto_memory, own_folder = discovery.auto_memory(repo), this_clone.own_folder(repo.checkout)
    offered = offers.gather(repo).open
    outcome: welcome.Outcome = {
        "project": name,
        "project_file": _shown(repo, proposal.file),
        "sources": project_file.sources,
        "found": [
            {"path": f.path, "kind": f.kind, "files": len(f.files), "new": f in proposal.new}
            for f in proposal.found
        ],
        "left_out": [{"path": path, "why": why} for path, why in sorted(proposal.left_out.items())],
        "always_on": always_on,
        "waiting": discovery.waiting(repo, in_git, status["commit"]),
        "private": private,
        "own_folder": _shown(repo, own_folder) if own_folder and own_folder.exists() else None,
        "not_done": hooked.not_done,
        "transport": client.transport,
        "url": client.url,
        "branch": status["branch"],
        "agents": hooked.agents,
        "agent_signs": {each: agents[each] for each in hooked.agents},
        "changed": [_shown(repo, path) for path in changed + hooked.changed],
        "sync": report.as_json() if report else None,
        "unpushed": unpushed,
        "ignored": discovery.ignored(repo, in_git),
        "unpushed_rules": discovery.hard_rules(repo, unpushed),
        "rules": len(client.call("rules", project=name)),
        "auto_memory": str(auto_memory) if auto_memory else None,
        "adoptable": {"rules": len(offered), "with_guards": sum(bool(o.guards) for o in offered)},
    }
    to_commit = [] if private else git_exclude.uncommitted(repo, changed + hooked.changed)
    show(outcome, as_json, lambda _: welcome.say_all(outcome, report, to_commit))


def uninstall(
    as_json: Json = False,
    local: Annotated[
        bool, typer.Option("--local", help="Turn it off in this clone, and touch no tracked file.")
    ] = False,
) -> None:
    """Undo `init` in this repository. Memory files and the spine stay."""
    repo = Repository.here()
    checkout = repo.checkout

    def keep(path: Path) -> bool:
        return local and git_exclude.is_tracked(repo, path)

    if local:  # first, so that it is off even if a settings file cannot be edited
        this_clone.set_off(checkout, on=True)
    changed = [] if keep(agents_md.path(checkout)) else agents_md.uninstall(checkout)
    for folder in skill.FOLDERS:
        skills_folder.write(checkout, [], folder)
    changed += skill.uninstall(checkout, keep)
    changed += install.uninstall(checkout, keep) + git_hooks.uninstall(repo, keep)
    if not local:
        changed += _forget(repo)
    git_exclude.reveal(checkout, only_gone=True)

    def render(result: dict[str, list[str]]) -> None:
        if changed:
            say("Took Jarvis out of: " + ", ".join(result["changed"]))
        if local:
            way_back = this_clone.way_back_on(private=this_clone.is_private(checkout))
            flow(f"{this_clone.OFF} {way_back}")
        elif not changed:
            say("Nothing to undo.")
        if not local and (repo.root / PROJECT_FILE).exists():
            say(f"{PROJECT_FILE} is committed or edited, so it stays.")

    show({"changed": [_shown(repo, path) for path in changed]}, as_json, render)
    tracked = [_shown(repo, p) for p in changed if git_exclude.lost_committed_setup(repo, p)]
    if tracked:
        warn(
            f"git tracks {', '.join(tracked)}. Committing these changes turns the "
            "team's rules and guards off. To turn Jarvis off for yourself alone, restore those "
            "files with git and run `jarvis uninstall --local`."
        )


def _forget(repo: Repository) -> list[Path]:
    """Deletes what Jarvis keeps about this clone. Returns the project file, if that goes too."""
    with contextlib.suppress(JarvisError):
        snapshot.discard(repo.project_file().project)
    checkouts.forget(repo.root)
    # Once it is committed or edited, the project file is the team's work and not ours.
    path, as_written = repo.root / PROJECT_FILE, repo.checkout.kept("as-written.toml")
    is_ours = (
        path.exists()
        and as_written.exists()
        and limits.PROJECT_FILE.read_file(path) == as_written.read_bytes()
        and not git_exclude.is_tracked(repo, path)
    )
    if is_ours:
        path.unlink()
    if (folder := this_clone.own_folder(repo.checkout)) and folder.is_dir():
        if [each.name for each in folder.iterdir()] == [".gitignore"]:
            shutil.rmtree(folder)
        else:
            tell(f"{_shown(repo, folder)} holds your own files, so it stays.")
    registration.forget(repo)
    return [path] * is_ours


def _agents(repo: Repository, chosen: list[str] | None) -> dict[str, str]:
    """The agents to set up, each with the reason."""
    for name in chosen or ():
        if name not in choosing.NAMES:
            raise UsageError(f'"{name}" is not a known agent.', f"Use {', '.join(choosing.NAMES)}.")
    if chosen:
        return dict.fromkeys(chosen, "--agent")
    agents = choosing.by_signs(repo.checkout)
    # An agent that nobody asked for must not keep the others from being set up.
    for name in [name for name in agents if name != DEFAULT_AGENT and len(agents) > 1]:
        try:
            install.Plan(repo.checkout, [name])
        except JarvisError as error:
            warn(f"{name} was not set up. {error}")
            del agents[name]
    return agents


def _ready_spine() -> Client:
    if not settings.is_remote():
        spine.start()
    try:
        connect().call("status")
    except OutdatedError:  # an empty database of the user's own
        spine.start()
    return connect()


def _first_sync(repo: Repository, client: Client) -> Report | None:
    """Returns None in a fork or a reader's clone.

    Those cannot publish, but `init` goes on, so that their agents read the team's rules.
    """
    if client.call("status")["role"] != "writer":
        tell("This token cannot publish, so this clone only reads.")
        return None
    try:
        with progress_bar("Syncing") as progress:
            report = sync_all(repo, client, progress=progress)
    except ForkError as error:
        tell(f"{error.message} So it only reads.")
        return None
    except GitError as error:
        warn(f"{error} Once that is mended, run `jarvis sync`.")
        return None
    tell_problems(report)
    return report


def _shown(repo: Repository, path: Path) -> str:
    return os.path.relpath(path, repo.root) if path.is_relative_to(repo.root) else str(path)
