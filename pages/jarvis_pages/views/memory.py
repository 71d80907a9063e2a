"""One memory: its text now or on a date, who wrote each line, its revisions and its code."""

from functools import partial
from itertools import groupby

from markupsafe import Markup
from starlette.responses import RedirectResponse, Response

from jarvis_core.rows.pages import Change, Memory
from jarvis_pages import addresses, differences
from jarvis_pages.reading import Reading
from jarvis_sync import rendering

_BLAMED_LINES = 1000  # on one page


def find(reading: Reading) -> Response:
    target = reading.request.path_params["target"]
    found = reading.call("page_memory", project=reading.project, target=target)
    return RedirectResponse(addresses.memory(found["memory"], on=reading.asked("on")), 303)


def text(reading: Reading) -> Response:
    on = reading.asked("on")
    found = _read(reading, on)
    memory, address_of = found["memory"], partial(_address_of, found, on)
    findings = []
    if not (on or found["deleted"]):
        findings = reading.call(
            "page_memory_findings", project=reading.project, target=_target(reading)
        )
    return reading.page(
        "memory/text.html",
        **found,
        findings=findings,
        on=on,
        prose=Markup(rendering.render(memory["body"], address_of, title=memory["title"])),
        properties=[(key, Markup(html)) for key, html in rendering.properties(memory, address_of)],
    )


def blame(reading: Reading) -> Response:
    found, pager = _read(reading), reading.pager(_BLAMED_LINES)
    if not _has_file(found):
        return _instead(found)
    lines = reading.call("blame", project=reading.project, target=_target(reading))
    shown = lines[pager.skip : pager.end]
    runs = [list(run) for _, run in groupby(shown, lambda line: (line["commit"], line["at"]))]
    return reading.listing("memory/blame.html", pager, runs, **found, runs=runs, total=len(lines))


def history(reading: Reading) -> Response:
    found, pager = _read(reading), reading.pager(10)
    listed = reading.call(
        "page_changes", project=reading.project, target=_target(reading), **pager.arguments
    )
    changes = [(change, _differences(change)) for change in listed["changes"]]
    return reading.listing("memory/history.html", pager, changes, **found, changes=changes)


def code(reading: Reading) -> Response:
    found, pager = _read(reading), reading.pager(50)
    if not _has_file(found):
        return _instead(found)
    lines = reading.call("citing_code", project=reading.project, target=_target(reading))
    files = [
        (path, [each["line"] for each in cited])
        for path, cited in groupby(lines, lambda each: each["path"])
    ]
    shown = files[pager.skip : pager.end]
    return reading.listing("memory/code.html", pager, shown, **found, files=shown, total=len(files))


def _has_file(found: Memory) -> bool:
    return bool(found["revisions"]) and not found["deleted"]


def _instead(found: Memory) -> Response:
    """Leads to the text, since a deleted memory or an imported node has no blame and no code."""
    return RedirectResponse(addresses.memory(found["memory"]), 303)


def _target(reading: Reading) -> str:
    return f"id:{reading.request.path_params['id']}"


def _read(reading: Reading, on: str | None = None) -> Memory:
    return reading.call("page_memory", project=reading.project, target=_target(reading), as_of=on)


def _address_of(found: Memory, on: str | None, target: str) -> str | None:
    """A link in a past text stays on that date."""
    project = found["memory"]["project"]
    if target in found["targets"]:
        return addresses.memory({"project": project, "id": found["targets"][target]}, on=on)
    return None


def _differences(change: Change) -> list[list[differences.Line]]:
    return differences.between(
        change["body_before"], change["body"], change["body_line_before"], change["body_line"]
    )
