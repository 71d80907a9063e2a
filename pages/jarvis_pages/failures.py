"""The error pages."""

import logging
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from jarvis_core.errors import NotAllowedError, NotFoundError, OutdatedError, UnreachableError
from jarvis_pages import addresses, templating

_log = logging.getLogger(__name__)


def no_route(request: Request, error: Exception) -> Response:
    status = error.status_code if isinstance(error, HTTPException) else 404
    if status == 405:
        said = "The pages only read. A memory is changed in git."
        return _page(405, "Nothing can be changed here", said)
    path = request.url.path
    if path.endswith("/"):
        address = request.url.replace(scheme="", netloc="", path=path.rstrip("/"))
        return RedirectResponse(addresses.local(str(address)))
    said = "There is no page at this address. An MCP client needs the address /mcp."
    return _page(status, "Not found", said)


def failed(request: Request, error: Exception, **frame: Any) -> Response:
    if isinstance(error, UnreachableError | NotAllowedError | OutdatedError):
        # The cause names the spine's address and the server's credential, so it goes to the log.
        _log.error("%s", error)
        said = "The server cannot use its spine. Try again; if it lasts, tell whoever runs it."
        response = _page(503, "The spine does not answer", said, **frame)
        response.headers["Retry-After"] = "10"
        return response
    if isinstance(error, NotFoundError):
        return _page(404, "Not found", str(error), **frame)
    return _page(400, "This cannot be shown", str(error), **frame)


def unconfirmed(request: Request, error: Exception) -> Response:
    """The visit stays, and goes on once the identity provider confirms the person."""
    return _page(503, "The identity provider does not answer", str(error))


def crashed(request: Request, error: Exception) -> Response:
    return _page(
        500, "This page failed", "That is a bug in Jarvis. The server's log has the cause."
    )


def _page(status: int, heading: str, said: str, **frame: Any) -> Response:
    return templating.page("failure.html", status, heading=heading, said=said, **frame)
