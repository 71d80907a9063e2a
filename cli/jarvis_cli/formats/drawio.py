"""A module's story as a draw.io file: a row of cards for each day, read like lines of text."""

from __future__ import annotations

import html
import re
import textwrap
import unicodedata
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple
from xml.etree import ElementTree

from jarvis_cli.output import harmless, local_time
from jarvis_sync.exchange import note_file

if TYPE_CHECKING:
    from jarvis_core.rows.notes import Note

_ACROSS, _WIDTH, _GAP, _MARGIN, _DAY_WIDTH = 4, 280, 40, 20, 110
_PADDING, _LINE = 10, 16
_COLUMNS = 38  # of average letters, with room to spare, that fit a card at 12 px
_MOST_FILES = 5
_COLOURS = {  # fill and border
    "decision": ("#dae8fc", "#6c8ebf"),
    "gotcha": ("#f8cecc", "#b85450"),
    "progress": ("#fff2cc", "#d6b656"),
    "knowledge": ("#e1d5e7", "#9673a6"),
    "convention": ("#ffe6cc", "#d79b00"),
    "workdone": ("#d5e8d4", "#82b366"),
}
_GREY = ("#f5f5f5", "#999999")
_TEXT = "html=1;whiteSpace=wrap;align=left;verticalAlign=top;fontColor=#1a1a1a;"


class _Card(NamedTuple):
    label: str  # HTML
    height: int
    style: str


def story(title: str, events: list[Note]) -> str:
    document = ElementTree.Element("mxfile")
    diagram = ElementTree.SubElement(document, "diagram", id="story", name=_plain(title))
    root = ElementTree.SubElement(ElementTree.SubElement(diagram, "mxGraphModel", page="0"), "root")
    ElementTree.SubElement(root, "mxCell", id="0")
    ElementTree.SubElement(root, "mxCell", {"id": "1", "parent": "0"})
    heading = html.escape(_plain(title))
    whole_width = _DAY_WIDTH + _ACROSS * (_WIDTH + _GAP) - _GAP
    _box(
        root,
        "title",
        heading,
        "text;html=1;fontSize=20;fontStyle=1;",
        _MARGIN,
        _MARGIN,
        whole_width,
        40,
    )

    top, number = _MARGIN + 60, 0
    for day, same_day in groupby(events, lambda event: local_time(event["at"], "%Y-%m-%d")):
        style = "text;html=1;fontSize=14;fontStyle=1;verticalAlign=top;"
        _box(root, f"day-{number}", day, style, _MARGIN, top, _DAY_WIDTH - 10, 30)
        cards = [_card(event) for event in same_day]
        for start in range(0, len(cards), _ACROSS):
            row = cards[start : start + _ACROSS]
            height = max(card.height for card in row)
            for column, card in enumerate(row):
                left = _MARGIN + _DAY_WIDTH + column * (_WIDTH + _GAP)
                _box(root, f"card-{number}", card.label, card.style, left, top, _WIDTH, height)
                if number:
                    _arrow(root, number, starts_a_row=not column)
                number += 1
            top += height + _GAP
    ElementTree.indent(document)
    return ElementTree.tostring(document, encoding="unicode")


def _card(note: Note) -> _Card:
    first, _, rest = note["text"].partition("\n")
    title = note.get("title") or first
    text = rest if title == first else note["text"]
    files = note.get("files", [])
    more = [f"and {len(files) - _MOST_FILES} more"] if files[_MOST_FILES:] else []
    refs = dict.fromkeys([*note_file.tickets(note["key"]), *note["refs"]])
    tickets = [ref for ref in refs if not re.fullmatch("[0-9a-f]{40,64}", ref)]
    whose = [note["author"]] if note.get("teammate") else []
    fate = note.get("retired") or note.get("promoted_to")
    reason = note.get("reason")
    blocks = [
        ("color:#555555", _lines(" · ".join([note["kind"], *tickets[:3], *whose]), 2)),
        ("font-weight:bold", _lines(title, 5, _COLUMNS - 3)),
        ("", _lines(text, 6)),
        ("font-style:italic", _lines(f"Why: {reason}" if reason else "", 6)),
        ("font-family:monospace;font-size:11px", [*map(_path, files[:_MOST_FILES]), *more]),
        ("color:#a00000", _lines(fate["warning"] or "" if fate else "", 3)),
    ]
    shown = [(style, lines) for style, lines in blocks if lines]
    label = "".join(
        f'<div style="line-height:{_LINE}px;margin-bottom:4px;{style}">'
        f"{'<br>'.join(map(html.escape, lines))}</div>"
        for style, lines in shown
    )
    is_withdrawn = bool(note.get("retired"))
    fill, border = _GREY if is_withdrawn else _COLOURS.get(note["kind"], _GREY)
    style = (
        f"rounded=1;absoluteArcSize=1;arcSize=12;{_TEXT}spacing={_PADDING};fontSize=12;"
        f"fillColor={fill};strokeColor={border};dashed={int(is_withdrawn)};"
    )
    return _Card(label, sum(len(lines) * _LINE + 4 for _, lines in shown) + 2 * _PADDING + 6, style)


def _lines(text: str, most: int, columns: int = _COLUMNS) -> list[str]:
    """The lines are broken here, since a card's height must be known before draw.io draws it."""
    text = _plain(text[:2000])
    widths = (
        1.9 if unicodedata.east_asian_width(c) in "WF" else 1.4 if c.isupper() else 1 for c in text
    )
    fitting = int(columns * len(text) / (sum(widths) or 1))
    lines = textwrap.wrap(text, fitting or 1)
    return [*lines[: most - 1], f"{lines[most - 1][:-1]}…"] if lines[most:] else lines


def _path(path: str) -> str:
    """The end of a path says the most."""
    path = _plain(path)
    return path if len(path) <= _COLUMNS else f"…{path[1 - _COLUMNS :]}"


def _plain(text: str) -> str:
    """One line, without the characters that XML cannot hold."""
    return re.sub("[\ufffe\uffff]", "", harmless(" ".join(text.split())))


def _box(root: ElementTree.Element, name: str, label: str, style: str, *place: int) -> None:
    cell = ElementTree.SubElement(
        root, "mxCell", {"parent": "1"}, id=name, value=label, style=style, vertex="1"
    )
    sizes = dict(zip(("x", "y", "width", "height"), map(str, place), strict=True))
    ElementTree.SubElement(cell, "mxGeometry", sizes | {"as": "geometry"})


def _arrow(root: ElementTree.Element, number: int, *, starts_a_row: bool) -> None:
    """To the next card. One that starts a row is reached through the gap above that row."""
    sides = "exitX=1;exitY=0.5;entryX=0;entryY=0.5;"
    if starts_a_row:
        sides = "edgeStyle=elbowEdgeStyle;elbow=vertical;exitX=0.5;exitY=1;entryX=0.5;entryY=0;"
    ends = {"source": f"card-{number - 1}", "target": f"card-{number}"}
    style = f"{sides}rounded=1;strokeColor=#888888;"
    cell = ElementTree.SubElement(
        root, "mxCell", ends | {"parent": "1"}, id=f"arrow-{number}", style=style, edge="1"
    )
    ElementTree.SubElement(cell, "mxGeometry", {"relative": "1", "as": "geometry"})
