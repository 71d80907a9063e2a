"""Registers the stdio MCP server in the repository's `.mcp.json`."""

import shutil
from pathlib import Path
from typing import Any

from jarvis_core.project import Checkout
from jarvis_hooks.installing.install import program
from jarvis_hooks.installing.settings_file import SettingsFile

FILE = ".mcp.json"


def prepare(checkout: Checkout) -> SettingsFile:
    """The file with our server in, not yet saved. A `jarvis` of the user's own making stays."""
    file = SettingsFile(checkout, FILE)
    servers = file.content.setdefault("mcpServers", {})
    if not isinstance(servers, dict):
        raise file.unexpected("mcpServers")
    server = servers.setdefault("jarvis", {"command": program(), "args": ["mcp"]})
    if _is_ours(server) and shutil.which(server["command"]) is None:
        server["command"] = program()
    return file


def uninstall(checkout: Checkout) -> list[Path]:
    path = checkout.root / FILE
    if not (path.is_file() and b"jarvis" in path.read_bytes()):
        return []
    file = SettingsFile(checkout, FILE)
    servers = file.content.get("mcpServers")
    if not (isinstance(servers, dict) and _is_ours(servers.get("jarvis"))):
        return []
    del servers["jarvis"]
    if not servers:
        del file.content["mcpServers"]
    return [path] if file.restore() else []


def _is_ours(server: Any) -> bool:
    return (
        isinstance(server, dict)
        and Path(str(server.get("command"))).name == "jarvis"
        and server.get("args") == ["mcp"]
    )
