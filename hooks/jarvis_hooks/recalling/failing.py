"""Tells a command that failed from one that answered "no", or that showed an error's text."""

from __future__ import annotations

from jarvis_hooks.recalling.touches import VIEWERS, program_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from jarvis_hooks.dialects.dialect import Run
    from jarvis_hooks.guarding.ledger import Ledger

# These exit 1 to say "no".
_QUESTIONS = frozenset(
    ("grep", "egrep", "rg", "diff", "cmp", "test", "[", "which", "pgrep", "git grep", "git diff")
)
# All that these print comes from files or history, which may well speak of errors.
_SHOWING = frozenset(
    (
        *(*VIEWERS, *_QUESTIONS, "git log", "git status", "jarvis", "ls", "find", "xargs"),
        *("cd", "pwd", "echo", "printf", "true", "sort", "uniq", "cut", "tr", "wc"),
    )
)
_ERROR_WORDS = (
    *("error:", "error[", "\nerror ", ": error ", " - error ", "npm error", "err!", " err_"),
    *("exception:", "fatal:", "panic:", "panicked at", "segmentation fault", ": *** "),
    *("failed:", "failed to ", "\nfailed ", "--- fail:", "not found\n", "no such file"),
    *("permission denied", "connection refused"),
)


def has_failed(line: str, actions: Ledger, run: Run) -> bool:
    """Where the status is unknown or may be another command's, the end of the output tells."""
    programs = [program_of(words) for words, *_ in actions.commands if words]
    if run.status and not (run.status == 1 and programs and programs[-1] in _QUESTIONS):
        return True
    if run.status == 0:
        # That is the last command's status, and after `&&` also that of the one before.
        programs = programs[:-1] if any(joint in line for joint in "|;\n") else []
    end = f"\n{run.output[-1500:].lower()}\n"
    return not _SHOWING.issuperset(programs) and any(word in end for word in _ERROR_WORDS)
