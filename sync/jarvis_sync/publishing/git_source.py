"""Publishes a repository's default branch."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from jarvis_core.client import Client
from jarvis_core.errors import JarvisError
from jarvis_core.files import locked
from jarvis_core.project import PROJECT_FILE
from jarvis_sync.code import scan
from jarvis_sync.git import history, remotes
from jarvis_sync.git.history import Change, Commit
from jarvis_sync.git.repository import GitError, Repository
from jarvis_sync.publishing import left_out, linked_scope, publish, registration, selection
from jarvis_sync.publishing.plan import Plan, Report, check_size, needs_rereading, stored_rejections
from jarvis_sync.publishing.publish import Step
from jarvis_sync.publishing.registration import Authority
from jarvis_sync.reading.memory_file import Vocabulary
from jarvis_sync.reading.problems import Problem

if TYPE_CHECKING:
    from jarvis_core.rows.publishing import Source


class ForkError(JarvisError):
    """This clone has no remote that the project is published from."""


def sync_repository(
    repo: Repository,
    client: Client,
    *,
    moved_to: str | None = None,
    dry_run: bool = False,
    progress: publish.Progress | None = None,
) -> Report:
    """`moved_to` is where a push or fetch has just put the default branch."""
    project = repo.project_file().project

    def attempt() -> Report:
        # Read the generation before the tip. If someone publishes a newer tip in between, the
        # generation no longer matches and this attempt is refused.
        source, authority = registration.locate(repo, client, project, moved_to)
        if authority is None:
            raise ForkError(
                f'Project "{project}" is published from {source["remote"] or "another checkout"}, '
                "which is not a remote of this clone.",
                "Add it as a remote. If the repository has moved, the spine's owner runs "
                "`jarvis project set --remote URL`.",
            )
        tip, notices = _tip(repo, client, project, source, authority, moved_to)
        if tip is None:
            report = _as_it_is(source)
        else:
            report = publish_commit(
                repo, client, project, source, tip, dry_run=dry_run, progress=progress
            )
            if source["head"] is None:
                registration.locate(repo, client, project)  # the branch to watch is now certain
        if moved_to:  # a push or a fetch names only what is newly left out
            known = left_out.as_warnings(source.get("left_out") or ())
            report.warnings = [each for each in report.warnings if each not in known]
        report.warnings += [Problem(PROJECT_FILE, 1, notice) for notice in notices]
        return report

    with locked(repo.checkout.kept("sync.lock")):
        return publish.until_settled(attempt)


def _tip(
    repo: Repository,
    client: Client,
    project: str,
    source: Source,
    authority: Authority,
    moved_to: str | None,
) -> tuple[str | None, list[str]]:
    """The commit to publish, and any notices.

    The remote is asked unless a push or fetch has just moved the branch forward, since this clone
    may be out of date.
    """
    local, head, remote = repo.commit(authority.ref), source["head"], authority.remote

    def is_plain_progress() -> bool:
        if not (local and remote) or remote.pushes_elsewhere:
            return False
        if local == head or head is None:
            return True
        offered = source if local == moved_to else client.call("source", project=project, tip=local)
        return not offered["tip_was_published"] and repo.is_ancestor(head, local)

    if remote is None or (local == moved_to and is_plain_progress()):
        tip = local
    else:
        try:
            tip = remotes.tip(repo, remote, authority.branch)
        except GitError as error:
            if not is_plain_progress():
                raise GitError(
                    f"{remote.name} cannot be asked where {authority.branch} is, and this clone "
                    f"may be stale. {error.message}",
                    "Run `jarvis sync` when the remote answers without a prompt.",
                ) from None
            return local, [f"{remote.name} did not answer, so {authority} is as last fetched."]
    if tip is None and head:
        return None, [
            f"{authority} is gone, so the memories stay as they were. If the default branch has "
            "a new name, the spine's owner runs `jarvis project set --branch NAME`."
        ]
    return tip, []


def folders_at(repo: Repository, commit: str, source: Source | None) -> list[str]:
    return selection.at(repo, commit, source).sources


def publish_commit(
    repo: Repository,
    client: Client,
    project: str,
    source: Source,
    tip: str,
    *,
    folders: list[str] | None = None,
    dry_run: bool = False,
    progress: publish.Progress | None = None,
) -> Report:
    chosen = selection.at(repo, tip, None if folders else source)
    chosen = chosen._replace(sources=folders or chosen.sources)
    is_whole = not (source["unfinished"] or needs_rereading(source))
    scans = not (folders or dry_run)  # the code is the project's, and not its packs'
    is_whole = is_whole and not (scans and scan.is_due(repo, source, tip))
    if is_whole and source["head"] == tip and chosen.is_published(source):
        return _as_it_is(source)

    contents = selection.contents(repo, tip, chosen)
    files, finish, is_wanted = contents.files, contents.finish(tip, source), contents.wanted()
    check_size(len(files), f"Commit {tip[:7]}")
    manifest = client.call("manifest", project=project)
    vocabulary = Vocabulary.from_spine(source["vocabulary"])
    since = [
        commit for commit in (source["head"], source["replayed"]) if commit and repo.commit(commit)
    ]

    def commits(since: list[str]) -> list[Commit]:
        log = history.commits(repo, tip, since, chosen.sources)
        return history.lineage(log, is_wanted) if chosen.exclude or contents.stand_ins else log

    # If this clone lacks the last published commit, it cannot tell which commits are new.
    log = commits(since) if since or not source["head"] else []
    scanner = scan.Scanner(repo, client, project, source, tip, chosen.as_lists(), files, log)
    finish["root_commit"] = source["root_commit"] or repo.root_commit(tip)
    linked = linked_scope.at(repo, tip, files)
    with repo.blobs(change.blob for commit in log for change in commit.changes) as content:
        plan = Plan(
            source,
            manifest["files"],
            lambda path, blob: scanner.read(
                path, blob, content(blob), vocabulary, linked.get(path)
            ),
            linked_scope.changed_since(repo, source["head"], files, linked),
        )

        def steps() -> Iterator[Step]:
            yield from _replay(plan, log, resumable=True)
            if plan.remainder(files, renames={}):
                whole = commits([]) if source["head"] or since else log
                known = {*manifest["deleted"], *plan.seen}
                yield from _settle(plan, files, whole, history.describe(repo, tip), known)
            if scans:  # last, because it needs the numbers of the records that were just read
                finish.update(scanner.finish())

        report = publish.send(
            client,
            {"project": project},
            source,
            plan,
            steps(),
            finish,
            dry_run=dry_run,
            progress=publish.counter(progress, sum(len(commit.changes) for commit in log)),
        )
    report.commit = tip
    report.warnings += left_out.as_warnings(contents.left_out) + scanner.warnings
    if repo.is_shallow and not since and report.changed:
        notice = "this clone is shallow, so its oldest commit is credited with all earlier lines."
        report.warnings.append(Problem(PROJECT_FILE, 1, notice))
    return report


def _replay(plan: Plan, log: list[Commit], *, resumable: bool) -> Iterator[Step]:
    for commit in log:
        changes = [change for change in commit.changes if plan.follows(change)]
        yield Step(commit.about, plan.apply(changes), resumable)


def _settle(
    plan: Plan, files: dict[str, str], log: list[Commit], tip: Commit, known: set[str]
) -> Iterator[Step]:
    """The steps for changes that replaying the new commits did not cover, such as a force-push, a
    merge or a new source folder.
    """
    last_touched: dict[str, Commit] = {}
    earlier: dict[str, str] = {}  # for a renamed file, a name that the spine knows it by
    for commit in log:
        for change in commit.changes:
            last_touched[change.path] = last_touched[change.old_path] = commit
            if change.old_path != change.path:
                was = earlier.pop(change.old_path, None)
                if name := change.old_path if change.old_path in known else was:
                    earlier[change.path] = name

    newcomers = [
        change.path
        for change in plan.remainder(files, earlier)
        if change.old_path not in known and change.path not in earlier
    ]
    yield from _replay(plan, history.lineage(log, lambda _: False, newcomers), resumable=False)

    commits = {commit.id: commit for commit in (*log, tip)}
    by_commit: defaultdict[str, list[Change]] = defaultdict(list)
    for change in plan.remainder(files, earlier):
        by_commit[last_touched.get(change.path, tip).id].append(change)
    for commit in commits.values():
        if commit.id in by_commit:
            yield Step(commit.about | {"rewritten": True}, plan.apply(by_commit[commit.id]))


def _as_it_is(source: Source) -> Report:
    return Report(
        unchanged=source["unchanged"],
        rejected=stored_rejections(source),
        warnings=left_out.as_warnings(source.get("left_out") or ()),
        commit=source["head"],
    )
