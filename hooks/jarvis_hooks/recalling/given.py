"""What one context, a session or a subagent, has been handed.

Each context has a file in JARVIS_HOME, so the record follows an agent from worktree to worktree. An
entry is a kind and some fields, and hooks only append to it:

    given NAME VERSION   was handed over in this version
    known NAME           is in the context, and the snapshot does not say in which version
    loaded NAME          the agent loads it by itself
    listed LINE          startup listed a story in this line
    prompted NAME        was handed over at a prompt
    passed NAME FILE     did not fit when FILE was touched
    related NAME         a touched file cites it or falls under it
"""

from __future__ import annotations

import os

from jarvis_core import account, places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Literal

    from jarvis_core.rows.cues import Recalled
    from jarvis_core.rows.startup import Section
    from jarvis_hooks.dialects.shapes import Event

    Kind = Literal["given", "known", "loaded", "listed", "prompted", "passed", "related"]


def name_of(project: str, path: str) -> str:
    return f"@{project}/{path}"


def version_of(memory: Recalled) -> str:
    """A memory that has gained a warning has changed too."""
    return _warned(memory["version"], memory.get("warning"))


def _warned(version: str, warning: str | None) -> str:
    return version + (account.checksum(warning) if warning else "")


class Given:
    """As a context manager, it holds a lock, since an agent runs its hooks in parallel."""

    def __init__(self, context: str | None = None) -> None:
        """Without a context, nothing is kept beyond this process."""
        self._path = context and file_of(context)
        self._entries = self._read()
        self.is_delegated = False

    @classmethod
    def of(cls, event: Event) -> Given:
        context = context_of(event)
        if not (context and os.path.exists(file_of(delegate_of(context)))):
            return cls(context)
        delegate = cls(delegate_of(context))
        delegate.is_delegated = True
        return delegate

    def __enter__(self) -> Given:
        import fcntl

        if self._path:
            self._lock = _opened(self._path)
            fcntl.flock(self._lock, fcntl.LOCK_EX)
            self._entries |= self._read()
        return self

    def __exit__(self, *_: object) -> None:
        if self._path:
            os.close(self._lock)

    def has(self, name: str, version: str) -> bool:
        is_there = self.holds("known", name) or self.holds("loaded", name)
        return is_there or self.holds("given", name, version)

    def has_listed(self, memory: Recalled) -> bool:
        """Whether startup's line about a story says all that recall would."""
        start = f"listed\t- {memory['path'].removeprefix('note:')} ("
        lines = (each for each in self._entries if each.startswith(start))
        said = (memory["title"].rstrip("…"), memory["sentence"], memory.get("warning") or "")
        return any(all(words in line for words in said) for line in lines)

    def holds(self, kind: Kind, *fields: str) -> bool:
        return "\t".join((kind, *fields)) in self._entries

    def paths(self, kind: Literal["loaded", "related"], project: str) -> list[str]:
        """Of this project's memories, oldest entry first."""
        start = f"{kind}\t{name_of(project, '')}"
        return [each.removeprefix(start) for each in self._entries if each.startswith(start)]

    def add(self, kind: Kind, entries: Iterable[tuple[str, ...]]) -> None:
        self._append("\t".join((kind, *fields)) for fields in entries)

    def add_rules(self, project: str, sections: list[Section]) -> None:
        """Those that startup or news gave in full. A shortened one may still come whole."""
        rules = (each for each in sections if each["kind"] == "rule")
        warnings = {each["about"]: each["warning"] for each in sections if "about" in each}
        given, known = [], []
        for rule in (each for each in rules if not each["text"].endswith(" [shortened]\n")):
            if "path" in rule:
                version = _warned(rule["blob"], warnings.get(rule["path"]))
                given.append((name_of(project, rule["path"]), version))
            elif label := rule.get("label"):  # a stale rule, or another project's
                known.append((label if label[0] == "@" else name_of(project, label),))
        try:
            self.add("given", given)
            self.add("known", known)
        except OSError:  # recall, which cannot write here either, says nothing
            return

    def inherit(self, parent: Given) -> None:
        self._append(parent._entries)

    def _append(self, entries: Iterable[str]) -> None:
        new = dict.fromkeys(each for each in entries if each not in self._entries)
        self._entries |= new
        if self._path and new:
            file = _opened(self._path)
            os.write(file, "".join(f"\0{each}" for each in new).encode(errors="replace"))
            os.close(file)

    def _read(self) -> dict[str, None]:
        data = places.read(self._path) if self._path else b""
        return dict.fromkeys(data.decode(errors="replace").split("\0"))


def context_of(event: Event) -> str | None:
    name = event.get("agent_id") or event.get("session_id") or event.get("conversation_id")
    return name if isinstance(name, str) else None


def delegate_of(session: str) -> str:
    """A subagent whose events look like its parent's. This context has a file while it runs."""
    return f"{session} delegate"


def end_delegate(event: Event) -> None:
    try:
        if context := context_of(event):
            os.unlink(file_of(delegate_of(context)))
    except OSError:  # none is running
        return


def begin(context: str) -> Given:
    """Empties the context. What its files relate to stays, since the work goes on."""
    return _keep_only(context, lambda entry: entry.startswith("related\t"))


def forget_prompts(context: str) -> Given:
    """For an agent that has dropped what its prompts brought, so that it can come again."""
    had = Given(context)

    def stays(entry: str) -> bool:
        kind, name, *_ = (*entry.split("\t"), "")
        return not (kind in ("given", "prompted") and had.holds("prompted", name))

    return _keep_only(context, stays)


def _keep_only(context: str, stays: Callable[[str], bool]) -> Given:
    kept = list(filter(stays, Given(context)._entries))
    file = _opened(file_of(context))
    os.ftruncate(file, 0)
    os.close(file)
    given = Given(context)
    given._append(kept)
    return given


def file_of(context: str) -> str:
    # Two checksums, because one is too short to keep thousands of contexts apart.
    name = account.checksum(context) + account.checksum(context[::-1])
    return f"{places.in_home('recalled')}/{name}"


def _opened(path: str) -> int:
    os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
    return os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
