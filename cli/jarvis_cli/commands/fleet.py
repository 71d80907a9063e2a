"""`agents` and `message`."""

from collections.abc import Sequence
from typing import Annotated

import typer

from jarvis_cli import writing
from jarvis_cli.here import current_project, own_session, session_here
from jarvis_cli.options import AllProjects, Json, Project
from jarvis_cli.output import as_written_by, count, local_time, say, show, table
from jarvis_cli.writing import AllowSecrets
from jarvis_core.client import connect
from jarvis_core.errors import UsageError
from jarvis_core.rows.presence import Message

agents_app = typer.Typer(name="agents")
message_app = typer.Typer(name="message", help="Tell other agents something.")

Session = Annotated[
    str | None, typer.Option(help="Your agent's session id; by default, the one this runs in.")
]


@agents_app.callback(invoke_without_command=True)
def agents(
    context: typer.Context,
    all_projects: AllProjects = False,
    project: Project = None,
    as_json: Json = False,
) -> None:
    """List who is at work, on which branch, task and files."""
    if context.invoked_subcommand:  # `jarvis agents --project NAME task …`
        context.default_map = {"task": {"project": project, "as_json": as_json}}
        return
    home = None if all_projects else current_project(project)
    active = connect().call("agents", project=home, all_projects=all_projects)
    rows = (
        [
            a["id"],
            f"{a['agent']} of {a['name']}",
            a["project"],
            a["branch"],
            a["task"],
            _some(a["files"]),
        ]
        for a in active
    )
    headers = ["Id", "Agent", "Project", "Branch", "Task", "Files"]
    show(active, as_json, lambda _: table(headers, rows, empty="No agent is at work."))


@agents_app.command()
def task(
    text: Annotated[str, typer.Argument(help="What you are working on; empty clears it.")],
    session: Session = None,
    allow_secrets: AllowSecrets = False,
    project: Project = None,
    as_json: Json = False,
) -> None:
    """Say what this agent is working on."""
    home = current_project(project)
    session = session or session_here(home)
    if session is None:
        raise UsageError("No agent session is open in this worktree.", "Name one with --session.")
    writing.refuse_credentials("task", text, allow=allow_secrets)
    saved = connect().call("set_task", project=home, session=session, task=text)
    show(saved, as_json, lambda _: say(f"Agent {saved['id']}: {saved['task'] or 'no task'}"))


@message_app.command()
def send(
    text: Annotated[str, typer.Argument(help="The message.")],
    to: Annotated[
        str | None,
        typer.Option(
            metavar="AGENT", help="Its id, session or token name; by default, all agents."
        ),
    ] = None,
    session: Session = None,
    allow_secrets: AllowSecrets = False,
    project: Project = None,
    as_json: Json = False,
) -> None:
    """Send a message to agents that are at work now."""
    home = current_project(project)
    writing.refuse_credentials("message", text, allow=allow_secrets)
    sent = connect().call(
        "send_message",
        project=home,
        text=text,
        recipient=None if to == "all" else to,
        session=session or own_session(home),
    )
    words = f"Message {sent['id']} waits for {count(len(sent['recipients']), 'agent')}."
    show(sent, as_json, lambda _: say(words))


@message_app.command("list")
def list_messages(project: Project = None, as_json: Json = False) -> None:
    """List the last messages that you sent or were sent."""
    messages = connect().call("messages", project=current_project(project))
    rows = (
        [m["id"], local_time(m["at"]), m["from"], _some(m["waiting"]), _text(m)] for m in messages
    )
    headers = ["Id", "Sent", "From", "Waits for", "Message"]
    show(messages, as_json, lambda _: table(headers, rows, empty="No messages."))


def _text(message: Message) -> str:
    return as_written_by(message["from"], message["text"], is_teammate=message.get("teammate"))


def _some(items: Sequence[object]) -> str:
    more = f" and {len(items) - 3} more" if len(items) > 3 else ""
    return ", ".join(map(str, items[:3])) + more
