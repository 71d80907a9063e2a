"""Packs, skills, and the definition files that they and workflows are made of."""

from typing import Any, NotRequired, TypedDict


class Definition(TypedDict):
    path: str
    blob: str
    sort: str
    name: str
    only_in: str | None  # the project that an override is for
    content: Any  # the parsed file, whose shape depends on `sort`; None for a bad one
    problem: str | None
    line: NotRequired[int | None]  # of the problem


class HostedPack(TypedDict):
    name: str
    folder: str
    files: list[Definition]


class Shelves(TypedDict):
    files: list[Definition]  # the repository's workflows
    packs: list[HostedPack]


class Definitions(Shelves):
    head: str | None
    role: str
    personal: list[Definition]


class Pack(TypedDict):
    name: str
    project: str
    folder: str
    only: NotRequired[list[str] | None]  # the projects that it is limited to
    commit: str | None
    version: str | None
    description: str | None


class PackException(TypedDict):
    project: str
    sort: str
    name: str
    reason: str


class SkillFile(TypedDict):
    file: str
    text: str
    executable: NotRequired[bool]
    description: NotRequired[str]  # only for SKILL.md


class Skill(TypedDict):
    name: str
    origin: str
    module: str | None
    status: str
    description: str | None
    files: NotRequired[dict[str, SkillFile]]  # for an active skill, with `with_files`


class SkillChange(TypedDict):
    name: str
    change: str
    module: NotRequired[str | None]
