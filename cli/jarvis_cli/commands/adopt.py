"""`adopt`."""

import re
import sys
from typing import Annotated

import typer

from jarvis_cli.advice import how_to_try, when_in_force
from jarvis_cli.options import Json
from jarvis_cli.output import count, flow, say, show, tell, warn
from jarvis_cli.publishing.sync_report import tell_warnings
from jarvis_core.errors import UsageError
from jarvis_sync.adopting import offers, taking
from jarvis_sync.adopting.offers import Offer, Offers
from jarvis_sync.git import guarded_commits
from jarvis_sync.git.repository import Repository
from jarvis_sync.writing.working_memories import WorkingMemories, shown

_AT_STARTUP = 25  # hard rules, as in jarvis.fit_rules
_MOST_UNGUARDED = 5  # on a terminal, so that those with guards stay in sight
_LONGEST = 600  # characters that are listed of a rule; a generated index can fill a screen
_PICKING = 'Take which? Numbers such as "1 3-5", "g" for all with guards, Enter for none'


def adopt(
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...", hidden=True)] = None,
    take: Annotated[
        list[str] | None,
        typer.Option(metavar="ID...", help="Write the rules with these ids as memory files."),
    ] = None,
    show_all: Annotated[
        bool, typer.Option("--all", help="On a terminal, also list every rule with no guard.")
    ] = False,
    as_json: Json = False,
) -> None:
    """List the hard rules in AGENTS.md and the like, with the guards that they imply."""
    if ids and not take:
        raise UsageError("An id needs --take before it.", "Run `jarvis adopt --take ID…`.")
    repo = Repository.here()
    found = offers.gather(repo)
    tell_warnings(found.unread)
    if take:
        _take(repo, found, re.findall(r"[^\s,]+", " ".join(take + (ids or [])).lower()), as_json)
        return

    commits = _commits(repo, found.open)
    if as_json:
        show([_as_json(offer, commits) for offer in found.open], as_json, lambda _: None)
        return
    if not found.open:
        tell(f"No {'more ' * bool(found.taken)}lines of instruction files read as hard rules.")
        return
    guarded = sum(bool(offer.guards) for offer in found.open)
    may_pick = sys.stdin.isatty() and sys.stdout.isatty()
    listed = found.open[: guarded + _MOST_UNGUARDED] if may_pick and not show_all else found.open
    for number, offer in enumerate(listed, 1):
        _describe(offer, commits, f"{number:>3}. " if may_pick else "")
    if unlisted := len(found.open) - len(listed):
        say(f"… and {unlisted:,} more with no guard: `jarvis adopt --all`", "dim")
    tell(f"{count(len(found.open), 'rule')}, {guarded:,} with guards.")
    if not may_pick:
        tell("Write those that you want as memory files: `jarvis adopt --take ID…`")
    elif repo.project_file_if_any(or_last_good=True) is None:
        tell("To take some, run `jarvis init` first.")
    elif picked := _pick(listed):
        _take(repo, found, picked, as_json)


def _path_globs(offer: Offer) -> list[str]:
    return [*offer.guards.get("deny_paths", ()), *offer.guards.get("ask_paths", ())]


def _commits(repo: Repository, listed: list[Offer]) -> dict[str, int]:
    """How often each guarded path was changed. A guard on released files lets new ones be added."""
    counts: dict[str, int] = {}
    for additions in (True, False):
        alike = (offer for offer in listed if ("released_in" not in offer.guards) == additions)
        globs = [glob for offer in alike for glob in _path_globs(offer)]
        counts |= guarded_commits.count(repo, globs, additions=additions)
    return counts


def _as_json(offer: Offer, commits: dict[str, int]) -> dict[str, object]:
    return offer._asdict() | {"commits": {glob: commits[glob] for glob in _path_globs(offer)}}


def _describe(offer: Offer, commits: dict[str, int], lead: str) -> None:
    say(f"{lead}{offer.id}  {offer.path}:{offer.line}", "bold")
    indent = " " * (len(lead) or 2)
    flow(offer.text[:_LONGEST] + "…" * (len(offer.text) > _LONGEST), lead=indent)
    for key, globs in offer.guards.items():
        if key.endswith("_paths"):
            globs = [
                f"{glob} (changed by {commits[glob]} of the last {guarded_commits.LAST} commits)"
                for glob in globs
            ]
        flow(" | ".join(globs), "cyan", lead=f"{indent}{key}: ", hang=f"{indent}  ")
    say()


def _pick(listed: list[Offer]) -> list[str]:
    while True:
        answer = typer.prompt(_PICKING, default="", show_default=False, err=True)
        picked = [_picked(word, listed) for word in re.findall(r"[^\s,]+", answer.lower())]
        if all(picked):
            return [offer.id for each in picked for offer in each]
        tell(f"Give numbers from 1 to {len(listed)}.")


def _picked(word: str, listed: list[Offer]) -> list[Offer]:
    if by_id := [offer for offer in listed if offer.id == word or (word == "g" and offer.guards)]:
        return by_id
    numbers = re.fullmatch(r"(\d{1,6})(?:-(\d{1,6}))?", word)
    first, last = (int(numbers[1]), int(numbers[2] or numbers[1])) if numbers else (0, 0)
    return listed[first - 1 : last] if first > 0 and last <= len(listed) else []


def _take(repo: Repository, found: Offers, ids: list[str], as_json: bool) -> None:
    if not ids:
        raise UsageError("--take has no id.", "`jarvis adopt` lists them.")
    paths = taking.take(WorkingMemories(repo), found, ids)
    written = [shown(repo, path) for path in paths.values()]
    show([{"path": path} for path in written], as_json, lambda _: say("\n".join(written)))
    for id_ in paths.keys() & found.taken.keys():
        tell(f"{id_} was taken before, as {paths[id_]}.")
    memories = WorkingMemories(repo)
    documents = filter(None, map(memories.document, memories.paths))
    hard = sum(each["tier"] == "hard" and each["status"] == "active" for each in documents)
    if hard > _AT_STARTUP:
        warn(
            f"the project now has {hard} hard rules, and an agent starts with "
            f"{_AT_STARTUP}. Every guard is enforced all the same. Make some of the rules that "
            "have no guard `tier: medium`."
        )
    if not as_json:
        if guarded := next((each for each in found.open if each.id in paths and each.guards), None):
            tell(how_to_try(shown(repo, paths[guarded.id]), guarded.guards))
        tell(when_in_force(paths[ids[0]]))
