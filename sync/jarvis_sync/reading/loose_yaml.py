"""Reads `key: value` lines as text values, whether or not they are valid YAML."""

import re
import textwrap
from collections.abc import Iterator
from typing import Any, NamedTuple

from jarvis_sync.reading.problems import RejectedError

MAX_DEPTH = 8
KEY = re.compile(r"""\s*+["']?([^\W\d][\w .-]{0,100}?)["']?\s*+[:：](?!//)(.*)""")

_PROSE_KEYS = ("title", "name", "description")
_TYPESET = re.compile(r"“([^“”]*)”|‘([^‘’]*)’|`([^`]*)`")


class Field(NamedTuple):
    key: str
    line: int
    value: "Value"


class Mapping(NamedTuple):
    fields: list[Field]


Value = str | list["Value"] | Mapping


def plain(value: Value) -> Any:
    """A value as JSON."""
    if isinstance(value, Mapping):
        return {field.key: plain(field.value) for field in value.fields}
    return value if isinstance(value, str) else [plain(item) for item in value]


def texts(value: Value) -> list[str]:
    """The texts in a value, however they are nested; `[[a]]` is a list in a list to YAML."""
    if isinstance(value, Mapping):
        return [f"{field.key}: {' '.join(texts(field.value))}".strip() for field in value.fields]
    if isinstance(value, str):
        return [value.strip()] if value.strip() else []
    return [text for item in value for text in texts(item)]


def unquoted(value: str) -> str:
    """A value without the curly quotes or backticks around it, which are no quotes to YAML."""
    found = _TYPESET.fullmatch(value)
    return "".join(found.groups("")) if found else value


def read(block: str, first_line: int, stray_lines: list[int], depth: int = 1) -> list[Field]:
    """Adds the numbers of lines that belong to no key to `stray_lines`.

    Invalid YAML is read key by key, so that one broken value does not lose the others.
    """
    if depth > MAX_DEPTH:
        raise _too_deep(first_line)
    whole = _parse(block, first_line, depth)
    if isinstance(whole, Mapping):
        return whole.fields
    fields = []
    for line, key, inline, below in _entries(block, first_line, stray_lines):
        nested = textwrap.dedent("\n".join(below).expandtabs(2))
        if not inline and key.lower() not in _PROSE_KEYS and KEY.match(nested.lstrip("\n")):
            value: Value = Mapping(read(nested, line + 1, stray_lines, depth + 1))
        else:
            value = _read_value(key, inline, nested, line, depth)
        fields.append(Field(key, line, value))
    return fields


def _entries(
    block: str, first_line: int, stray_lines: list[int]
) -> list[tuple[int, str, str, list[str]]]:
    """Each key's line number, the key, the rest of its line, and the lines under it."""
    entries: list[tuple[int, str, str, list[str]]] = []
    indent, is_open = 0, False
    for number, line in enumerate(block.split("\n"), first_line):
        key = KEY.match(line)
        own_indent = len(line) - len(line.lstrip())
        # A key that is indented by one extra space is taken as a typing slip if the key above it
        # already has a value, since nothing can be nested there.
        slipped = own_indent == indent + 1 and is_open and entries[-1][2][:1] not in "|>"
        if key and (not is_open or own_indent <= indent or slipped):
            entries.append((number, key[1], key[2].strip(), []))
            indent, is_open = indent if slipped else own_indent, True
        elif is_open and (own_indent > indent or line.lstrip()[:1] in "-]}"):
            entries[-1][3].append(line)
        elif is_open and line.lstrip().startswith("#"):
            entries[-1][3].append("")
        elif line.strip() and not line.lstrip().startswith("#"):
            stray_lines.append(number)
            is_open = False
    return entries


