"""Edits one of an agent's JSON files, and can put it back byte for byte."""

import contextlib
import json
import re
from pathlib import Path
from typing import Any

from jarvis_core.errors import JarvisError
from jarvis_core.files import write_atomically, write_if_changed
from jarvis_core.project import Checkout


class SettingsFile:
    def __init__(self, checkout: Checkout, name: str) -> None:
        self.path = checkout.root / name
        self._root = checkout.root
        self._original = checkout.state_dir / "originals" / name.replace("/", "_")
        self._data = self.path.read_bytes() if self.path.exists() else b""
        self.content = self._parse(self._data)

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

    def save(self) -> bool:
        """Write `content` if it changed, and say whether it did."""
        if self.content == self._parse(self._data):
            return False
        if self.path.exists() and not self._original.exists():
            write_atomically(self._original, self._data)
        return write_if_changed(self.path, self._formatted())

    def restore(self) -> bool:
        """As `save`, once our entries are out: the file goes back to what it was, or goes."""
        if self.content == self._parse(self._data):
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
        return write_if_changed(self.path, self._formatted())

    def _formatted(self) -> str:
        indent = re.search(rb"\n([ \t]+)\S", self._data)
        text = json.dumps(
            self.content, indent=indent[1].decode() if indent else 2, ensure_ascii=False
        )
        return (text + "\n").replace("\n", "\r\n" if b"\r\n" in self._data else "\n")


def remove_empty_folders(folder: Path, root: Path) -> None:
    with contextlib.suppress(OSError):
        while folder != root:
            folder.rmdir()
            folder = folder.parent


def _filled(value: Any) -> Any:
    """Without empty containers, which taking our entries out may have dropped."""
    if not isinstance(value, dict):
        return value
    inner = {key: _filled(item) for key, item in value.items() if key != "version"}
    return {key: item for key, item in inner.items() if item not in ({}, [])}
