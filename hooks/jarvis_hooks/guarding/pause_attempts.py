"""Finds the command with which an agent would lift a guard, which only a person may do."""

import os
import re
from itertools import pairwise

from jarvis_hooks.guarding.ledger import Ledger

_SUBCOMMANDS = ("pause", "resume")
# For these programs, "jarvis guard pause" is only text.
_TAKE_TEXT = ("echo", "printf", "grep", "rg", "ag", "git", "gh", "glab", "man", "write-output")
# These run a line or code that is one of their arguments.
_RUNS_TEXT = r"python[\d.]*|py|node|deno|bun|perl|ruby|php|awk|expect|osascript|ssh|tmux|screen"
_IN_TEXT = (
    r"(?i)jarvis\w*\W{1,9}(guard\W{1,9}(pause|resume)|uninstall\W{1,9}local)\b|guard-pauses\.json"
)


def find(actions: Ledger) -> str | None:
    for number, (words, _, wrapped) in enumerate(actions.commands):
        if not wrapped and words[0].lower() not in _TAKE_TEXT and "--help" not in words:
            text = " ".join(words)
            is_in_text = re.fullmatch(_RUNS_TEXT, words[0]) and re.search(_IN_TEXT, text)
            if is_in_text or _pauses(actions, number) or _turns_off(words):
                return text
    return None


def _pauses(actions: Ledger, number: int) -> bool:
    """Whatever comes before the program may be a wrapper that the hook does not know."""
    words = [word for word in actions.commands[number][0] if word[:1] != "-" or "jarvis" in word]
    for at, (group, subcommand) in enumerate(pairwise(words[1:])):
        if group == "guard" and subcommand in _SUBCOMMANDS:
            is_named = "jarvis" in words[at].lower() or "$" in words[at]
            return is_named or (at == 0 and _may_be_another_name(actions, number))
    return False


def _turns_off(words: list[str]) -> bool:
    """`uninstall` would be a pause of every rule, with no end."""
    if words[:2] in (["jarvis", "uninstall"], ["jarvis_cli", "uninstall"]):
        return True
    return "--local" in words and any(
        "jarvis" in program.lower() and command == "uninstall"
        for program, command in pairwise(words)
    )


def _may_be_another_name(actions: Ledger, number: int) -> bool:
    """Whether the program is a link to Jarvis, or the line may have made it an alias or a copy."""
    from shutil import which

    for words, folder, _ in (actions.commands[at] for at in (number, *actions.around(number))):
        program = os.path.join(folder, words[0]) if "/" in words[0] else which(words[0])
        if program and os.path.basename(os.path.realpath(program)) == "jarvis":
            return True
    return actions.mentions("jarvis")
