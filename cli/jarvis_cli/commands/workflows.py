"""`workflow`."""

import sys
from typing import Annotated, Literal

import typer

from jarvis_cli.commands.providers import pairs, tool_in_words
from jarvis_cli.here import branch_here, current_project, module_here
from jarvis_cli.options import Json, Project
from jarvis_cli.output import flow, local_time, say, show, table, tell
from jarvis_core.client import connect
from jarvis_core.errors import JarvisError
from jarvis_core.rows.workflows import RunStep, Workflow, WorkflowRun, WorkflowStep

app = typer.Typer(name="workflow", help="The team's procedures, step by step, with their gates.")

Name = Annotated[str, typer.Argument(help="The workflow: its file's name without .yaml.")]
Run = Annotated[
    str | None, typer.Argument(help="A run's number or workflow; by default, your open one.")
]
Step = Annotated[str | None, typer.Option(help="Refuse unless the run is at this step.")]


@app.command("list")
def list_workflows(project: Project = None, as_json: Json = False) -> None:
    """List the workflows, and where their steps come from."""
    found = connect().call("workflows", project=current_project(project))
    rows = (
        [
            each["name"],
            ", ".join(f"{step['id']} ({step['origin']})" for step in each["steps"]),
            each["description"],
        ]
        for each in found
    )
    empty = "No workflows. Write one as .jarvis/workflows/NAME.yaml, and push it."
    show(found, as_json, lambda _: table(["Workflow", "Steps", "Description"], rows, empty))
    for problem in (problem for each in found for problem in each["problems"]):
        tell(problem)


@app.command("show")
def show_workflow(name: Name, project: Project = None, as_json: Json = False) -> None:
    """Show a workflow's steps as they apply to you, and where each came from."""
    workflow = connect().call("workflow", project=current_project(project), name=name)
    show(workflow, as_json, _steps)
    for problem in workflow["problems"]:
        tell(problem)
    raise typer.Exit(1 if workflow["problems"] else 0)


@app.command()
def start(
    name: Name,
    fact: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="A fact for the steps' conditions."),
    ] = None,
    project: Project = None,
    as_json: Json = False,
) -> None:
    """Start a run, and show its first step."""
    home = current_project(project)
    facts = {"branch": branch_here(home), "module": module_here(home)}
    facts |= {key.lower(): value for key, value in pairs("--fact", fact).items()}
    show(connect().call("start_run", project=home, workflow=name, facts=facts), as_json, _progress)


@app.command("next")
def next_step(run: Run = None, project: Project = None, as_json: Json = False) -> None:
    """Show the step that is due. Jarvis runs none itself."""
    show(_call("run", project, run), as_json, _progress)


@app.command()
def done(
    run: Run = None,
    step: Step = None,
    note: Annotated[
        str | None, typer.Option(metavar="TEXT", help="What came of it, for the record.")
    ] = None,
    project: Project = None,
    as_json: Json = False,
) -> None:
    """Mark the step that is due as done, and show the next."""
    show(_call("finish_step", project, run, step=step, note=note), as_json, _progress)


@app.command()
def approve(
    run: Run = None, step: Step = None, project: Project = None, as_json: Json = False
) -> None:
    """Approve the gate that someone else's run has reached."""
    found = _call("run", project, run)
    due = found["next"]
    at_terminal = False
    if due and found["alone"] and "gate" in due and sys.stdin.isatty() and sys.stderr.isatty():
        tell(f"Run {found['run']} of {found['workflow']} is your own. {due.get('do', '')}".strip())
        tell(f'To approve it, type "{due["id"]}":')
        if not (at_terminal := sys.stdin.readline().strip() == due["id"]):
            raise JarvisError("That is not the step's id.", "Nothing was approved.")
    approved = _call(
        "approve_step",
        project,
        str(found["run"]),
        step=step or (due["id"] if due else None),
        at_terminal=at_terminal,
    )
    show(approved, as_json, _progress)


