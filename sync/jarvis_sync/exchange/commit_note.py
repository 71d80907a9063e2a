"""The note that logs a commit."""

from __future__ import annotations

import hashlib
import re
from typing import TYPE_CHECKING

from jarvis_core import untrusted
from jarvis_sync.exchange.note_file import shortened, tickets
from jarvis_sync.git.repository import Repository

if TYPE_CHECKING:
    from jarvis_core.rows.notes import NewNote

_SIGNATURE = re.compile(r"(?im)^[a-z-]+-by: .*\n?")  # such as Signed-off-by
_BODY_CHARACTERS = 8000


def from_commit(repo: Repository) -> NewNote:
    """The subject is the note's text, and the body its reason.

    The key comes from the author, date and subject, so a rebased commit is not logged again.
    """
    shown = repo.git("log", "-1", "--no-show-signature", "--format=%H%n%ae %at%n%B")
    commit, authorship, message = shown.encode(errors="replace").decode().split("\n", 2)
    subject, _, body = message.partition("\n")
    subject = subject or "(no message)"
    changed = repo.git("diff-tree", "-r", "--root", "--no-commit-id", "--name-only", "-z", commit)
    key = hashlib.sha256(f"{authorship} {subject}".encode()).hexdigest()[:10]
    return {
        "key": f"commit-{key}",
        "kind": "workdone",
        "text": subject,
        "reason": untrusted.clip(_SIGNATURE.sub("", body).strip(), _BODY_CHARACTERS),
        "files": shortened(changed.encode(errors="replace").decode().split("\0")[:-1]),
        "refs": [*tickets(message), commit],
    }
