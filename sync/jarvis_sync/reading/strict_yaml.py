"""YAML written for Jarvis alone: every value is text, knows its line, and is refused if unknown."""

import re
from collections.abc import Collection
from typing import Any, NamedTuple

from jarvis_sync.reading.credentials import find_credential
from jarvis_sync.reading.decoding import decode
from jarvis_sync.reading.keys import FLAGS
from jarvis_sync.reading.loose_yaml import unquoted
from jarvis_sync.reading.problems import RejectedError, nearest, quoted

_DEEPEST = 8
# Text that comes along when YAML is copied from a web page. The parser would misread it, or report
# it on the wrong line.
_PASTED = {
    r"^```": "this is a Markdown code fence. Take it out.",
    r"^[ -]*([\w.]+:)?\xa0": "this line is laid out with a no-break space. Use a plain one.",
}


class Value(NamedTuple):
    node: Any  # a yaml.Node
    what: str  # how a message names it
    line: int

    def refusal(self, cause: str) -> RejectedError:
        return RejectedError(self.line, f"{self.what} {cause}")

    @property
    def is_empty(self) -> bool:
        return self.is_text and not self.node.style and self.node.value in ("", "~", "null")

    @property
    def is_text(self) -> bool:
        return bool(self.node.id == "scalar")

    def text(self) -> str:
        if not self.is_text:
            raise self.refusal("must be text. Put it in quotes.")
        if re.search("[\0\ud800-\udfff]", self.node.value):
            raise self.refusal("has an escape that is no character. Take it out.")
        text = "" if self.is_empty else str(self.node.value).strip()
        return text if self.node.style else unquoted(text)

    def shaped(self, pattern: str, wanted: str) -> str:
        word = self.text().lower()
        if not re.fullmatch(pattern, word):
            raise self.refusal(f"cannot be {quoted(self.text())}. Use {wanted}.")
        return word

    def flag(self) -> bool:
        return FLAGS[self.shaped("|".join(FLAGS), "true or false")]

    def items(self, what: str) -> list["Value"]:
        if self.node.id != "sequence":
            raise self.refusal('must be a list. Start each entry with "- ".')
        return [Value(item, what, item.start_mark.line + 1) for item in self.node.value]

    def fields(
        self, allowed: Collection[str] | None = None, *, keep_case: bool = False
    ) -> dict[str, "Value"]:
        if self.is_empty:
            return {}
        if self.node.id != "mapping":
            keys = f", with {', '.join(allowed)}" if allowed else ""
            raise self.refusal(f"must be a mapping. Write `key: value` lines{keys}.")
        found: dict[str, Value] = {}
        for key_node, node in self.node.value:
            line = key_node.start_mark.line + 1
            key = Value(key_node, "a key", line).text()
            key = key if keep_case else key.lower()
            if allowed is not None and key not in allowed:
                raise RejectedError(
                    line,
                    f"{quoted(key)} is not a key of {self.what}, which has {', '.join(allowed)}. "
                    f'Did you mean "{nearest(key, allowed)}"?',
                )
            if key in found:
                raise RejectedError(line, f"{key} is also on line {found[key].line}. Keep one.")
            found[key] = Value(node, key, line)
        return found


def text_of(data: bytes) -> str:
    text, _ = decode(data)
    if credential := find_credential(text):
        raise RejectedError(
            credential[0], f"this looks like {credential[1]}, a credential. Revoke and remove it."
        )
    return text


def load(data: bytes, what: str) -> Value:
    import yaml  # here, because most syncs have no file to read

    text = text_of(data)
    for pattern, cause in _PASTED.items():
        if found := re.search(pattern, text, re.MULTILINE):
            raise RejectedError(text.count("\n", 0, found.start()) + 1, cause)
    try:
        _check_shape(text)
        documents = [Value(node, what, 1) for node in yaml.compose_all(text, yaml.BaseLoader)]
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        raise RejectedError(
            min(mark.line + 1 if mark else 1, text.rstrip().count("\n") + 1),
            f"this is not valid YAML: {error.problem}. Indent with spaces, and put text that "
            'holds ": " or starts with * in quotes.',
        ) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise RejectedError(line, "there is a control character. Take it out.") from None
    documents = [document for document in documents if not document.is_empty]
    if len(documents) > 1:
        line = documents[1].node.start_mark.line + 1
        raise RejectedError(line, "a second document starts here. Give it a file of its own.")
    if not documents:
        raise RejectedError(1, f"the file is empty. Write {what} in it, or delete it.")
    return documents[0]


def _check_shape(text: str) -> None:
    import yaml

    depth = 0
    for event in yaml.parse(text, yaml.BaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        line = event.start_mark.line + 1 if event.start_mark else 1
        if isinstance(event, yaml.AliasEvent) or getattr(event, "tag", None):
            raise RejectedError(
                line, "aliases and tags are not read. Put text that starts with * or ! in quotes."
            )
        if depth > _DEEPEST:
            raise RejectedError(line, f"this is nested more than {_DEEPEST} deep. Flatten it.")
