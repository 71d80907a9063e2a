"""The setting `recall`, found as `settings` would find it, which is too slow to import here."""

import json
import os

from jarvis_core import places

_NO = ("no", "off", "false", "0")


def at_files(root: str) -> bool:
    return _value(root) not in _NO


def at_words(root: str) -> bool:
    """Whether prompts and error texts are matched, which sends them to the spine."""
    return _value(root) not in (*_NO, "files")


def _value(root: str) -> str:
    value = os.environ.get("JARVIS_RECALL")
    if not value and (git_folders := places.git_folders(root)):
        value = _saved(places.in_clone(git_folders[1], "config.json"))
    return (value or _saved(places.in_home("config.json"))).strip().lower()


def _saved(path: str) -> str:
    try:
        value = json.loads(places.read(path) or b"{}").get("recall")
        return "" if value is None else str(value)
    except (ValueError, AttributeError):  # `settings` tells the user of a broken file
        return ""
