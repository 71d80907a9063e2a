"""Leaves out of the opening text whatever is in the agent's context already."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from pathlib import Path

from jarvis_core.account import checksum
from jarvis_core.errors import JarvisError
from jarvis_core.light_typing import TYPE_CHECKING
from jarvis_hooks.dialects import loading
from jarvis_hooks.handlers.visit import Visit
from jarvis_hooks.news.mailbox import Mailbox
from jarvis_hooks.presence import told

if TYPE_CHECKING:
    from jarvis_core.rows.startup import Section, Startup

_OF_THE_RULES = ("opening", "rule", "overflow")
_REPLACING = "The hard rules have changed. These replace those given earlier in this session.\n\n"
_MOST_NAMED_BYTES = 120


def without_loaded(
    visit: Visit, root: Path, startup: Startup, refit: Callable[[dict[str, str]], Startup] | None
) -> list[Section]:
    """The sections, less the rules whose published files the agent reads by itself.

    `refit` asks the spine again, so that the room of those rules goes to any that did not fit.
    """
    sections = startup.get("sections") or [{"kind": "rule", "text": startup["text"]}]
    blobs = {each["path"]: each["blob"] for each in sections if "path" in each}
    is_cut = bool(startup.get("shortened") or startup.get("left_out"))
    loaded = _loaded(visit, root, blobs, beyond=is_cut)
    paths = [path for path, blob in blobs.items() if loaded.get(path) == blob]
    sections, count = [each for each in sections if each.get("path") not in paths], len(paths)
    if refit and is_cut and loaded:
        with contextlib.suppress(JarvisError):
            fitted = refit(loaded)
            sections, count = fitted["sections"], fitted["skipped"]
    if not count:
        return sections
    named = ", ".join(paths)
    named = f": {named}" if count == len(paths) and len(named.encode()) < _MOST_NAMED_BYTES else ""
    pointer = f"Of the rule files that you loaded yourself, {count} more count as hard{named}.\n"
    return [sections[0], {"kind": "opening", "text": pointer}, *sections[1:]]


def _loaded(visit: Visit, root: Path, blobs: dict[str, str], *, beyond: bool) -> dict[str, str]:
    """The blob ids of the files that the agent loads: those in `blobs`, or with `beyond` all."""
    found = {}
    with contextlib.suppress(OSError):
        files = visit.dialect.loads_itself(root, visit.event) if blobs else ()
        for path in loading.under_every_name(root, files):
            if beyond or path in blobs:
                found[path] = loading.blob_id(root / path, like=next(iter(blobs.values())))
    return found


def still_to_say(visit: Visit, sections: list[Section], version: str | None) -> str:
    """The text, less what a resumed session or a forked subagent still has.

    `version` is that of the rules, if the spine has told it.
    """
    event, dialect, session = visit.event, visit.dialect, visit.session
    rules = "".join(each["text"] for each in sections if each["kind"] in _OF_THE_RULES)
    others = [each["text"] for each in sections if each["kind"] not in _OF_THE_RULES]
    if session is None:
        return "".join(text for text in (rules, *others) if not dialect.has_inherited(event, text))

    is_resumed = event.get("source") == "resume" and dialect.keeps_context_on_resume
    before = (is_resumed and told.load(visit.checkout, session)) or {}
    now = {"rules": checksum(rules), "version": version or ""}
    told.save(visit.checkout, session, now | dict.fromkeys(map(checksum, others), ""))
    if before.get("rules") == now["rules"]:
        rules = ""
    elif "rules" in before:
        is_changed = before.get("version") != version
        rules = "" if is_changed and _has_heard(visit, session, version) else _REPLACING + rules
    return rules + "".join(text for text in others if checksum(text) not in before)


def _has_heard(visit: Visit, session: str, version: str | None) -> bool:
    """Whether news has brought the session up to this version of the rules."""
    known = Mailbox(visit.project, session).read("rules")
    return bool(version and known and known["version"] == version)
