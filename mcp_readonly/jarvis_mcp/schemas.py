"""Shortens the tools' schemas. Every conversation pays for `tools/list`."""

from typing import Any

# What ChatGPT's deep research reads of a search result.
_CITATION = ("id", "title", "url")


def plain(schema: Any, definitions: dict[str, Any] | None = None) -> Any:
    """A schema without titles, references or "or null" on what may simply be left out.

    Some hosts follow no `$ref`.
    """
    definitions = definitions or schema.get("$defs", {})
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    short = {key: value for key, value in schema.items() if key not in ("title", "$defs")}
    if short.get("default", ...) is None:
        del short["default"]
        short |= plain(short.pop("anyOf")[0], definitions)
    if short.get("default") == "":
        del short["default"]
    if "properties" in short:
        short.pop("description", None)  # a class's docstring
        short["properties"] = {
            name: plain(field, definitions) for name, field in short["properties"].items()
        }
    if "items" in short:
        short["items"] = plain(short["items"], definitions)
    return short


def outline(answer: dict[str, Any]) -> dict[str, Any]:
    """An answer's own keys, and of the objects within it only what a host cites."""
    return answer | {"properties": {k: _inner(v) for k, v in answer["properties"].items()}}


def _inner(schema: dict[str, Any]) -> dict[str, Any]:
    if "items" in schema:
        return {"type": "array", "items": _inner(schema["items"])}
    if "properties" not in schema:
        return schema
    if not schema["properties"].keys() >= set(_CITATION):
        return {"type": "object"}
    cited = {name: schema["properties"][name] for name in _CITATION}
    return {"type": "object", "properties": cited, "required": list(_CITATION)}
