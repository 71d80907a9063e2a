"""The everyday forms of `jarvis search`. Loading typer takes longer than a search."""

from typing import Any

from jarvis_cli import everyday, searching

_FLAGS = {"--json": "as_json", "--all-projects": "all_projects"}
_TEXTS = ("--project", "--tier", "--type", "--topic", "--module", "--ref", "--branch")


def run(arguments: list[str]) -> None:
    everyday.run(arguments, searching.find, everyday_options(arguments[1:]))


def everyday_options(words: list[str]) -> dict[str, Any] | None:
    options: dict[str, Any] = {"query": []}
    rest = iter(words)
    for word in rest:
        if not word.startswith("-"):
            options["query"].append(word)
        elif word in _FLAGS:
            options[_FLAGS[word]] = True
        elif word in _TEXTS and (value := next(rest, "")):
            options[word.removeprefix("--")] = value
        elif word == "--limit" and _is_limit(value := next(rest, "")):
            options["limit"] = int(value)
        else:
            return None
    return options if options["query"] else None


def _is_limit(text: str) -> bool:
    return text.isdecimal() and len(text) < 10 and 1 <= int(text) <= searching.MOST
