"""Tells a command that failed from one that answered "no", or that showed an error's text."""

from __future__ import annotations

from jarvis_hooks.guarding.paths import last_name
from jarvis_hooks.recalling.touches import VIEWERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from jarvis_hooks.dialects.dialect import Run
    from jarvis_hooks.guarding.ledger import Ledger

# These exit 1 to say "no".
_QUESTIONS = frozenset(("grep", "egrep", "rg", "diff", "cmp", "test", "[", "which", "pgrep"))
# All that these print comes from files, which may well speak of errors.
_SHOWING = VIEWERS | _QUESTIONS | {"cd", "echo", "jarvis", "ls", "sort", "wc"}
_HIDING_THE_STATUS = ("2>&1 |", "| tail", "|| true")
_ERROR_WORDS = (
    *("error:", "error[", "\nerror ", "npm error", "err!", "exception:", "fatal:", "panic:"),
    *("failed:", "failed to ", "\nfailed ", "not found\n", "no such file"),
    *("permission denied", "connection refused"),
)


def has_failed(line: str, actions: Ledger, run: Run) -> bool:
    """Where the exit status is unknown or hidden, the end of the output has to tell."""
    programs = [last_name(words[0]) for words, *_ in actions.commands if words]
    if run.status:
        return not (run.status == 1 and programs and programs[-1] in _QUESTIONS)
    if run.status == 0 and not any(sign in line for sign in _HIDING_THE_STATUS):
        return False
    end = f"\n{run.output[-1500:].lower()}\n"
    return any(word in end for word in _ERROR_WORDS) and not _SHOWING.issuperset(programs)
