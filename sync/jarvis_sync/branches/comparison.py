"""What merging a branch would change for agents. The spine compares; this gathers both sides."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import PurePosixPath
from typing import NamedTuple, TypedDict

from jarvis_core.client import Client
from jarvis_core.errors import JarvisError
from jarvis_core.project import PROJECT_FILE
from jarvis_core.reader import READER_VERSION
from jarvis_core.rows.acceptances import Acceptance
from jarvis_core.rows.diff import Change
from jarvis_core.rows.memories import Finding
from jarvis_core.rows.publishing import Source
from jarvis_sync.branches import governing, preview
from jarvis_sync.branches.governing import Governing
from jarvis_sync.code.anchors import Anchors
from jarvis_sync.git import history, merging, trees
from jarvis_sync.git.merging import Merge
from jarvis_sync.git.repository import GitError, Repository
from jarvis_sync.publishing import selection
from jarvis_sync.publishing.publish import WRITE_SECONDS
from jarvis_sync.publishing.selection import Selection


class Setting(TypedDict):
    """A key of .jarvis.toml that has changed."""

    key: str
    added: list[str]
    removed: list[str]
    loosens: bool


class Difference(NamedTuple):
    changes: list[Change]
    settings: list[Setting]
    findings: list[Finding]
    governing: list[Governing]
    misnamed: list[Acceptance]  # the names that the branch adds under [accept], and are no checks
    notices: list[str]


def from_scratch(repo: Repository, client: Client, project: str, merge: Merge) -> Difference:
    """For an empty spine. The base is published for good, so that it is read only once."""
    source = client.call("source", project=project)
    chosen = _selections(repo, source, merge)[0]
    notices: list[str] = []
    base = preview.publication(
        repo, client, project, source, merge.base, chosen, notices.append, of_any_size=True
    )
    assert base
    generation = source["generation"]
    for step in base["steps"][:-1]:  # one call for each, so that none runs into the time limit
        answer = client.call("publish", project=project, generation=generation, steps=[step])
        generation = answer["generation"]
    last, finish = base["steps"][-1:], base["finish"] | {"reader": READER_VERSION}
    client.call("publish", project=project, generation=generation, steps=last, finish=finish)
    found = on_the_spine(repo, client, project, merge, of_any_size=True)
    assert found
    return found._replace(notices=list(dict.fromkeys(notices + found.notices)))


def on_the_spine(
    repo: Repository, client: Client, project: str, merge: Merge, *, of_any_size: bool = False
) -> Difference | None:
    """Stores nothing. Returns None if a side is too far from the spine for one transaction."""
    source = client.call("source", project=project)
    was, now = _selections(repo, source, merge)
    notices = [merge.notice] if merge.notice else []
    base, merged = (
        preview.publication(
            repo, client, project, source, commit, chosen, notices.append, of_any_size=of_any_size
        )
        for commit, chosen in ((merge.base, was), (merge.result, now))
    )
    if not (base and merged):
        return None
    edits = merging.edits(repo, merge.base, merge.result)
    compared = client.within(WRITE_SECONDS).call(
        "diff",
        project=project,
        unmerged={**base, "touched": edits.before},
        merged={**merged, "touched": edits.after},
        renames=edits.renames,
    )
    changes = [_with_cause(repo, merge, now, change) for change in compared["changes"]]
    is_source = history.inside([*was.sources, *now.sources])
    code = [path for path in edits.before | edits.after if not is_source(path)]
    with trees.of(repo) as lookup, repo.blobs() as content:
        is_touched = partial(Anchors(repo, lookup, content).is_touched, merge.base, merge.result)
        governed_by = governing.among(compared, project, code, is_touched)
    if compared["is_import"]:
        notices.append("So many memories are new that none was compared with the existing ones.")
    settings = list(_settings(was, now))
    if PROJECT_FILE in edits.after:
        settings += _new_name(repo, merge)
    new_checks = {name: globs for name, globs in now.accept.items() if name not in was.accept}
    accepted = client.call("acceptances", project=project, accept=new_checks) if new_checks else []
    return Difference(
        changes,
        settings,
        compared["findings"],
        governed_by,
        [each for each in accepted if each["problem"]],
        list(dict.fromkeys(notices)),
    )


def _selections(repo: Repository, source: Source, merge: Merge) -> tuple[Selection, Selection]:
    now = selection.at(repo, merge.result, source)
    try:
        return selection.at(repo, merge.base, source), now
    except GitError:
        raise
    except JarvisError:  # the branch mends a broken .jarvis.toml, and must not fail for that
        return now, now


def _with_cause(repo: Repository, merge: Merge, now: Selection, change: Change) -> Change:
    """A memory is also deleted when its file stays, and is no longer published."""
    path = change["path"]
    if change["change"] != "deleted":
        return change
    if now.excludes(path):
        change["reasons"].insert(0, f"is now under `exclude` in {PROJECT_FILE}")
    elif not history.inside(now.sources)(path) and repo.entries(merge.result, [path]):
        change["reasons"].insert(0, f"is no longer in the `sources` of {PROJECT_FILE}")
    return change


def _new_name(repo: Repository, merge: Merge) -> Iterator[Setting]:
    """A new name starts a new project, which lacks the old one's notes and handoffs."""
    with suppress(JarvisError):  # the branch mends a broken .jarvis.toml
        was, now = repo.project_file_at(merge.base), repo.project_file_at(merge.result)
        if was and now and was.project != now.project:
            added, removed = [now.project], [was.project]
            yield {"key": "project", "added": added, "removed": removed, "loosens": False}


def _settings(was: Selection, now: Selection) -> Iterator[Setting]:
    lists = {"sources": (was.sources, now.sources), "exclude": ([*was.exclude], [*now.exclude])}
    for name in sorted({*was.accept, *now.accept}):
        lists[f"accept.{name}"] = was.accept.get(name, []), now.accept.get(name, [])
    for key, (old, new) in lists.items():
        added = [each for each in new if each not in old]
        removed = [each for each in old if each not in new]
        loosens = bool(added)
        if key == "sources":  # a source that gives way to a folder above it is still published
            loosens = any(
                {*map(str, PurePosixPath(each).parents)}.isdisjoint(new) for each in removed
            )
        if added or removed:
            yield {"key": key, "added": added, "removed": removed, "loosens": loosens}
