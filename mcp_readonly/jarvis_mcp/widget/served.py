"""The graph as a page of a site. It holds no texts, and asks its own address for what it needs."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from starlette.responses import HTMLResponse, JSONResponse, Response

from jarvis_core.client import Client
from jarvis_core.errors import JarvisError, NotFoundError, UnreachableError
from jarvis_mcp.widget import page, policy, reading

# Gives the address of a node's own page, or None if it has none.
PageOf = Callable[[Mapping[str, Any]], str | None]

_MOST_HITS = 30


def respond(
    query: Mapping[str, str], client: Client, project: str, *, home: str, page_of: PageOf
) -> Response:
    """Answers a GET. `?target=`, `direction=` choose the picture; `home` is where it links back to.

    The page brings its own content security policy, which the site must not replace.
    """
    if "ask" not in query:
        target, direction = query.get("target") or None, query.get("direction", "around")
        graph = client.call("graph", project=project, target=target, direction=direction)
        site = {"home": home, "project": project}
        text = page({**graph, "nodes": _with_pages(graph["nodes"], page_of), "site": site})
        rules = f"{policy(is_served=True)}; frame-ancestors 'none'"
        return HTMLResponse(text, headers={"Content-Security-Policy": rules})
    try:
        return JSONResponse(_answer(query["ask"], query.get("of", ""), client, project, page_of))
    except JarvisError as error:
        status = 503 if isinstance(error, UnreachableError) else 400
        return JSONResponse(
            {"error": str(error)}, 404 if isinstance(error, NotFoundError) else status
        )


def _answer(question: str, of: str, client: Client, project: str, page_of: PageOf) -> object:
    match question:
        case "reading":
            return reading.of_shown(client.call("show", project=project, target=of))
        case "neighbours":
            graph = client.call("graph", project=project, target=of, depth=1)
            return {**graph, "nodes": _with_pages(graph["nodes"], page_of)}
        case "search":
            return client.call("search", query=of, project=project, max_results=_MOST_HITS)
    raise JarvisError("The graph has no such question.", "Ask for reading, neighbours or search.")


def _with_pages(nodes: Sequence[Mapping[str, Any]], page_of: PageOf) -> list[dict[str, Any]]:
    return [{**node, "page": page_of(node)} for node in nodes]
