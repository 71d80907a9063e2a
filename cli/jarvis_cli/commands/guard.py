"""`guard`."""

import shlex
from pathlib import Path
from typing import Annotated, TypedDict

import typer

from jarvis_cli.options import EXTRA_WORDS, Json, Project, current_project
from jarvis_cli.output import flow, say, show, table, tell
from jarvis_core.client import connect
from jarvis_core.errors import NotFoundError, UnreachableError, UsageError
from jarvis_core.rows.startup import Guard
from jarvis_hooks.guarding.command_line_actions import Actions
from jarvis_hooks.guarding.guards import Guards
from jarvis_hooks.offline import from_git, projects, snapshot
from jarvis_hooks.offline.guards_snapshot import guards_path, project_around, stored_guards

app = typer.Typer(name="guard", help="The commands and paths that hard rules stop an agent at.")


class _Outcome(TypedDict):
    decision: str | None
    reason: str | None
    guard: Guard | None
    commands: list[str]
    files: list[str]


@app.command("list")
def list_guards(project: Project = None, as_json: Json = False) -> None:
    """List the guards in force."""
    guards = _in_force(current_project(project or (project_around(".") or ("", None))[1]))
    rows = ([g["decision"], g["on"], g["glob"], g["path"]] for g in guards)
    empty = "No guards. Give a hard rule deny_commands, ask_commands, deny_paths or ask_paths."
    show(guards, as_json, lambda _: table(["Answer", "On", "Glob", "Rule"], rows, empty))


@app.command("test", context_settings=EXTRA_WORDS)
def try_out(
    context: typer.Context,
    command: Annotated[str | None, typer.Argument(help="A command line. It is not run.")] = None,
    path: Annotated[str | None, typer.Option(help="A file that would be edited.")] = None,
    project: Project = None,
    as_json: Json = False,
) -> None:
    """Show what the guards would answer."""
    if command and command.startswith("-"):
        context.fail(f"No such option: {command}")
    if context.args:
        # Loose words cannot be tested as they are: typer has already taken out any, such as --json,
        # that is also an option of this command.
        line = shlex.join([command or "", *context.args])
        raise UsageError(
            "The command line must be one argument.",
            f"Put it in quotes: jarvis guard test {shlex.quote(line)}",
        )
    if not (command or "").strip() and not path:
        raise UsageError("Nothing to test.", "Give a command line in quotes, or --path FILE.")
    folder = str(Path.cwd())
    root, name = project_around(folder) or (folder, None)
    name = current_project(project or name)
    actions = Actions()
    actions.add_line(command or "", folder)
    actions.add_file(path or "", folder)
    objection = Guards(root, _in_force(name)).objection(actions, [folder])
    outcome: _Outcome = {
        "decision": objection.decision if objection else None,
        "reason": objection.reason if objection else None,
        "guard": objection.guard if objection else None,
        "commands": list(dict.fromkeys(" ".join(words) for words, *_ in actions.commands)),
        "files": list(dict.fromkeys(path for path, _ in actions.files)),
    }
    show(outcome, as_json, _verdict)


def _in_force(project: str) -> list[Guard]:
    """Fetches the guards and saves them for the hook.

    Without the spine, returns the guards that the hook would use.
    """
    try:
        snapshot.save(project, startup := connect().call("startup", project=project))
    except (UnreachableError, NotFoundError) as error:
        if isinstance(error, UnreachableError) and Path(guards_path(project)).exists():
            tell(f"jarvis: warning: {error.message} These are the guards of its last snapshot.")
            return stored_guards(project)
        here = next((each for each in projects.around(".") if each.name == project), None)
        if not (here and (from_files := from_git.startup(here))):
            raise
        tell(f"jarvis: warning: {error.message} These guards are from {from_git.origin(here)}.")
        return from_files["guards"]
    return list(startup["guards"])


def _verdict(outcome: _Outcome) -> None:
    if outcome["reason"]:
        flow(outcome["reason"], lead=f"{outcome['decision']}: ")
        return
    say("No guard matches, so the agent's own permissions decide. Checked:")
    for subject in outcome["commands"] + outcome["files"]:
        say(f"  {subject}")
