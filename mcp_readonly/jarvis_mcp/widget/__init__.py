"""The graph as one page that needs no network: an MCP App, or a file to open in a browser."""

import base64
import hashlib
import json
import re
from collections.abc import Mapping
from importlib.resources import files

# The page's scripts are joined in this order, and share one scope.
_SCRIPTS = "elements kinds graph layout drawing viewport prose reader legend host view main"
_STYLES = "page drawing reader"


def page(data: Mapping[str, object] | None = None) -> str:
    """With no data, the MCP App. With a result of `api.graph`, the page that shows it.

    A node of `data` may carry a `body`, and `body_cut` if that is only its beginning.
    """
    library = _library()
    script = "\n".join(_read(f"{name}.js") for name in _SCRIPTS.split())
    style = "\n".join(_read(f"{name}.css") for name in _STYLES.split())
    parts = {
        # The MCP App gets no content security policy: the host sets one, and may add scripts.
        "policy": "" if data is None else _policy(library, script),
        "style": f"<style>\n{style}</style>",
        "data": f'<script type="application/json" id="data">{_inert_json(data)}</script>',
        "scripts": f'<script>{library}</script>\n<script type="module">{script}</script>',
    }
    # One pass, so that nothing in a part is taken for a slot.
    return re.sub(r"<!-- slot: (\w+) -->", lambda slot: parts[slot[1]], _read("page.html"))


def _read(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")


def _library() -> str:
    """dagre's code, with the licence that every copy must carry, and without its source map."""
    code = _read("vendor/dagre.min.js").partition("/*! For license")[0]
    return f"/* dagre\n\n{_read('vendor/dagre.LICENSE')}*/\n{code}"


def _inert_json(data: object) -> str:
    """JSON with every `<` escaped, so that a title cannot close the script element."""
    return json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")


def _policy(*scripts: str) -> str:
    digests = (base64.b64encode(hashlib.sha256(each.encode()).digest()) for each in scripts)
    allowed = " ".join(f"'sha256-{digest.decode()}'" for digest in digests)
    rules = f"default-src 'none'; style-src 'unsafe-inline'; script-src {allowed}"
    return f'<meta http-equiv="Content-Security-Policy" content="{rules}">'
