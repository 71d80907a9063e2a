"""Rewords remedies for an agent that has no shell. The spine's remedies name commands."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from jarvis_core.errors import JarvisError
from jarvis_mcp.strict import refusals_shown

_TOOLS = {
    "`jarvis agents`": "`agents`",
    "`jarvis note add`": "`save_note`",
    "`jarvis handoff show`": "`save_handoff` with nothing to save",
}


def without_a_shell(text: str) -> str:
    """A command becomes its tool. One that has no tool is left to the user."""
    for command, tool in _TOOLS.items():
        text = text.replace(command, tool)
    sentences = re.split(r"(?<=[.?]) ", text)
    return " ".join(f"Tell the user: {each}" if "`jarvis " in each else each for each in sentences)


@contextmanager
def refusals_reworded() -> Iterator[None]:
    with refusals_shown():
        try:
            yield
        except JarvisError as error:
            raise JarvisError(error.message, without_a_shell(error.hint or "")) from None
