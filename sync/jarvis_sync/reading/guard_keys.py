"""Reads a rule's guards, and the keys that narrow them."""

import re

from jarvis_core.globs import branch_flaw, flaw
from jarvis_sync.reading import dead_globs
from jarvis_sync.reading.keys import GUARDS, NARROWING, Keys
from jarvis_sync.reading.problems import RejectedError, quoted

_OF_REFS = ("on_branches", "released_in")


def read(keys: Keys, tier: str) -> dict[str, list[str]]:
    """The globs under each key that has any. Raises RejectedError."""
    found = {key: globs for key in (*GUARDS, *NARROWING) if (globs := _globs(keys, key))}
    guarding = [key for key in found if key in GUARDS]
    for key in found:
        if not guarding:
            keys.warn(key, f"{key} narrows a rule's guards, and it has none. Add deny_commands.")
        elif tier != "hard" and key in guarding:
            keys.warn(key, f"{key} is enforced only for a hard rule. Add `tier: hard`.")
    if guarding and "released_in" in found and not any("paths" in key for key in guarding):
        keys.warn("released_in", "released_in narrows only deny_paths and ask_paths. Add one.")
    for key in guarding:
        excepting = f"except_{key.partition('_')[2]}"
        for glob in found[key]:
            if {glob, "*", "**"} & {*found.get(excepting, ())}:
                message = (
                    f"{excepting} lets all of {quoted(glob)} pass. Make the exception narrower."
                )
                keys.warn(excepting, message)
    return found


def _globs(keys: Keys, key: str) -> list[str]:
    items = keys.items(key)
    if key in _OF_REFS:
        items = [(line, name) for line, text in items for name in _ref_names(text)]
    for line, glob in items:
        cause = branch_flaw(glob) if key in _OF_REFS else flaw(glob, of_paths=key.endswith("paths"))
        if cause:
            raise RejectedError(line, f"{key}: {quoted(glob)} {cause}")
        if cause := dead_globs.doubt(key, glob):
            keys.warnings.append((line, f"{key}: {quoted(glob)} {cause}"))
    return [glob for _, glob in items]


def _ref_names(text: str) -> list[str]:
    """`main, refs/heads/next` names two branches, and `{main,next}` is one glob."""
    names = (name.strip() for name in re.split(r",(?![^{}]{0,1000}\})", text))
    return [re.sub("^refs/(heads|tags)/", "", name) for name in names if name]
