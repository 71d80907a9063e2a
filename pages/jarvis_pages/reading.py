"""One request of a signed-in person. A view reads the spine through it, and so as that person."""

from collections.abc import Awaitable, Callable, Sized
from typing import Any
from urllib.parse import quote

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from jarvis_core.errors import JarvisError, nul_refusal
from jarvis_pages import addresses, failures, templating
from jarvis_pages.paging import Pager
from jarvis_pages.visits import Visit, Visits
from jarvis_signin import credentials


class Reading:
    def __init__(self, request: Request, visit: Visit) -> None:
        self.request = request
        self.spine = credentials.reader(visit.viewer)
        self.call = self.spine.call
        self.project: str = request.path_params.get("project", "")
        self.projects = self.call("projects")
        # What the frame around every page shows.
        self.frame: dict[str, Any] = {
            "person": visit.person,
            "projects": self.projects,
            "project": next((each for each in self.projects if each["name"] == self.project), None),
        }

    def asked(self, name: str) -> str | None:
        """A value of the query. A form sends its empty fields too, which count as not given."""
        return self.request.query_params.get(name, "").strip() or None

    def pager(self, size: int = 25) -> Pager:
        return Pager.of(_path(self.request), self.request.query_params, size)

    def page(self, template: str, /, **values: Any) -> Response:
        return templating.page(template, 200, **self.frame | values)

    def listing(self, template: str, pager: Pager, rows: Sized, /, **values: Any) -> Response:
        """A page of a list, or a notice if the list has fewer pages by now."""
        if pager.number > 1 and not len(rows):
            return self.page("past_the_end.html", pager=pager)
        return self.page(template, pager=pager, **values)


View = Callable[[Reading], Response]


def for_visitors(visits: Visits, view: View) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        visit = await visits.of(request)
        if visit is None:
            here = f"{_path(request)}?{request.url.query}".removesuffix("?")
            return RedirectResponse(addresses.at("/login", next=here != "/" and here), 303)
        response = await run_in_threadpool(_answer, request, visit, view)
        if visit.renewed:
            visits.keep(response, visit.renewed)
        return response

    return endpoint


def _answer(request: Request, visit: Visit, view: View) -> Response:
    """A failure is answered here, since that answer too must carry renewed tokens."""
    frame: dict[str, Any] = {}
    try:
        reading = Reading(request, visit)
        frame = reading.frame
        if any("\0" in text for text in (request.scope["path"], *request.query_params.values())):
            raise nul_refusal()
        return view(reading)
    except JarvisError as error:
        return failures.failed(request, error, **frame)


def _path(request: Request) -> str:
    return quote(request.scope["path"], safe="/@:")
