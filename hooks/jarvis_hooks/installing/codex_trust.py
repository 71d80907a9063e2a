"""Finds out whether Codex will run Jarvis's hooks. It skips untrusted ones without a word."""

import tomllib
from pathlib import Path

from jarvis_core import limits
from jarvis_core.errors import JarvisError
from jarvis_core.project import Checkout
from jarvis_hooks.dialects import codex
from jarvis_hooks.installing import hook_entries
from jarvis_hooks.installing.install import main_worktree
from jarvis_hooks.installing.settings_file import SettingsFile


def lack(checkout: Checkout) -> str | None:
    """A sentence that says what the user has yet to trust, if anything."""
    path, main = Path(codex.user_config()), main_worktree(checkout)
    try:
        data = limits.SETTINGS.read_file(path) if path.is_file() else b""
        config = tomllib.loads(data.decode("utf-8-sig"))
    except ValueError as error:
        raise JarvisError(f"{path} is not valid TOML: {error}.", "Correct it.") from None
    folders = (config.get("projects", {}).get(str(each.root), {}) for each in (checkout, main))
    if not any(folder.get("trust_level") == "trusted" for folder in folders):
        return "Codex does not trust this folder, so it runs no hook here."

    file = SettingsFile(main, codex.Codex.hooks.settings_file)
    states, skipped = config.get("hooks", {}).get("state", {}), []
    for event in codex.Codex.hooks.events:
        groups = file.list_at("hooks", event)
        for group, handler in hook_entries.ours(groups):
            at = (groups.index(group), group["hooks"].index(handler))
            key, wanted = codex.trust_record(str(file.path), event, groups, at)
            state = states.get(key, {})
            if state.get("trusted_hash") != wanted or state.get("enabled") is False:
                skipped.append(event)
    if not skipped:
        return None
    return f"Codex skips hooks that are not trusted as they are now: {', '.join(skipped)}."
