"""`mcp`. The SDK is imported where it is needed: it takes over a second."""

import gc
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from jarvis_cli.options import Json
from jarvis_cli.output import say, show, tell, warn
from jarvis_core import resident, tie
from jarvis_core.errors import JarvisError, UsageError
from jarvis_core.project import Checkout

DEFAULT_PORT = 8484


def mcp(
    http: Annotated[bool, typer.Option("--http", help="Serve HTTP at /mcp, not stdio.")] = False,
    port: Annotated[
        int | None,
        typer.Option(
            min=0, max=65535, help=f"The port; by default, {DEFAULT_PORT}. 0 takes a free one."
        ),
    ] = None,
    public_url: Annotated[
        str | None, typer.Option(help="The https address of the tunnel or proxy in front.")
    ] = None,
    host: Annotated[
        str | None, typer.Option(help="What to listen on; by default, 127.0.0.1.")
    ] = None,
    project: Annotated[
        str | None,
        typer.Option(help="The tools' project, or * for all; by default, this repository's."),
    ] = None,
    as_json: Json = False,
    agent_tools: Annotated[
        bool,
        typer.Option("--agent-tools", help="Serve the tools that save notes and handoffs instead."),
    ] = False,
) -> None:
    """Serve the memories, read-only, to Claude, ChatGPT and other MCP clients."""
    if agent_tools and (http or (port, public_url, host) != (None, None, None)):
        raise UsageError(
            "--agent-tools serves stdio only.", "`jarvis serve` offers them at /mcp/agent."
        )
    tie.enter(tie.MACHINE if http else os.environ.get("CLAUDE_PROJECT_DIR") or ".")
    if http:
        port = DEFAULT_PORT if port is None else port
        _serve_http(host or "127.0.0.1", port, public_url, project, as_json)
    elif (port, public_url, host) != (None, None, None):
        raise UsageError("--port, --host and --public-url are for HTTP.", "Add --http.")
    elif agent_tools:
        _serve_agent_tools(project)
    else:
        _serve_stdio(project)


def _serve_stdio(project: str | None) -> None:
    from jarvis_mcp.server import Server

    if sys.stdin.isatty():
        tell("Waiting for an MCP client on stdin. `jarvis mcp --http` serves one over HTTP.")
    checkout = _checkout()
    own = _project_of(checkout)
    beside = checkout if own and project in (None, own) else None
    server = Server(resident.reader, project or own, checkout=beside)
    gc.freeze()  # or a full collection would go through all of the SDK's objects during a call
    server.run("stdio")


def _serve_agent_tools(project: str | None) -> None:
    if project == "*":
        raise UsageError("--agent-tools works in one project at a time.", "Name one, or none.")
    from jarvis_agent_tools.stdio import Session

    if sys.stdin.isatty():
        tell("Waiting for an MCP client on stdin. `jarvis serve` serves one over HTTP.")
    checkout = _checkout()
    own = _project_of(checkout)
    Session(project or own, checkout, own).serve()


def _checkout() -> Checkout | None:
    return Checkout.of_project(Path(os.environ.get("CLAUDE_PROJECT_DIR") or "."))


def _project_of(checkout: Checkout | None) -> str | None:
    """The checkout's project.

    A broken project file gives only a warning, because the server is still of use: each tool call
    can name a project.
    """
    try:
        project_file = checkout.project_file(or_last_good=True) if checkout else None
    except JarvisError as error:
        warn(str(error))
        return None
    return project_file.project if project_file else None


def _serve_http(
    host: str, port: int, public_url: str | None, project: str | None, as_json: bool
) -> None:
    from jarvis_signin import credentials
    from jarvis_signin.site import Site, local_origin, origin_of, public_origin

    public = public_origin(host, public_url)
    workspace, warnings = credentials.check()
    if project not in (None, "*"):
        credentials.reader(None).call("rules", project=project)  # refuses an unknown project

    from jarvis_mcp.http import app, running

    running.exit_on_signal()
    with running.listen(host, port) as listener:
        local = local_origin(host, listener.getsockname()[1])
        site = Site(public or origin_of(local, "--host"), workspace)
        built = app.build(site, project)
        for warning in warnings:
            warn(warning)
        about = {"url": site.resource, "listening": local, "workspace": workspace}
        show(about, as_json, lambda _: say(f"Serving workspace {workspace} at {site.resource}"))
        behind = f"Point the tunnel at {local}. " if public_url else ""
        making = f"`jarvis token create --name NAME --role mcp --workspace {workspace}`"
        tell(f"{behind}Clients sign in with a token from {making}.")
        running.serve(built, listener)
