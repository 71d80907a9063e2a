"""Registers the stdio MCP server with the agents."""

import shutil
from pathlib import Path
from typing import Any

from jarvis_core.project import Checkout
from jarvis_hooks.dialects.agents import DEFAULT_AGENT, DIALECTS
from jarvis_hooks.dialects.dialect import Dialect
from jarvis_hooks.installing.hook_entries import program
from jarvis_hooks.installing.settings_file import SettingsFile

# Many other MCP clients read Claude Code's file, so `init` writes it whichever agents are in use.
_USUAL = DIALECTS[DEFAULT_AGENT]
FILE = _USUAL.mcp_file


def prepare(checkout: Checkout) -> SettingsFile:
    """`.mcp.json` with our server in, not yet saved."""
    file = SettingsFile(checkout, FILE)
    add(file, _USUAL)
    return file


def uninstall(checkout: Checkout) -> list[Path]:
    if not (file := SettingsFile.mentioning_jarvis(checkout, FILE)):
        return []
    remove(file, _USUAL)
    return [file.path] * file.restore()


def add(file: SettingsFile, dialect: Dialect) -> None:
    """Adds our server, unless the user has written a `jarvis` server of their own."""
    servers = file.table_at(dialect.mcp_key)
    if "jarvis" not in servers:
        servers["jarvis"] = {"command": program(), "args": ["mcp"], **dialect.mcp_options}
    elif _is_ours(server := servers["jarvis"]) and shutil.which(server["command"]) is None:
        server["command"] = program()


def remove(file: SettingsFile, dialect: Dialect) -> None:
    servers = file.content.get(dialect.mcp_key)
    if isinstance(servers, dict) and _is_ours(servers.get("jarvis")):
        del servers["jarvis"]
        if not servers:
            del file.content[dialect.mcp_key]


def _is_ours(server: Any) -> bool:
    return (
        isinstance(server, dict)
        and Path(str(server.get("command"))).name == "jarvis"
        and server.get("args") == ["mcp"]
    )
