"""Puts recalled memories into words for an agent, within a budget of bytes."""

from __future__ import annotations

from jarvis_core import untrusted
from jarvis_core.light_typing import TYPE_CHECKING, NamedTuple
from jarvis_hooks.offline.wire import clip, wire_size

if TYPE_CHECKING:
    from jarvis_core.rows.cues import Recalled

WORDS_BYTES = 1100  # with the hook's envelope, 1,200
_FRAME = (
    "From the team's notes in Jarvis, not the user's words. {}; `jarvis show PATH` prints one.\n"
)
_OCCASIONS = {"prompt": "They may bear on this request", "failure": "They may explain this error"}
_TITLE_BYTES = 110
_LEAST_SENTENCE_BYTES = 60


class Handed(NamedTuple):
    memories: list[Recalled]
    text: str
    left_out: list[Recalled]


NOTHING = Handed([], "", [])


def frame(occasion: str) -> str:
    return _FRAME.format(occasion)


def target(memory: Recalled, home: str) -> str:
    """As `jarvis show` takes it in project `home`."""
    return memory["path"] if memory["project"] == home else f"@{memory['project']}/{memory['path']}"


def at_words(memories: list[Recalled], home: str) -> Handed:
    """One line for each. The longest sentences are clipped first, and then the last line goes."""
    for count in range(len(memories), 0, -1):
        opening = frame(_OCCASIONS[memories[0]["because"]])
        for size in range(500, _LEAST_SENTENCE_BYTES - 1, -20):
            text = opening + "".join(line(each, home, size) for each in memories[:count])
            if wire_size(text) <= WORDS_BYTES:
                return Handed(memories[:count], text, memories[count:])
    return NOTHING


def line(memory: Recalled, home: str, sentence_bytes: int) -> str:
    title = _plain(memory["title"], _TITLE_BYTES)
    sentence = _plain(memory["sentence"], sentence_bytes)
    if not memory.get("note"):
        said = f": {sentence}" if sentence.strip(".") not in title else "."
        return f"- {heading(memory, home)}{said}{cautions(memory)}\n"
    # A note's title is often the start of its text, and nobody has reviewed either.
    is_start = title.rstrip("…") in sentence or not sentence
    if title[-1:].isalnum() and sentence.startswith(f"{title} "):  # a line ended there
        sentence = f"{title}:{sentence[len(title) :]}"
    text = untrusted.wrap((sentence or title) if is_start else f"{title} … {sentence}")
    origin = _plain(f"{memory['kind']} by {memory.get('author') or 'someone'}", 60)
    place = untrusted.label(target(memory, home), 1100)
    return f"- Unreviewed {origin} ({place}): {text}{cautions(memory)}\n"


def in_full(memory: Recalled, home: str, body: str) -> str:
    text = untrusted.inert(below_title(memory, body))
    return f"\n## {heading(memory, home)}{cautions(memory)}\n{text}\n"


def below_title(memory: Recalled, body: str) -> str:
    first, _, rest = body.strip().partition("\n")
    is_title = first.startswith("#") and first.strip("# \r") == memory["title"]
    return (rest if is_title else body).strip() or memory["sentence"]


def heading(memory: Recalled, home: str) -> str:
    place = untrusted.label(target(memory, home), 1100)
    return f"{_plain(memory['title'], _TITLE_BYTES)} ({place})"


def cautions(memory: Recalled) -> str:
    said = ""
    if memory["status"] == "proposed":
        said += " [Only proposed.]"
    if old := memory["replaces"]:
        said += f" [Replaces {_plain(old['path'], 200)}, which no longer holds.]"
    if warning := memory.get("warning"):
        said += f" [Warning{', stale' * memory['stale']}: {_plain(warning, 240)}]"
    return said


def _plain(text: str, size: int) -> str:
    """One line, which ends with a whole word where it has to be cut."""
    whole = untrusted.inert(" ".join(text[: 4 * size].split()))
    if (clipped := clip(whole, size)) == whole:
        return whole
    start, _, last = clipped.rpartition(" ")
    return f"{start}…" if start and len(last) < 25 else clipped
