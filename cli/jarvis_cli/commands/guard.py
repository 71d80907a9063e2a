"""`guard`."""

import shlex
from datetime import timedelta
from pathlib import Path
from typing import Annotated, TypedDict

import typer

from jarvis_cli import guard_sources
from jarvis_cli.here import as_target, current_project
from jarvis_cli.options import EXTRA_WORDS, Json, Project
from jarvis_cli.output import flow, say, show, table, tell, warn
from jarvis_core import periods, this_clone
from jarvis_core.errors import JarvisError, NotFoundError, UsageError
from jarvis_core.globs import matches_command
from jarvis_core.project import Checkout
from jarvis_core.rows.startup import Guard
from jarvis_hooks.guarding import pauses
from jarvis_hooks.guarding.command_line_actions import Actions
from jarvis_hooks.guarding.guards import Guards
from jarvis_hooks.guarding.prose import Wording
from jarvis_hooks.offline.guards_snapshot import NARROWING, project_around
from jarvis_hooks.offline.rule_files import fold
from jarvis_sync.git import guarded_commits
from jarvis_sync.git.repository import Repository

app = typer.Typer(name="guard", help="The commands and paths that hard rules stop an agent at.")

Rule = Annotated[str, typer.Argument(help="The rule's path, file name or title.")]

_LONGEST_PAUSE = timedelta(days=7)


class _Outcome(TypedDict):
    decision: str | None
    reason: str | None
    guard: Guard | None
    commands: list[str]
    files: list[str]
    passed: list[str]  # for each guard that came close, why it does not hold


@app.command("list")
def list_guards(project: Project = None, as_json: Json = False) -> None:
    """List the guards in force."""
    root, here = project_around(".") or ("", None)
    name = current_project(project or here)
    paused = {each["path"]: each for each in (pauses.in_force(root) if name == here else ())}
    guards = guard_sources.in_force(name)
    _tell_if_off()

    def row(guard: Guard) -> list[str]:
        limits = [f"{key}: {', '.join(globs)}" for key, globs in _narrowing(guard).items()]
        if pause := paused.get(guard["path"]):
            limits.insert(0, f"paused until {pauses.end_of(pause)}")
        return [guard["decision"], guard["on"], guard["glob"], guard["path"], "; ".join(limits)]

    rows = list(map(row, guards))
    width = 5 if any(each[4] for each in rows) else 4
    headers = ["Answer", "On", "Glob", "Rule", "Limits"][:width]
    empty = "No guards. Give a hard rule deny_commands, ask_commands, deny_paths or ask_paths."
    until = {path: pause["until"] for path, pause in paused.items()}
    listed = [{**guard, "paused_until": until.get(guard["path"])} for guard in guards]
    show(listed, as_json, lambda _: table(headers, (each[:width] for each in rows), empty))


@app.command("test", context_settings=EXTRA_WORDS)
def try_out(
    context: typer.Context,
    command: Annotated[str | None, typer.Argument(help="A command line. It is not run.")] = None,
    path: Annotated[str | None, typer.Option(help="A file that would be edited.")] = None,
    project: Project = None,
    as_json: Json = False,
    rule: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Judge by this file alone. With nothing to test, count the recent commits that "
            "changed a path that it guards.",
        ),
    ] = None,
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
        if rule is None:
            raise UsageError(
                "Nothing to test.", "Give a command line in quotes, --path FILE or --rule FILE."
            )
        _show_commits(guard_sources.of_file(rule)[1], as_json)
        return
    folder = str(Path.cwd())
    if rule:
        root, guards = guard_sources.of_file(rule)
    else:
        root, name = project_around(folder) or (folder, None)
        guards = guard_sources.in_force(current_project(project or name))
        _tell_if_off()
    actions, judge = Actions(), Guards(root, guards, alone=rule is not None)
    actions.add_line(command or "", folder)
    actions.add_file(path or "", folder)
    objection = judge.objection(actions, [folder])
    waived = [
        f"{each.guard['path']} matches `{each.subject}`, but {cause}."
        for each, cause in judge.waived
    ]
    outcome: _Outcome = {
        "decision": objection.decision if objection else None,
        "reason": objection.reason if objection else None,
        "guard": objection.guard if objection else None,
        "commands": list(dict.fromkeys(" ".join(words) for words, *_ in actions.commands)),
        "files": list(dict.fromkeys(path for path, _ in actions.files)),
        "passed": list(dict.fromkeys(waived + _only_in_prose(guards, actions))),
    }
    show(outcome, as_json, _verdict)


