"""`init` and `uninstall`."""

import contextlib
import os
import shlex
from pathlib import Path
from typing import Annotated, TypedDict

import typer

from jarvis_cli.after_sync import refresh_snapshot
from jarvis_cli.commands import spine
from jarvis_cli.commands.memories import HOW_TO_MAKE_A_RULE
from jarvis_cli.options import Json
from jarvis_cli.output import count, flow, progress_bar, say, show, tell
from jarvis_cli.sync_report import summary, tell_problems
from jarvis_core import limits, settings
from jarvis_core.client import Client, connect
from jarvis_core.errors import JarvisError, OutdatedError, UsageError
from jarvis_core.files import write_if_changed
from jarvis_core.project import PROJECT_FILE, ProjectFile
from jarvis_hooks.dialects.agents import AGENTS, DEFAULT_AGENT, DIALECTS
from jarvis_hooks.installing import choosing, hook_entries, install, mcp_registration, skill
from jarvis_hooks.offline import snapshot
from jarvis_sync.definition_files import skills_folder
from jarvis_sync.definition_files.definitions_sync import sync_all
from jarvis_sync.git import hooks as git_hooks
from jarvis_sync.git.repository import GitError, Repository
from jarvis_sync.onboarding import discovery
from jarvis_sync.publishing import registration
from jarvis_sync.publishing.git_source import ForkError
from jarvis_sync.publishing.plan import Report

_MOST_LISTED = 10


class _Outcome(TypedDict):
    project: str
    sources: list[str]
    transport: str
    url: str
    branch: str | None
    agents: list[str]
    agent_signs: dict[str, str]
    changed: list[str]
    sync: dict[str, object] | None
    unpushed: list[str]
    ignored: list[str]
    unpushed_rules: list[str]
    rules: int
    auto_memory: str | None