@app.command()
def cancel(run: Run = None, project: Project = None, as_json: Json = False) -> None:
    """End a run without finishing its steps."""
    show(_call("cancel_run", project, run), as_json, _progress)


@app.command()
def runs(
    ended_too: Annotated[bool, typer.Option("--all", help="Those that have ended too.")] = False,
    project: Project = None,
    as_json: Json = False,
) -> None:
    """List the open runs."""
    found = connect().call("runs", project=current_project(project), ended_too=ended_too)
    rows = (
        [
            *(run["run"], run["workflow"], run["starter"], local_time(run["started_at"])),
            run["facts"].get("branch"),
            run["next"]["id"] + " (gate)" * _waits(run["next"]) if run["next"] else run["status"],
        ]
        for run in found
    )
    headers = ["Run", "Workflow", "Starter", "Started", "Branch", "At"]
    show(found, as_json, lambda _: table(headers, rows, "No runs."))


def _call(
    function: Literal["run", "finish_step", "approve_step", "cancel_run"],
    project: str | None,
    run: str | None,
    **arguments: object,
) -> WorkflowRun:
    home = current_project(project)
    return connect().call(function, project=home, run=run, branch=branch_here(home), **arguments)


def _steps(workflow: Workflow) -> None:
    flow(": ".join(filter(None, (workflow["name"], workflow["description"]))), "bold")
    for number, step in enumerate(workflow["steps"], 1):
        say(f"\n{number}. {step['id']}{' (gate)' * ('gate' in step)}", "bold")
        _instructions(step)
        for key, globs_by_fact in (
            ("when", step.get("when", {})),
            ("unless", step.get("unless", {})),
        ):
            facts = (f"{fact} is {' or '.join(globs)}" for fact, globs in globs_by_fact.items())
            if condition := " and ".join(facts):
                say(f"   {key} {condition}")
        over = "".join(f", over {origin}" for origin in reversed(step["overrides"]))
        flow(f"from {step['origin']} ({step['path']}:{step['line']}){over}", "dim", "   ")


def _instructions(step: WorkflowStep) -> None:
    for line in step.get("do", "").splitlines():
        flow(line, lead="   ")
    if step["provider"]:
        flow(f"uses {step['uses']}: {tool_in_words(step['provider'])}", lead="   ")
    elif "uses" in step:
        how = f"jarvis provider set {step['uses'].partition('.')[0]} TOOL"
        flow(f"uses {step['uses']}, which has no provider yet: `{how}`", lead="   ")


def _progress(run: WorkflowRun) -> None:
    ending = "" if run["status"] == "open" else f", is {run['status']}"
    say(f"Run {run['run']} of {run['workflow']}, started by {run['starter']}{ending}.", "bold")
    for step in run["steps"]:
        deeds = (
            ("approved", step["approved_by"], step["approved_at"]),
            ("done", step["done_by"], step["done_at"]),
        )
        record = [f"{deed} by {who} at {local_time(at)}" for deed, who, at in deeds if who and at]
        record += filter(None, (step["note"], "" if step["applies"] else "does not apply"))
        mark = "→" if step == run["next"] else "✓" if step["done_by"] else "·"
        name = step["id"] + " (gate)" * ("gate" in step)
        flow(f"{name}{': ' if record else ''}{'; '.join(record)}", lead=f" {mark} ")
    if not (due := run["next"]):
        return
    say(f"\nNext: {due['id']}", "bold")
    if _waits(due):
        who = " or ".join(run["approvers"][:5]) or f"{run['starter']}, at a terminal,"
        flow(f"Do not begin it until {who} has run `jarvis workflow approve {run['run']}`.")
    _instructions(due)
    if not _waits(due):
        say(f"When it is done: `jarvis workflow done {run['run']} --step {due['id']}`")


def _waits(step: RunStep) -> bool:
    return "gate" in step and not step["approved_by"]