@app.command()
def pause(
    rule: Rule,
    period: Annotated[
        str,
        typer.Option("--for", metavar="PERIOD", help="How long, such as 10m or 2h; at most 7d."),
    ] = "30m",
    as_json: Json = False,
) -> None:
    """Switch off one rule's guards in this clone, for a while. An agent is refused this."""
    length = periods.parse(period, {"m": periods.MINUTE}, _LONGEST_PAUSE)
    if not length:
        raise UsageError(
            f'"{period}" is not a period of up to {_LONGEST_PAUSE.days} days.',
            "Write 10m, 2h or 1d. A guard that is wrong for longer needs its rule changed.",
        )
    root, project = _clone()
    titles = {guard["path"]: guard["title"] for guard in guard_sources.in_force(project)}
    path = _one_of(titles, rule, "rule with guards")
    until = pauses.moment(length.total_seconds())
    paused: pauses.Pause = {"path": path, "title": titles[path], "until": until}
    pauses.replace(root, path, paused)
    words = f"Paused {pauses.described(paused)}, in this clone only."
    way_back = f"`jarvis guard resume {shlex.quote(path)}` ends it sooner."
    show(paused, as_json, lambda _: flow(f"{words} {way_back}"))


@app.command()
def resume(rule: Rule, as_json: Json = False) -> None:
    """End a pause before its time."""
    root, project = _clone()
    paused = {each["path"]: each["title"] for each in pauses.in_force(root)}
    try:
        path = _one_of(paused, rule, "paused rule")
    except NotFoundError:  # the pause may have just run out
        titles = {guard["path"]: guard["title"] for guard in guard_sources.in_force(project)}
        path = _one_of(titles | paused, rule, "rule with guards")
    pauses.replace(root, path, None)
    words = f"The guards of {path} hold again." if path in paused else f"{path} is not paused."
    show({"path": path, "resumed": path in paused}, as_json, lambda _: say(words))


def _tell_if_off() -> None:
    if (checkout := Checkout.of_project(Path.cwd())) and this_clone.is_off(checkout):
        way_back = this_clone.way_back_on(private=this_clone.is_private(checkout))
        warn(f"{this_clone.OFF} {way_back}")


def _clone() -> tuple[str, str]:
    if not (found := project_around(".")):
        raise UsageError(
            f"{Path.cwd()} is not in a Jarvis project.", "Go to the clone where the agent works."
        )
    return found


def _one_of(titles: dict[str, str], name: str, kind: str) -> str:
    """The path of the rule that a person means."""
    if (target := as_target(name)) in titles:
        return target
    meant = [
        path
        for path, title in titles.items()
        if fold(name)
        in map(fold, (title, Path(path).name, Path(path).stem, path.rsplit(".", 1)[0]))
    ]
    if len(meant) > 1:
        raise JarvisError(f'"{name}" fits {" and ".join(meant[:5])}.', "Give the path of one.")
    if not meant:
        raise NotFoundError(f'No {kind} is named "{name}".', "`jarvis guard list` lists them.")
    return meant[0]


def _narrowing(guard: Guard) -> dict[str, list[str]]:
    return {key: globs for key in NARROWING if isinstance(globs := guard.get(key), list)}


def _only_in_prose(guards: list[Guard], actions: Actions) -> list[str]:
    wordings = [Wording(words) for words, _, wrapped in actions.commands if not wrapped]
    return [
        f"`{guard['glob']}` matches only a message or printed text, which a glob skips unless it "
        "names the option or the program, as `git commit *-m *WORD*` and `echo *WORD*` do."
        for guard in guards
        for wording in wordings
        if guard["on"] == "commands"
        and matches_command(guard["glob"], wording.whole)
        and not wording.matches(guard["glob"])
    ]


def _show_commits(guards: list[Guard], as_json: bool) -> None:
    globs = [guard["glob"] for guard in guards if guard["on"] == "paths"]
    narrowing = _narrowing(guards[0]) if guards else {}
    counts = guarded_commits.count(
        Repository.here(),
        globs,
        narrowing.get("except_paths", ()),
        additions="released_in" not in narrowing,
    )

    def lines(_: object) -> None:
        for glob, commits in counts.items():
            say(f"{glob}: changed in {commits} of the last {guarded_commits.LAST} commits")
        if not counts:
            tell("The rule guards no path. To try it, give a command line in quotes.")

    show([{"glob": glob, "commits": commits} for glob, commits in counts.items()], as_json, lines)


def _verdict(outcome: _Outcome) -> None:
    if outcome["reason"]:
        flow(outcome["reason"], lead=f"{outcome['decision']}: ")
        return
    for note in outcome["passed"][:10]:
        flow(note)
    verb = "holds" if outcome["passed"] else "matches"
    say(f"No guard {verb}, so the agent's own permissions decide. Checked:")
    for subject in outcome["commands"] + outcome["files"]:
        say(f"  {subject}")
