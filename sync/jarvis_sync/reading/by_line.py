"""Release 0.1.0's functions over a list of lines. They parse the lines again; Jarvis uses none."""

from collections.abc import Collection, Iterator

from jarvis_core.rows.publishing import StatedLink
from jarvis_sync.reading import links, status_places, summary
from jarvis_sync.reading.keys import Keys
from jarvis_sync.reading.markdown import Line, Page
from jarvis_sync.reading.succession import Statement


def _page(lines: list[Line]) -> Page:
    texts = dict(lines)
    numbers = range(min(texts, default=1), max(texts, default=0) + 1)
    return Page("\n".join(texts.get(number, "") for number in numbers), numbers.start)


def heading_at(lines: list[Line], index: int) -> str | None:
    blocks = _page(lines[max(index - 1, 0) : index + 2]).blocks
    own = (block for block in blocks if block.starts_section and block.line == lines[index].number)
    return next((block.text for block in own), None)


def first_heading(lines: list[Line]) -> str | None:
    return next((block.text for block in _page(lines).blocks if block.starts_section), None)


def first_sentence(lines: list[Line]) -> str:
    return summary.description(_page(lines))


def targets(text: str) -> Iterator[str]:
    return (target for _, target in Page(text.lstrip()).links())


def status_lines(lines: list[Line]) -> list[Line]:
    return next(iter(status_places.places(status_places.entries(_page(lines)))), [])


def gather(
    path: str, keys: Keys, relations: Collection[str], lines: list[Line], stated: list[Statement]
) -> list[StatedLink]:
    return links.stated_links(path, keys, relations, _page(lines), stated)
