"""Reads a workflow file into its steps."""

import re

from jarvis_sync.reading import strict_yaml
from jarvis_sync.reading.problems import RejectedError, quoted
from jarvis_sync.reading.strict_yaml import Value

FOLDER = ".jarvis/workflows"
NAME = r"[a-z][a-z0-9_-]{0,62}"
NAME_IN_WORDS = 'a letter, then letters, digits, "-" and "_"'

_CAPABILITY = r"[a-z][a-z0-9_-]{0,39}(\.[a-z][a-z0-9_-]{0,39}){0,3}"
_STEP_KEYS = ("id", "do", "uses", "when", "unless", "gate", "after", "before", "skip")
_MOST_STEPS = 200


def name_of(path: str) -> str | None:
    """The workflow that a file in a workflows folder is for; None if it is no YAML file."""
    stem, _, suffix = path.rpartition("/")[2].lower().rpartition(".")
    return stem if suffix in ("yaml", "yml") and not stem.startswith(".") else None


def read(name: str, data: bytes) -> dict[str, object]:
    """Raises RejectedError."""
    if not re.fullmatch(NAME, name):
        raise RejectedError(1, f"a workflow is named by its file. Rename it: {NAME_IN_WORDS}.")
    fields = strict_yaml.load(data, "a workflow").fields(("name", "description", "steps"))
    if "name" in fields and fields["name"].text().lower() != name:
        raise fields["name"].refusal(f'differs from the file\'s, "{name}". Change one of them.')
    entries = fields["steps"].items("a step") if "steps" in fields else []
    if not 0 < len(entries) <= _MOST_STEPS:
        raise RejectedError(
            1, f"a workflow has 1 to {_MOST_STEPS} steps. List them under `steps:`."
        )
    steps: dict[object, dict[str, object]] = {}
    for entry in entries:
        step = _step(entry)
        if earlier := steps.get(step["id"]):
            raise entry.refusal(
                f'on line {earlier["line"]} has the id "{step["id"]}" too. Rename one.'
            )
        steps[step["id"]] = step
    description = fields["description"].text() if "description" in fields else None
    return {"description": description, "steps": list(steps.values())}


def _step(entry: Value) -> dict[str, object]:
    """A key with the value None clears that key in the step that this one overrides."""
    fields = entry.fields(_STEP_KEYS)
    if "id" not in fields:
        raise entry.refusal("has no id. Add one, such as `id: test`.")
    if "after" in fields and "before" in fields:
        raise entry.refusal("has both after and before. Keep one.")
    if len(fields) == 1:
        raise entry.refusal("has only an id. Add do, uses or gate.")
    step: dict[str, object] = {"line": entry.line}
    for key, value in fields.items():
        if key in ("id", "after", "before"):
            step[key] = value.shaped(NAME, NAME_IN_WORDS)
        elif key == "do":
            step[key] = value.text() or None
        elif key == "uses":
            wanted = "a capability, such as forge.open_review"
            step[key] = None if value.is_empty else value.shaped(_CAPABILITY, wanted)
        elif key == "gate":
            gate = value.shaped("approve|none", "approve, or none to lift a gate")
            step[key] = None if gate == "none" else gate
        elif key == "skip":
            step[key] = value.flag()
        else:
            step[key] = _condition(value) or None
    return step


def _condition(condition: Value) -> dict[str, list[str]]:
    if condition.is_text and not condition.is_empty:
        raise condition.refusal(
            'maps facts to globs, and is never code or prose. Write it like {branch: "hotfix/*"}.'
        )
    found = {}
    for fact, value in condition.fields().items():
        if not re.fullmatch(NAME, fact):
            raise RejectedError(value.line, f"{quoted(fact)} is no fact. Use {NAME_IN_WORDS}.")
        globs = [each.text() for each in ([value] if value.is_text else value.items(fact))]
        if value.is_empty or not globs:
            raise value.refusal('has no glob. Give one, such as "hotfix/*".')
        for glob in globs:
            if re.search(r"[\[\]{}|]|^[!^]", glob):
                raise value.refusal(
                    f"has the glob {quoted(glob)}, but only * and ? are understood here. "
                    "Give a list for alternatives, and use `unless` for the opposite."
                )
        found[fact] = globs
    return found
