"""Notes and handoffs."""

from functools import partial

from markupsafe import Markup
from starlette.responses import Response

from jarvis_pages import addresses
from jarvis_pages.reading import Reading
from jarvis_sync import rendering


def notes(reading: Reading) -> Response:
    pager, kind, withdrawn = reading.pager(), reading.asked("kind"), reading.asked("withdrawn")
    found = reading.call(
        "notes",
        project=reading.project,
        kind=kind,
        withdrawn=bool(withdrawn),
        max_results=pager.end + 1,
    )
    shown = found[pager.skip : pager.end]
    return reading.listing(
        "notes.html",
        pager,
        shown,
        notes=shown,
        has_more=len(found) > pager.end,
        kind=kind,
        withdrawn=withdrawn,
    )


def note(reading: Reading) -> Response:
    """The key is in the query, since a key such as `..` cannot be part of a path."""
    found = reading.call("note", project=reading.project, key=reading.asked("key") or "")
    return reading.page("note.html", note=found, prose=partial(_prose, reading.project))


def handoffs(reading: Reading) -> Response:
    pager, found = reading.pager(10), reading.call("handoffs", project=reading.project)
    found.sort(key=lambda handoff: handoff["updated_at"] or "", reverse=True)
    shown = found[pager.skip : pager.end]
    return reading.listing(
        "handoffs.html",
        pager,
        shown,
        handoffs=shown,
        total=len(found),
        prose=partial(_prose, reading.project),
    )


def _prose(project: str, text: str) -> Markup:
    return Markup(rendering.render(text, partial(addresses.named, project), top_level=3))
