"""What the files of a pack are, and what its manifest, providers and vocabulary say."""

from typing import NamedTuple

from jarvis_sync.definition_files import skills, workflows
from jarvis_sync.reading import strict_yaml
from jarvis_sync.reading.memory_file import is_memory
from jarvis_sync.reading.problems import RejectedError
from jarvis_sync.reading.strict_yaml import Value

MANIFEST = "pack.yaml"
RULES = "rules"
LAYOUT = (
    f"A pack holds {MANIFEST}, providers.yaml, vocabulary.yaml, rules/, workflows/, skills/NAME/ "
    "and, for one project's workflows, skills and providers, overrides/PROJECT/."
)


class Part(NamedTuple):
    sort: str
    name: str = ""
    only_in: str | None = None  # the project that an override is for
    file: str = ""  # within a skill


def part_of(path: str) -> Part | None:
    """What a file is, judged by its path in the pack. None for a README or the like."""
    only_in, steps = None, path.split("/")
    if not skills.is_part(path):
        return None
    if steps[0] == "overrides" and len(steps) > 2:
        _, only_in, *steps = steps
    yaml_name = workflows.name_of(path)
    match steps:
        case ["rules", _, *_] if not only_in:
            return Part("rule", "/".join(steps[1:])) if is_memory(path) else None
        case ["skills", name, *file] if file:
            return Part("skill", name, only_in, "/".join(file))
        case ["workflows", _, *_] if yaml_name:
            return Part("workflow", yaml_name, only_in)
        case [_] if yaml_name == "providers":
            return Part("providers", "", only_in)
        case [_] if yaml_name == "vocabulary" and not only_in:
            return Part("vocabulary")
        case [name] if name == MANIFEST and not only_in:
            return Part("manifest")
    # A YAML or memory file in the wrong folder is a stray, so that it is reported.
    is_meant = len(steps) > 1 and is_memory(path) and steps[0] != "docs"
    return Part("stray") if yaml_name or (is_meant and steps[-1] != "README.md") else None


def read_manifest(data: bytes, added_as: str | None) -> dict[str, str]:
    fields = strict_yaml.load(data, "a manifest").fields(("name", "version", "description"))
    if "name" not in fields:
        raise RejectedError(1, "the pack has no name. Add one, such as `name: platform`.")
    name = fields["name"].shaped(workflows.NAME, workflows.NAME_IN_WORDS)
    if added_as not in (None, name):
        raise fields["name"].refusal(
            f'was "{added_as}" when the pack was added. Put that back, or have the spine\'s owner '
            "remove the pack and add it anew."
        )
    return {key: value.text() for key, value in fields.items()} | {"name": name}


def read_providers(data: bytes) -> list[dict[str, object]]:
    providers: list[dict[str, object]] = []
    for capability, entry in strict_yaml.load(data, "a list of providers").fields().items():
        fields = {"tool": entry} if entry.is_text else entry.fields(("tool", "settings"))
        if "tool" not in fields or not fields["tool"].text():
            raise entry.refusal("names no tool. Add one, such as `tool: gh`.")
        settings = fields["settings"].fields(keep_case=True) if "settings" in fields else {}
        providers.append(
            {
                "capability": capability,
                "tool": fields["tool"].text(),
                "settings": {key: value.text() for key, value in settings.items()},
                "line": entry.line,
            }
        )
    return providers


def read_vocabulary(data: bytes) -> list[dict[str, object]]:
    sections = strict_yaml.load(data, "a vocabulary").fields(("kinds", "relations"))
    return [
        _term(section.removesuffix("s"), name, entry)
        for section, terms in sections.items()
        for name, entry in terms.fields(keep_case=True).items()
    ]


def _term(sort: str, name: str, entry: Value) -> dict[str, object]:
    keys = ("description", "premise", "retires")
    fields = {"description": entry} if entry.is_text else entry.fields(keys)
    return {
        "sort": sort,
        "name": name,
        "description": fields["description"].text() if "description" in fields else "",
        "carries_premise": "premise" in fields and fields["premise"].flag(),
        "retires_as": fields["retires"].text() if "retires" in fields else None,
        "line": entry.line,
    }
