"""The everyday forms of `jarvis sync`. Loading typer takes longer than a sync with no change."""

from pathlib import Path
from typing import Any

from jarvis_cli import everyday
from jarvis_cli.publishing.syncing import of_folder, of_repository

_FLAGS = {"--json": "as_json", "--shared": "shared", "--dry-run": "dry_run"}
_VALUES = {"--dir": ("folder", Path), "--project": ("project", str), "--source": ("source", str)}


def run(arguments: list[str]) -> None:
    options = everyday_options(arguments[1:])
    everyday.run(arguments, of_folder if "folder" in (options or ()) else of_repository, options)


def everyday_options(words: list[str]) -> dict[str, Any] | None:
    options: dict[str, Any] = {}
    rest = iter(words)
    for word in rest:
        if word in _FLAGS:
            options[_FLAGS[word]] = True
        elif word in _VALUES and (value := next(rest, "")):
            name, kind = _VALUES[word]
            options[name] = kind(value)
        else:
            return None
    is_whole = {"folder", "project"} <= options.keys() or options.keys() <= {"as_json", "dry_run"}
    return options if is_whole else None
