"""The graph. Its page fills the window, and brings its own script and content security policy."""

from starlette.responses import Response

from jarvis_mcp.widget import served
from jarvis_pages import addresses
from jarvis_pages.reading import Reading


def graph(reading: Reading) -> Response:
    return served.respond(
        reading.request.query_params,
        reading.spine,
        reading.project,
        home=addresses.project(reading.project),
        page_of=addresses.memory,
    )
