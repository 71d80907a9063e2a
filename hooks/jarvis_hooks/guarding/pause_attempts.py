"""Finds the command with which an agent would pause a guard, which only a person may do."""

import re
from itertools import pairwise

from jarvis_hooks.guarding.ledger import Ledger

_SUBCOMMANDS = ("pause", "resume")
# For these programs, "jarvis guard pause" is only text.
_TAKE_TEXT = ("echo", "printf", "grep", "rg", "ag", "git", "gh", "glab", "man", "write-output")
# These run a line or code that is one of their arguments.
_RUNS_TEXT = r"python[\d.]*|py|node|deno|bun|perl|ruby|php|awk|expect|osascript|ssh|tmux|screen"
_IN_TEXT = r"(?i)jarvis\w*\W{1,9}guard\W{1,9}(pause|resume)\b|guard-pauses\.json"


def find(actions: Ledger) -> str | None:
    for words, _, wrapped in actions.commands:
        if not wrapped and words[0].lower() not in _TAKE_TEXT and "--help" not in words:
            text = " ".join(words)
            if _pauses(words) or (re.fullmatch(_RUNS_TEXT, words[0]) and re.search(_IN_TEXT, text)):
                return text
    return None


def _pauses(words: list[str]) -> bool:
    """The program may have any name, as an alias or a link has, or follow an unknown wrapper."""
    words = [word for word in words if not word.startswith("-") or "jarvis" in word]
    for at, (group, subcommand) in enumerate(pairwise(words[1:])):
        if group == "guard" and subcommand in _SUBCOMMANDS:
            return at == 0 or "jarvis" in words[at].lower() or "$" in words[at]
    return False
