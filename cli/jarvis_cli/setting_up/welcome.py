"""What `init` says when it is done."""

import shlex
from typing import TypedDict

from jarvis_cli.advice import HOW_TO_MAKE_A_RULE
from jarvis_cli.output import count, flow, say
from jarvis_cli.publishing.sync_report import summary
from jarvis_cli.setting_up.sourcing import AlwaysOn, reach
from jarvis_core.project import PROJECT_FILE
from jarvis_hooks.dialects.agents import DIALECTS
from jarvis_hooks.installing import hook_entries
from jarvis_sync.publishing.plan import Report

_MOST_LISTED = 10
_NOUNS = {
    "instructions": "instruction file",
    "rules": "rule file",
    "records": "file of decision records",
    "memory": "file of Claude Code's memory",
    "linked": "linked file",
}


class FoundSource(TypedDict):
    path: str
    kind: str  # a key of _NOUNS
    files: int
    new: bool


class Omitted(TypedDict):
    path: str
    why: str


class Adoptable(TypedDict):
    """The lines that `jarvis adopt` would offer."""

    rules: int
    with_guards: int


class Outcome(TypedDict):
    project: str
    project_file: str
    sources: list[str]
    found: list[FoundSource]
    left_out: list[Omitted]
    always_on: list[AlwaysOn]
    waiting: list[str]  # sources that the default branch's project file does not name yet
    private: bool
    own_folder: str | None
    not_done: list[str]
    transport: str
    url: str
    branch: str | None
    agents: list[str]
    agent_signs: dict[str, str]
    changed: list[str]
    sync: dict[str, object] | None
    unpushed: list[str]
    ignored: list[str]
    unpushed_rules: list[str]
    rules: int
    auto_memory: str | None
    adoptable: Adoptable


def say_all(outcome: Outcome, report: Report | None, to_commit: list[str]) -> None:
    say(f"Project {outcome['project']} is set up{' for you alone' * outcome['private']}.", "bold")
    say(f"  spine    {outcome['url']} ({outcome['transport']})")
    say(f"  branch   {outcome['branch']}")
    flow(", ".join(outcome["sources"]), lead="  sources  ")
    if found := _found(outcome["found"]):
        flow(found, lead="  found    ")
    signs = (f"{name} ({sign})" for name, sign in outcome["agent_signs"].items())
    flow(", ".join(signs).replace(" (--agent)", "") or "none", lead="  agents   ")
    flow(", ".join(outcome["changed"]) or "nothing", lead="  changed  ")
    synced = summary(report) if report else "no"
    say(f"  synced   {synced}; {count(outcome['rules'], 'hard rule')} in force")
    _list("Left out:", [f"{each['path']}: {each['why']}" for each in outcome["left_out"]])
    _list("Not set up, so that `git status` stays clean:", outcome["not_done"])
    if outcome["always_on"]:
        say()
        for always_on in outcome["always_on"]:
            flow(reach(always_on))
        flow(f"To keep one out, list it under `exclude` in {outcome['project_file']}.")
    _what_is_not_in_force(outcome)
    _next_steps(outcome, to_commit)
    _invite_to_adopt(outcome["adoptable"])


def _found(sources: list[FoundSource]) -> str:
    totals = {kind: sum(s["files"] for s in sources if s["kind"] == kind) for kind in _NOUNS}
    return ", ".join(
        count(total, _NOUNS[kind], _NOUNS[kind].replace("file", "files"))
        for kind, total in totals.items()
        if total
    )


def _list(heading: str, lines: list[str]) -> None:
    if lines:
        say(f"\n{heading}")
    for line in lines[:_MOST_LISTED]:
        flow(line, lead="  ", hang="    ")
    if len(lines) > _MOST_LISTED:
        say(f"  … and {len(lines) - _MOST_LISTED:,} more, which `--json` lists")


def _what_is_not_in_force(outcome: Outcome) -> None:
    branch, rules = outcome["branch"], outcome["unpushed_rules"]
    _list(f"In force once {PROJECT_FILE} is pushed to {branch}:", outcome["waiting"])
    # Without a sync, a file that was pushed long ago may be among these.
    lack = f"Not pushed to {branch}" if outcome["sync"] else "Not published"
    _list(
        f"{lack} yet, so agents do not see them as they are here:",
        [f"{path}{' (hard rule)' * (path in rules)}" for path in outcome["unpushed"]],
    )
    if ignored := outcome["ignored"]:
        say(f"\nGit ignores memory files in {', '.join(ignored)}, so no push will carry them.")
    has_a_start = outcome["always_on"] or outcome["private"] or outcome["adoptable"]["rules"]
    if not (outcome["rules"] or rules or has_a_start):
        say(f"\nThere is no hard rule yet, and agents start with those only.\n{HOW_TO_MAKE_A_RULE}")


def _next_steps(outcome: Outcome, to_commit: list[str]) -> None:
    if folder := outcome["auto_memory"]:
        say("\nClaude Code keeps its own memory of this repository. To add it, private to you:")
        say(f"  jarvis sync --dir {shlex.quote(folder)} --project {outcome['project']}")
    if folder := outcome["own_folder"]:
        say()
        flow(
            f"Your own rules go in {folder}/, which git ignores. They need no commit: "
            "`jarvis sync` puts them in force, for you alone. "
            + (
                "`jarvis init` without --private sets up the team."
                if outcome["private"]
                else "To share one, move it into a source and push it."
            )
        )
    if to_commit:
        say("\nCommit what changed, so that the agents in other clones get the rules and guards:")
        say(f"  git add {shlex.join(to_commit)}")
    if hook_entries.program() != "jarvis":
        say("\n`jarvis` is not on PATH, so the agent settings name it by its path on this machine.")
    dialects = [DIALECTS[name] for name in outcome["agents"] if name in DIALECTS]
    steps = [dialect.next_step for dialect in dialects if dialect.next_step]
    if steps and outcome["changed"]:
        say()
        for step in steps:
            flow(step)


def _invite_to_adopt(adoptable: Adoptable) -> None:
    if rules := adoptable["rules"]:
        say()
        flow(
            f"`jarvis adopt` can offer {count(rules, 'hard rule')} from your instruction files, "
            f"{adoptable['with_guards']:,} with guards."
        )
