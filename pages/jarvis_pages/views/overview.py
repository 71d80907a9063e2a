"""The projects, a project's overview, and its changes."""

from starlette.responses import RedirectResponse, Response

from jarvis_pages import addresses
from jarvis_pages.reading import Reading


def front(reading: Reading) -> Response:
    if len(reading.projects) == 1:
        return RedirectResponse(addresses.project(reading.projects[0]["name"]), 303)
    return projects(reading)


def projects(reading: Reading) -> Response:
    return reading.page("projects.html")


def overview(reading: Reading) -> Response:
    return reading.page("overview.html", **reading.call("page_overview", project=reading.project))


def changes(reading: Reading) -> Response:
    pager = reading.pager()
    found = reading.call("page_changes", project=reading.project, **pager.arguments)
    return reading.listing("changes.html", pager, found["changes"], **found)
