"""Workflows, their runs and their providers."""

from typing import NotRequired, TypedDict


class Provider(TypedDict):
    capability: str
    tool: str
    settings: dict[str, str]
    origin: str


class WorkflowStep(TypedDict):
    id: str
    origin: str
    path: str
    line: int
    overrides: list[str]
    provider: Provider | None
    do: NotRequired[str]
    uses: NotRequired[str]
    gate: NotRequired[str]
    when: NotRequired[dict[str, list[str]]]
    unless: NotRequired[dict[str, list[str]]]


class Workflow(TypedDict):
    name: str
    description: str | None
    origins: list[str]
    problems: list[str]
    steps: list[WorkflowStep]


class RunStep(WorkflowStep):
    place: int
    applies: bool
    approved_by: str | None
    approved_at: str | None
    approved_alone: bool
    done_by: str | None
    done_at: str | None
    note: str | None


class WorkflowRun(TypedDict):
    run: int
    project: str
    workflow: str
    facts: dict[str, str]
    status: str
    starter: str
    started_at: str
    ended_by: str | None
    ended_at: str | None
    steps: list[RunStep]
    next: RunStep | None
    approvers: list[str]
    alone: bool  # the caller started the run, and nobody else can approve it
