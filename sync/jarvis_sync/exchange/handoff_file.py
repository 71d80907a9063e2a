"""A handoff as Markdown: ours, or a `_memoria.md` that someone kept by hand."""

from __future__ import annotations

import re
import unicodedata
from datetime import date
from typing import TYPE_CHECKING, Any

from jarvis_core.errors import JarvisError
from jarvis_sync.exchange.sections import sections
from jarvis_sync.reading import markdown

if TYPE_CHECKING:
    from jarvis_core.rows.handoffs import Handoff

HEADINGS = {
    "now": "Now",
    "done": "Done",
    "decisions": "Decisions",
    "questions": "Open questions",
    "next": "Next",
    "running": "How to run it",
}
_TEXTS = ("now", "next", "running")  # the other sections are lists
# In English, Spanish and Portuguese, without accents. The first cue that matches a heading wins.
_CUES = {
    "running": r"how to (run|start|test)|running|run it|commands|como (se )?(correr|ejecut|arranc|"
    r"levant|rodar|execut|probar|lanz)|comandos",
    "questions": r"question|blocker|pregunta|duda|pergunta|duvida|questo|bloque|abiert|em aberto",
    "decisions": r"decision|decided|decis",
    "next": r"not (yet )?(done|finished|complet)|to be done|still|remaining|unfinished|incomplet|"
    r"no hecho|sin terminar|falta|next|to ?do\b|"
    r"siguiente|proxim|pendiente|pendencia|pendente|a seguir|por hacer",
    "done": r"done|finished|hecho|complet|realizado|terminado|feito|concluid|histori|log\b",
    "now": r"now|current|status|in progress|doing|ahora|agora|actual|atual|estado|en curso|"
    r"andamento|donde|onde",
}
_BULLET = re.compile(r"(?m)^(?:[-*+]|\d+[.)])[ \t]+(?:\[[ xX]\][ \t]*)?")
_UNTICKED = re.compile(r"(?m)^[-*+] \[ \] .*(?:\n[ \t]+\S.*)*\n?")
_DATE = r"[\[(*`]*(\d{4}[-/]\d\d[-/]\d\d)[\])*`]*"
_REASON = re.compile(
    r"(?i)(?<!\s)\s++[—–-]?\s*+[*_(]*+"
    r"(?:why|reason|por ?qu[eéê]|motivo|raz[oó]n|razão)[*_]*:[*_]*\s*"
)
_FOLDED = re.compile(r"(?m)^_\d+ earlier items?, .* folded\._$")


def render(handoff: Handoff, *, escape: bool = True) -> str:
    """With `escape`, a heading inside a section is written so that it starts no new one."""

    def bullets(lines: list[str], numbered: bool = False) -> str:
        marks = (f"{n}." if numbered else "-" for n in range(1, len(lines) + 1))
        return "\n".join(
            f"{m} {x}".replace("\n", "\n   ") for m, x in zip(marks, lines, strict=True)
        )

    done = bullets([f"{item['date']}: {item['text']}" for item in handoff["done"]])
    if folded := handoff["folded"]:
        span = f"{folded['from']} to {folded['to']}"
        done = f"_{folded['count']} earlier items, {span}, are folded._\n\n{done}".strip()
    decisions = [
        f"{item['date']}: {item['text']}" + (f" Why: {item['reason']}" if item["reason"] else "")
        for item in handoff["decisions"]
    ]
    texts = {
        "now": handoff["now"],
        "next": handoff["next"],
        "running": handoff["running"],
        "done": done,
        "decisions": bullets(decisions),
        "questions": bullets(handoff["questions"], numbered=True),
    }
    title = "# Handoff" + (f": {handoff['module']}" if handoff["module"] else "")
    parts = [
        f"## {heading}\n\n{_escaped(texts[key]) if escape else texts[key]}"
        for key, heading in HEADINGS.items()
        if texts[key]
    ]
    return "\n\n".join([title, *parts])


def _escaped(text: str, *, undo: bool = False) -> str:
    lines = text.split("\n")
    for number, _ in markdown.prose(text, first_line=0):
        lines[number] = re.sub(
            r"^( {0,3})" + ("\\\\" if undo else "") + r"(?=\\*(?:#|--|==))",
            r"\1" if undo else r"\1\\",
            lines[number],
        )
    return "\n".join(lines)


