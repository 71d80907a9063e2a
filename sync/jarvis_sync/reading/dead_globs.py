"""Finds globs that are well formed and yet will not match what their author means.

Each could match some odd command, so it gets a warning and its file is not rejected.
"""

import re

_WITH_MESSAGE = re.compile(r"\*? ?(git[ *]+commit|gh (?:pr|issue) create)\b[ *]*(.*)")
_TRAILER = re.compile(r"\*((?:co-authored|signed-off)-by.*)", re.IGNORECASE)


def doubt(key: str, glob: str) -> str | None:
    """Why the glob will not match, and the form that does."""
    if key in ("on_branches", "released_in"):
        remote = re.fullmatch(r"(?:refs/)?(?:remotes/)?(?:origin|upstream)/(.+)", glob)
        return remote and f'names a remote, and only the branch is matched. Write "{remote[1]}".'
    if re.search(r"\*, " if key.endswith("commands") else r", (?![^{}]*\})", glob):
        return f"is one glob, comma and all. Write a list: [{glob[:200]}]."
    if permission := re.fullmatch(r"(?:Bash|Shell|Edit|Write)\((.+?)(:\*)?\)", glob):
        meant = permission[1] + "*" * bool(permission[2])
        return f'is written as an agent\'s permission. Write "{meant}".'
    return _of_command(glob) if key.endswith("commands") else None


def _of_command(glob: str) -> str | None:
    if re.search(r"(^| )[\"“]|-m '", glob):
        bare = re.sub("[\"'“”]", "", glob)
        return f'has quotes, which are removed before a command is matched. Write "{bare}".'
    if re.search(r"[ *][–—]\w", glob):
        meant = re.sub(r"[–—](?=\w\w)", "--", glob).replace("–", "-").replace("—", "-")
        return f'has a typographic dash, where an option has hyphens. Write "{meant}".'
    if target := re.search(r"(?:^\*| )>>? ?\*?([^\s=>]*[./]\S*)$", glob):
        return (
            f'has a redirection, which is no part of a command. Write deny_paths: ["{target[1]}"].'
        )
    if re.search(r"\w\.\*-|\\s[+*]", glob):
        meant = re.sub(r"\\s[+*]", " ", glob).replace(".*", "*").rstrip("*")
        return f'looks like a regular expression. In a glob, * is any text: "{meant}*".'
    if form := _with_message_option(glob):
        return f'never looks inside a message, since it does not name the option. Write "{form}".'
    return None


def _with_message_option(glob: str) -> str | None:
    if trailer := _TRAILER.fullmatch(glob):
        return f"git commit *-m *{trailer[1]}"
    if not (parts := _WITH_MESSAGE.fullmatch(glob)):
        return None
    command, text = parts.groups()
    names_option = re.search(r"(^|[ *{,])-", text)
    names_file = " " not in text.strip(" *") and re.search(r"[./]", text) and "@" not in text
    if not text or names_option or names_file:
        return None
    return f"{command} *{'-m' if command.startswith('git') else '--body'} *{text}"
