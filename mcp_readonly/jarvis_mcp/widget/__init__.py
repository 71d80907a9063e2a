"""The graph as one page: an MCP App, a file to open in a browser, or a page of a site."""

import base64
import hashlib
import json
import re
from collections.abc import Callable, Mapping
from functools import cache
from importlib.resources import files
from typing import Any

from jarvis_mcp.widget import reading

# The page's scripts are joined in this order, and share one scope.
_SCRIPTS = (
    "elements kinds graph layout scene drawing viewport text reader legend finder trail host "
    "sources view main"
)
_STYLES = "page drawing reader text finder"
# The keys of a node that the page uses.
_CARD = "id project kind title description status stale warning name path tier page"


def page(
    data: Mapping[str, Any] | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> str:
    """With no data, the MCP App. With a result of `api.graph` or `api.graph_view`, its page.

    A node of `data` may carry a `body`, and `body_cut` if that is only its beginning. `progress`
    is told how many nodes are done.
    """
    parts = {
        # The MCP App gets no content security policy: the host sets one, and may add scripts.
        "policy": "",
        "style": f"<style>{_style()}</style>",
        "scripts": f'<script>{_library()}</script>\n<script type="module">{_script()}</script>',
    }
    if data is not None:
        rules = policy(is_served="site" in data)
        parts["policy"] = f'<meta http-equiv="Content-Security-Policy" content="{rules}">'
        lists: dict[str, list[object]] = {key: [] for key in ("nodes", "others") if key in data}
        nodes = [(key, node) for key in lists for node in data[key]]
        for done, (key, node) in enumerate(nodes, 1):
            lists[key].append(_embedded(node))
            progress(done, len(nodes))
        data = {**data, **lists}
    parts["data"] = f'<script type="application/json" id="data">{_inert_json(data)}</script>'
    # One pass, so that nothing in a part is taken for a slot.
    return re.sub(r"<!-- slot: (\w+) -->", lambda slot: parts[slot[1]], _read("page.html"))


@cache
def policy(*, is_served: bool) -> str:
    """Allows the page's own scripts and style by their hashes, and requests only to its server."""
    return (
        f"default-src 'none'; script-src {_hash(_library())} {_hash(_script())}; "
        f"style-src {_hash(_style())}; base-uri 'none'; form-action 'none'"
    ) + ("; connect-src 'self'; img-src 'self'" if is_served else "")


def _embedded(node: Mapping[str, Any]) -> dict[str, Any]:
    card = {key: node[key] for key in _CARD.split() if key in node}
    return card | {"reading": reading.of_node(node)} if "body" in node else card


def _read(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")


@cache
def _script() -> str:
    return "\n".join(_read(f"{name}.js") for name in _SCRIPTS.split())


@cache
def _style() -> str:
    return "\n".join(_read(f"{name}.css") for name in _STYLES.split())


@cache
def _library() -> str:
    """dagre's code, with the licence that every copy must carry, and without its source map."""
    code = _read("vendor/dagre.min.js").partition("/*! For license")[0]
    return f"/* dagre\n\n{_read('vendor/dagre.LICENSE')}*/\n{code}"


def _inert_json(data: object) -> str:
    """JSON with every `<` escaped, so that a title cannot close the script element."""
    return json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