def parse(origin: str, text: str) -> tuple[dict[str, object], list[str]]:
    """The sections as api.save_handoff takes them, and the headings that were filed under Now."""
    parts = sections(text)
    has_title = sum(part.level == 1 for part in parts) == 1 and len(parts) > 2
    pieces: dict[str, list[Any]] = {key: [] for key in HEADINGS}
    strays: list[str] = []
    unknown: list[str] = []
    undone: list[str] = []
    key, key_level = None, 0
    for level, heading, content in parts:
        content = _escaped(content, undo=True)
        is_title = level == 0 or (has_title and level == 1)
        is_nested = key is not None and level > key_level
        if not is_nested:
            key, key_level = None if is_title else _section_of(heading), level
        titled = f"{'#' * max(level, 3)} {heading}\n{content}".rstrip()
        if key is None and content:
            strays.append(content if is_title else titled)
            unknown += [] if is_title else [heading]
        elif key in _TEXTS:
            pieces[key].append(titled if is_nested else content)
        elif key:
            content = _tidied(content)
            if key == "done":  # an unticked box belongs under Next
                undone += _UNTICKED.findall(content)
                content = _UNTICKED.sub("", content)
            pieces[key] += _items(key, content, heading if is_nested else "")
    pieces["now"] += strays
    found: dict[str, Any] = pieces | {key: "\n\n".join(filter(None, pieces[key])) for key in _TEXTS}
    if undone:
        found["next"] = "\n".join(filter(None, [found["next"], *map(str.rstrip, undone)]))
    found = {key: value for key, value in found.items() if value}
    if not found:
        raise JarvisError(f"{origin} holds no text to import.", "See `jarvis handoff export`.")
    return found, unknown


def _section_of(heading: str) -> str | None:
    plain = unicodedata.normalize("NFKD", heading.lower()).encode("ascii", "ignore").decode()
    return next((key for key, cue in _CUES.items() if re.search(rf"\b(?:{cue})", plain)), None)


def _tidied(content: str) -> str:
    """With plain spaces, none at the ends of lines, and the outermost list at the margin."""
    lines = [line.rstrip() for line in content.replace("\xa0", " ").split("\n")]
    indents = (len(line) - len(line.lstrip(" ")) for line in lines if _BULLET.match(line.lstrip()))
    margin = " " * min(indents, default=0)
    return "\n".join(line.removeprefix(margin) for line in lines)


def _items(key: str, content: str, subheading: str) -> list[Any]:
    """Each bullet or table row. A subheading gives its items their date, or is an item itself."""
    day, subject = _dated(subheading)
    content = _FOLDED.sub("", content)
    if subject and (key == "decisions" or not _BULLET.search(content)):
        chunks = [f"{subject}\n{content}"]
    else:
        content = re.sub(r"(?m)^\|.*\|\n\|[ :|-]+\|$", "", content)  # a table's header
        content = re.sub(r"(?m)^\|(.*)\|$", lambda row: "- " + _row(key, row[1]), content)
        chunks = [subject, *_BULLET.split(content)]
    items: list[Any] = []
    for chunk in chunks:
        text = re.sub(r"\n {1,3}", "\n", chunk).strip()
        if not re.search(r"\w", text):
            continue
        own_day, rest = _dated(text)
        what, *why = _REASON.split(rest, maxsplit=1) if key == "decisions" else [rest]
        item = {"date": own_day or day, "text": what or text, "reason": why[0] if why else None}
        items.append(text if key == "questions" else item)
    return items


def _row(key: str, row: str) -> str:
    cells = [cell.strip() for cell in row.split("|") if cell.strip()]
    days = [cell for cell in cells if re.fullmatch(_DATE, cell)]
    words = [cell for cell in cells if not re.fullmatch(_DATE, cell)]
    joined = (
        " Why: ".join([words[0], "; ".join(words[1:])])
        if key == "decisions" and words[1:]
        else "; ".join(words)
    )
    return " ".join([*days[:1], joined])


def _dated(text: str) -> tuple[str | None, str]:
    match = re.match(rf"{_DATE}\s*[:—–-]?\**\s*", text) or re.search(
        r"(?<!\s)\s*+\((\d{4}-\d\d-\d\d)\)$", text
    )
    try:
        if match:
            day = date.fromisoformat(match[1].replace("/", "-")).isoformat()
            return day, text[: match.start()] + text[match.end() :]
    except ValueError:
        pass
    return None, text
