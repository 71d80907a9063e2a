"""Projects, their modules and their branches."""

from typing import TypedDict

ProjectCard = TypedDict(
    "ProjectCard",
    {
        "name": str,
        "global": bool,
        "remote": str | None,
        "branch": str | None,
        "commit": str | None,
        "memories": int,
        "folders": list[str],
    },
)


class Registration(TypedDict):
    project: str


class Module(TypedDict):
    name: str
    description: str


class ModuleName(TypedDict):
    module: str


class OpenBranch(TypedDict):
    name: str
    tip: str | None
    drafts: int
    notes: int


class Promotion(TypedDict):
    branch: str
    base: str
    notes: int
    drafts: int


class Meant(TypedDict):
    """The project of a tool call that names none."""

    project: str
