"""The lines that the settings `language` and `persona` add to an agent's opening text."""

from __future__ import annotations

from jarvis_core import settings
from jarvis_core.errors import JarvisError
from jarvis_core.light_typing import TYPE_CHECKING
from jarvis_hooks.offline.wire import wire_size

if TYPE_CHECKING:
    from jarvis_core.project import Checkout
    from jarvis_core.rows.startup import Section

_PERSONAS = {
    "concise": "Be concise: give the answer or the change, with no preamble and no recap.",
    "pair": "Work as a pair: say what you will do next, and ask at each real choice.",
    "mentor": "Be a mentor: explain why, and name the idea that the user can reuse.",
    "reviewer": "Be a reviewer: look for faults, risks and missing tests before you agree.",
}
_MOST_BYTES = 9400  # of the whole text, which leaves room for the hook's envelope


def sections(checkout: Checkout, before: str) -> tuple[list[Section], str | None]:
    """What to add to the text `before`, and a notice for the person if a setting is left out."""
    text, notice, own_settings = "", None, checkout.kept("config.json")
    for name in ("language", "persona", "remind_after"):
        try:
            value = settings.lookup(name, own_settings)[0]
        except JarvisError as error:
            notice = f"Jarvis: {error}"[:200]
            continue
        if not value or name == "remind_after":  # read only so that a bad one is announced
            continue
        line = f"Answer the user in {value}.\n" if name == "language" else f"{_PERSONAS[value]}\n"
        if wire_size(f"{before}\n{text}{line}") <= _MOST_BYTES:
            text += line
        else:
            notice = f"Jarvis: the rules left no room for the setting {name}."
    return [{"kind": "manner", "text": f"\n{text}"}] if text else [], notice
