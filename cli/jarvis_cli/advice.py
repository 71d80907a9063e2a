"""Advice that more than one command gives."""

import shlex
from collections.abc import Mapping

from jarvis_core.this_clone import OWN_FOLDER

HOW_TO_MAKE_A_RULE = (
    "To make one, put `tier: hard` in a memory file's frontmatter, or run\n"
    '  echo "Revert with a new commit instead." | jarvis new "Never force-push" --tier hard\n'
    "then commit it and push to the default branch."
)


def how_to_try(file: str, guards: Mapping[str, object]) -> str:
    has_commands = guards.get("deny_commands") or guards.get("ask_commands")
    action = '"COMMAND"' if has_commands else "--path PATH"
    return f"Try it first: jarvis guard test {action} --rule {shlex.quote(file)}"


def when_in_force(path: str) -> str:
    if path.startswith(f"{OWN_FOLDER}/"):
        return "Your agents see it after `jarvis sync`."
    return "Agents see it once it is committed and on the default branch."
