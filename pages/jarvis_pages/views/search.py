"""The memories: all of them, or those that a search finds."""

from starlette.responses import Response

from jarvis_pages.reading import Reading


def search(reading: Reading) -> Response:
    pager, query = reading.pager(), reading.asked("q")
    filters = {name: reading.asked(name) for name in ("tier", "type", "status", "topic")}
    everywhere = reading.asked("in") == "all"
    found = reading.call(
        "page_memories",
        project=reading.project,
        query=query,
        all_projects=everywhere,
        **filters,
        **pager.arguments,
    )
    return reading.listing(
        "search.html",
        pager,
        found["memories"],
        query=query,
        filters=filters,
        everywhere=everywhere,
        **found,
    )
