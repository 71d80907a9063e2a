"""Builds the pages: which view answers which address, and the headers of every answer."""

from contextlib import suppress
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.responses import RedirectResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from jarvis_core.client import connect
from jarvis_core.errors import JarvisError
from jarvis_core.project import Checkout
from jarvis_pages import addresses, failures
from jarvis_pages.headers import SecurityHeaders
from jarvis_pages.login import Login
from jarvis_pages.reading import View, for_visitors
from jarvis_pages.views import findings, graph, memory, overview, search, use, work
from jarvis_pages.visits import Visits
from jarvis_signin.oidc import SignInError
from jarvis_signin.site import Site

_VIEWS: dict[str, View] = {
    "/": overview.front,
    "/projects": overview.projects,
    "/p/{project}": overview.overview,
    "/p/{project}/changes": overview.changes,
    "/p/{project}/memories": search.search,
    "/p/{project}/memories/{id:int}": memory.text,
    "/p/{project}/memories/{id:int}/blame": memory.blame,
    "/p/{project}/memories/{id:int}/history": memory.history,
    "/p/{project}/memories/{id:int}/code": memory.code,
    "/p/{project}/find/{target:path}": memory.find,
    "/p/{project}/findings": findings.findings,
    "/p/{project}/use": use.use,
    "/p/{project}/notes": work.notes,
    "/p/{project}/note": work.note,
    "/p/{project}/handoffs": work.handoffs,
    "/p/{project}/graph": graph.graph,
}


def build(site: Site) -> Starlette:
    visits = Visits(site)
    app = Starlette(
        routes=[
            *(Route(path, for_visitors(visits, view)) for path, view in _VIEWS.items()),
            *Login(site, visits).routes(),
            Route("/favicon.ico", RedirectResponse("/static/icon.svg")),  # for the graph's page
            Mount("/static", StaticFiles(directory=Path(__file__).parent / "static")),
        ],
        middleware=[Middleware(SecurityHeaders)],
        exception_handlers={
            HTTPException: failures.no_route,
            JarvisError: failures.failed,
            SignInError: failures.unconfirmed,
            500: failures.crashed,
        },
    )
    # Starlette's own redirect names the address that the proxy called, not the public one.
    app.router.redirect_slashes = False
    return app


def owner_link(site: Site) -> str:
    """An address that signs in, once, the person that this machine's commands act as.

    If the server runs in a checkout, it leads to the overview of that project.
    """
    status = connect(is_resident=True).call("status", project=_project_here())
    onward = addresses.project(status["project"]) if status["project"] else "/"
    return Visits(site).invitation(status["principal"], onward)


def _project_here() -> str | None:
    with suppress(JarvisError):  # with a broken project file, the link leads to all projects
        checkout = Checkout.of_project(Path())
        if project_file := checkout and checkout.project_file(or_last_good=True):
            return project_file.project
    return None