def init(
    project: Annotated[str | None, typer.Option(help="Its name; else the folder's.")] = None,
    agent: Annotated[
        list[str] | None,
        typer.Option(help=f"{', '.join(AGENTS)}; may be repeated. Else those that seem in use."),
    ] = None,
    log_commits: Annotated[
        bool, typer.Option("--log-commits", help="Also save a note for each commit.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Set Jarvis up in this repository: spine, project, hooks and a first sync."""
    repo = Repository.here()
    # Read every file that could be refused before writing any.
    agents = _agents(repo, agent)
    agent_files = install.Plan(repo.checkout, list(agents))
    mcp_registration.prepare(repo.checkout)
    existing = repo.project_file_if_any()
    if existing and project not in (None, existing.project):
        raise UsageError(
            f'This repository is project "{existing.project}".',
            f"Leave out --project, or change it in {PROJECT_FILE}.",
        )

    client = _ready_spine()
    name = existing.project if existing else project
    if name is None or client.call("status")["role"] == "writer":
        name = registration.register(repo, client, name)
    project_file = existing or ProjectFile(name, discovery.sources(repo))
    changed = git_hooks.install(repo, log_commits=log_commits)
    if not git_hooks.is_installed(repo):
        git_hooks.write_script(repo, watched=None)
    if existing is None:
        for path in (repo.root / PROJECT_FILE, repo.checkout.kept("as-written.toml")):
            write_if_changed(path, project_file.to_toml())
        changed.append(repo.root / PROJECT_FILE)
    write_if_changed(repo.checkout.kept(PROJECT_FILE), project_file.to_toml())
    changed += agent_files.save()
    if (usual_mcp_file := mcp_registration.prepare(repo.checkout)).save():
        changed.append(usual_mcp_file.path)
    if agents.keys() & {"claude", "copilot"}:
        changed += skill.install(repo.checkout)
    if agent:
        choosing.remember(repo.checkout, agent)

    report = _first_sync(repo, client)
    refresh_snapshot(client, name)
    status = client.call("status", project=name)
    unpushed = discovery.unpublished(repo, project_file.sources, status["commit"])
    auto_memory = discovery.auto_memory(repo)
    outcome: _Outcome = {
        "project": name,
        "sources": project_file.sources,
        "transport": client.transport,
        "url": client.url,
        "branch": status["branch"],
        "agents": list(agents),
        "agent_signs": agents,
        "changed": [_shown(repo, path) for path in changed],
        "sync": report.as_json() if report else None,
        "unpushed": unpushed,
        "ignored": discovery.ignored(repo, project_file.sources),
        "unpushed_rules": discovery.hard_rules(repo, unpushed),
        "rules": len(client.call("rules", project=name)),
        "auto_memory": str(auto_memory) if auto_memory else None,
    }
    show(outcome, as_json, lambda _: _welcome(outcome, report))


def uninstall(as_json: Json = False) -> None:
    """Undo `init` in this repository. Memory files and the spine stay."""
    repo = Repository.here()
    skills_folder.write(repo.checkout, [])
    changed = [*skill.uninstall(repo.checkout), *install.uninstall(repo.checkout)]
    changed += git_hooks.uninstall(repo)
    with contextlib.suppress(JarvisError):
        snapshot.discard(repo.project_file().project)
    # Once it is committed or edited, the project file is the team's work and not ours.
    path, as_written = repo.root / PROJECT_FILE, repo.checkout.kept("as-written.toml")
    is_ours = (
        path.exists()
        and as_written.exists()
        and limits.PROJECT_FILE.read_file(path) == as_written.read_bytes()
    )
    if is_ours and not repo.git("ls-files", "--", PROJECT_FILE):
        path.unlink()
        changed.append(path)
    registration.forget(repo)

    def render(result: dict[str, list[str]]) -> None:
        say(
            "Took Jarvis out of: " + ", ".join(result["changed"]) if changed else "Nothing to undo."
        )
        if path.exists():
            say(f"{PROJECT_FILE} is committed or edited, so it stays.")

    show({"changed": [_shown(repo, path) for path in changed]}, as_json, render)


def _agents(repo: Repository, chosen: list[str] | None) -> dict[str, str]:
    """The agents to set up, each with the reason."""
    for name in chosen or ():
        if name not in AGENTS:
            raise UsageError(f'"{name}" is not a known agent.', f"Use {', '.join(AGENTS)}.")
    if chosen:
        return dict.fromkeys(chosen, "--agent")
    agents = choosing.by_signs(repo.checkout)
    # An agent that nobody asked for must not keep the others from being set up.
    for name in [name for name in agents if name != DEFAULT_AGENT and len(agents) > 1]:
        try:
            install.Plan(repo.checkout, [name])
        except JarvisError as error:
            tell(f"jarvis: warning: {name} was not set up. {error}")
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
        tell(f"jarvis: warning: {error}")
        return None
    tell_problems(report)
    return report


def _shown(repo: Repository, path: Path) -> str:
    return os.path.relpath(path, repo.root) if path.is_relative_to(repo.root) else str(path)


def _welcome(outcome: _Outcome, report: Report | None) -> None:
    say(f"Project {outcome['project']} is set up.", "bold")
    say(f"  spine    {outcome['url']} ({outcome['transport']})")
    say(f"  branch   {outcome['branch']}")
    say(f"  sources  {', '.join(outcome['sources'])}")
    signs = (f"{name} ({sign})" for name, sign in outcome["agent_signs"].items())
    flow(", ".join(signs).replace(" (--agent)", ""), lead="  agents   ")
    flow(", ".join(outcome["changed"]) or "nothing", lead="  changed  ")
    if report:
        say(f"  synced   {summary(report)}; {count(outcome['rules'], 'hard rule')} in force")
    if unpushed := outcome["unpushed"]:
        say(f"\nNot pushed to {outcome['branch']} yet, so agents do not see them as they are here:")
        for path in unpushed[:_MOST_LISTED]:
            say(f"  {path}{' (hard rule)' * (path in outcome['unpushed_rules'])}")
        if len(unpushed) > _MOST_LISTED:
            say(f"  … and {len(unpushed) - _MOST_LISTED:,} more")
    if ignored := outcome["ignored"]:
        say(f"\nGit ignores memory files in {', '.join(ignored)}, so no push will carry them.")
    if not (outcome["rules"] or outcome["unpushed_rules"]):
        say(f"\nThere is no hard rule yet, and agents start with those only.\n{HOW_TO_MAKE_A_RULE}")
    if folder := outcome["auto_memory"]:
        say("\nClaude Code keeps its own memory of this repository. To add it, private to you:")
        say(f"  jarvis sync --dir {shlex.quote(folder)} --project {outcome['project']}")
    if PROJECT_FILE in outcome["changed"]:
        say(f"\nCommit {PROJECT_FILE}, so that other clones join the same project.")
    if hook_entries.program() != "jarvis":
        say("\n`jarvis` is not on PATH, so the agent settings name it by its path on this machine.")
    steps = [step for name in outcome["agents"] if (step := DIALECTS[name].next_step)]
    if steps and outcome["changed"]:
        say()
        for step in steps:
            flow(step)
