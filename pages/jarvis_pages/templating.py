"""Fills the templates. Every value is escaped, unless it is Markup."""

import zlib
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from starlette.responses import HTMLResponse

from jarvis_core import invisible
from jarvis_pages import addresses, wording

_HERE = Path(__file__).parent


def _visible(value: object) -> object:
    """Agents are never handed invisible characters, and in a page they could reorder the text."""
    if isinstance(value, Markup):
        return Markup(invisible.removed(str(value)))
    return invisible.removed(value) if isinstance(value, str) else value


_TEMPLATES = Environment(
    loader=FileSystemLoader(_HERE / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    finalize=_visible,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= wording.FILTERS
_TEMPLATES.globals |= {
    "to": addresses,
    "edition": zlib.crc32(b"".join(map(Path.read_bytes, sorted(_HERE.glob("static/*"))))),
    "person": None,
    "project": None,
}


def page(template: str, status: int, /, **values: Any) -> HTMLResponse:
    return HTMLResponse(_TEMPLATES.get_template(template).render(values), status)
