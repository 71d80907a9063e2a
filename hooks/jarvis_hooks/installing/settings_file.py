"""Edits one of an agent's JSON or TOML files, and can put it back byte for byte."""

import contextlib
import json
import re
import tomllib
from pathlib import Path
from typing import Any

from jarvis_core import limits
from jarvis_core.errors import JarvisError
from jarvis_core.files import write_atomically, write_if_changed
from jarvis_core.project import Checkout


class SettingsFile:
    def __init__(self, checkout: Checkout, name: str) -> None:
        self.path = checkout.root / name
        self._root = checkout.root
        self._original = checkout.kept("originals") / name.replace("/", "_")
        self._data = limits.SETTINGS.read_file(self.path) if self.path.exists() else b""
        self.content = self._parse(self._data)

    @staticmethod
    def named(checkout: Checkout, name: str) -> "SettingsFile":
        return (TomlFile if name.endswith(".toml") else SettingsFile)(checkout, name)

    @staticmethod
    def mentioning_jarvis(checkout: Checkout, name: str) -> "SettingsFile | None":
        """Opens the file only if it mentions Jarvis.

        Any other has nothing to remove, and may not even parse.
        """
        path = checkout.root / name
        is_there = path.is_file() and b"jarvis" in limits.SETTINGS.read_file(path)
        return SettingsFile.named(checkout, name) if is_there else None

    def _parse(self, data: bytes) -> dict[str, Any]:
        try:
            content = json.loads(data) if data.strip() else {}
        except ValueError as error:
            place = f"{self.path}:{getattr(error, 'lineno', 1)}"
            raise JarvisError(
                f"{place}: not valid JSON: {getattr(error, 'msg', error)}.",
                "Correct it (comments are not JSON) and run this again. It was not changed.",
            ) from None
        if not isinstance(content, dict):
            raise self.unexpected("the file")
        return content

    def unexpected(self, what: str) -> JarvisError:
        return JarvisError(
            f"{self.path}: {what} does not have the shape that the agent documents.",
            "Correct it and run this again. It was not changed.",
        )

    def table_at(self, *keys: str) -> dict[str, Any]:
        """The table under these keys, which is made if it is missing."""
        table = self.content
        for key in keys:
            if not isinstance(table := table.setdefault(key, {}), dict):
                raise self.unexpected(".".join(keys))
        return table

    def list_at(self, *keys: str) -> list[Any]:
        """The list under these keys, which is made if it is missing."""
        items = self.table_at(*keys[:-1]).setdefault(keys[-1], [])
        if not isinstance(items, list):
            raise self.unexpected(".".join(keys))
        return items

    def take_out(self, keys: tuple[str, ...], items: list[str]) -> None:
        """Removes these items from a list, except any that were there before `init`."""
        before = (
            _at(self._parse(self._original.read_bytes()), keys) if self._original.exists() else []
        )
        present = _at(self.content, keys)
        if not (isinstance(present, list) and any(item in present for item in items)):
            return
        present[:] = [item for item in present if item not in items or item in (before or ())]
        for depth in range(len(keys), 0, -1):
            if not _at(self.content, keys[:depth]):
                del self.table_at(*keys[: depth - 1])[keys[depth - 1]]

    @property
    def is_changed(self) -> bool:
        return self.content != self._parse(self._data)

    def save(self) -> bool:
        """Write `content` if it changed, and say whether it did."""
        if not self.is_changed:
            return False
        # A file with our hooks in it, such as one that an older Jarvis made, is no original.
        if self.path.exists() and not self._original.exists() and b"jarvis hook" not in self._data:
            write_atomically(self._original, self._data)
        return write_if_changed(self.path, self.formatted())

    def restore(self) -> bool:
        """Saves the file once our entries are out.

        If nothing else has changed, its original bytes come back, or it is deleted if `init` made
        it.
        """
        if not self.is_changed:
            return False
        if self._original.exists():
            original = self._original.read_bytes()
            self._original.unlink()
            if _filled(self._parse(original)) == _filled(self.content):
                return write_if_changed(self.path, original)
        elif not self.content.keys() - {"version"} and not self.path.is_symlink():
            self.path.unlink()
            remove_empty_folders(self.path.parent, self._root)
            return True
        return write_if_changed(self.path, self.formatted())

    def formatted(self) -> str:
        indent = re.search(rb"\n([ \t]+)\S", self._data)
        text = json.dumps(
            self.content, indent=indent[1].decode() if indent else 2, ensure_ascii=False
        )
        return (text + "\n").replace("\n", "\r\n" if b"\r\n" in self._data else "\n")


class TomlFile(SettingsFile):
    """Codex's config, in which only our MCP server's table is ever written."""

    _OURS = re.compile(r"(?m)(?:^\r?\n)?^\[mcp_servers\.jarvis[.\]].*\n?(?:[^\[#\r\n].*\n?)*")

    def _parse(self, data: bytes) -> dict[str, Any]:
        try:
            return tomllib.loads(data.decode("utf-8-sig"))
        except ValueError as error:
            raise JarvisError(
                f"{self.path}: not valid TOML in UTF-8: {error}.",
                "Correct it and run this again. It was not changed.",
            ) from None

    def formatted(self) -> str:
        text = self._OURS.sub("", self._data.decode())
        if server := self.content.get("mcp_servers", {}).get("jarvis"):
            pairs = (
                f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in server.items()
            )
            lines = [*[""] * bool(text), "[mcp_servers.jarvis]", *pairs, ""]
            text += ("\r\n" if "\r\n" in text else "\n").join(lines)
        with contextlib.suppress(JarvisError):
            if _filled(self._parse(text.encode())) == _filled(self.content):
                return text
        raise JarvisError(
            f"{self.path}: mcp_servers is written in a way that Jarvis cannot edit safely.",
            "Give each server a table, as in [mcp_servers.NAME]. The file was not changed.",
        )


def remove_empty_folders(folder: Path, root: Path) -> None:
    with contextlib.suppress(OSError):
        while folder != root:
            folder.rmdir()
            folder = folder.parent


def _at(value: Any, keys: tuple[str, ...]) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _filled(value: Any) -> Any:
    """Without empty containers, which taking our entries out may have dropped."""
    if not isinstance(value, dict):
        return value
    inner = {key: _filled(item) for key, item in value.items() if key != "version"}
    return {key: item for key, item in inner.items() if item not in ({}, [])}