def _read_value(key: str, inline: str, nested: str, line: int, depth: int) -> Value:
    parsed = _parse(f"{key}: {inline}\n{textwrap.indent(nested, '  ')}", line, depth)
    if isinstance(parsed, Mapping) and len(parsed.fields) == 1:
        return parsed.fields[0].value
    lines = [text.strip() for text in (inline, *nested.split("\n")) if text.strip()]
    if key.lower() in _PROSE_KEYS:
        return " ".join(lines)
    lines = [text for text in map(_without_comment, lines) if text]
    if lines and all(text.startswith("-") for text in lines) and not _without_comment(inline):
        return [_item(text[1:].strip()) for text in lines]
    typed = " ".join(lines)
    if re.match(rf"(?:[\[{{]\s*+){{{MAX_DEPTH}}}", typed):
        raise _too_deep(line)
    if typed.startswith("[") and typed.endswith("]") and not re.search(r"^\[\[|\]\(", typed):
        items = re.findall(r"""\s*("[^"]*"|'[^']*'|(?:\{[^{}]*\}|[^,])+)""", typed[1:-1])
        return [_item(item.strip()) for item in items]
    return typed


def _item(typed: str) -> str:
    return typed[1:-1] if len(typed) > 1 and typed[0] == typed[-1] and typed[0] in "\"'" else typed


def _without_comment(typed: str) -> str:
    return re.split(r"(?:^|\s)#", typed, maxsplit=1)[0].rstrip()


def _parse(source: str, first_line: int, depth: int) -> Value | None:
    """Valid YAML, built from the parser's events so that no alias is ever expanded."""
    import yaml  # here, because most syncs have no file to read

    # YAML would count these as line ends, and git does not.
    source = re.sub("[\r\x85\u2028\u2029]", " ", source)
    lines = source.split("\n")

    def build(event: Any, events: Iterator[Any], level: int) -> Value:
        if isinstance(event, yaml.AliasEvent):
            return f"*{event.anchor}"
        if isinstance(event, yaml.ScalarEvent):
            if "\0" in event.value or (event.tag and not event.tag.startswith("tag:")):
                raise yaml.YAMLError  # `!important` is text that YAML would drop
            return str(event.value)
        if level > MAX_DEPTH:
            raise _too_deep(first_line + event.start_mark.line)
        items: list[Value] = []
        fields: list[Field] = []
        while not isinstance(child := next(events), yaml.CollectionEndEvent):
            item = build(child, events, level + 1)
            if isinstance(event, yaml.SequenceStartEvent):
                items.append(item)
                continue
            if not isinstance(item, str):
                raise yaml.YAMLError  # a template's `{{date}}`
            value = build(next(events), events, level + 1)
            if item.strip().lower() in _PROSE_KEYS and not event.flow_style:
                value = _as_typed(lines, child) or value
            fields.append(Field(item.strip(), first_line + child.start_mark.line, value))
        return items if isinstance(event, yaml.SequenceStartEvent) else Mapping(fields)

    try:
        events = yaml.parse(source, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        roots = [
            build(event, events, depth) for event in events if isinstance(event, yaml.NodeEvent)
        ]
    except (yaml.YAMLError, UnicodeError):
        return None
    return roots[0] if len(roots) == 1 else None


def _as_typed(lines: list[str], key: Any) -> str | None:
    """An unquoted title or description exactly as typed, including any ` #` or brackets."""
    start, indent = key.end_mark.line, key.start_mark.column
    typed = [lines[start][key.end_mark.column :].partition(":")[2].strip()]
    for number in range(start + 1, len(lines)):
        if lines[number][: indent + 1].strip():
            break
        if not lines[number].lstrip().startswith("#"):
            typed.append(lines[number].strip())
    text = " ".join(filter(None, typed))
    is_list = not typed[0] and text.startswith("- ")
    return None if text[:1] in "\"'|>" or is_list else text


def _too_deep(line: int) -> RejectedError:
    return RejectedError(line, f"the frontmatter is nested more than {MAX_DEPTH} deep. Flatten it.")
