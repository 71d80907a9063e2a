"""What happens before a push: the files that it changes are checked, and saved as drafts.

Git gives this hook the same input for an accepted, a rejected and a dry-run push, so nothing here
touches the live memories.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from jarvis_core.client import Client
from jarvis_core.errors import JarvisError
from jarvis_core.project import PROJECT_FILE
from jarvis_sync.branches import reversals
from jarvis_sync.definition_files.definitions_check import rejected_in
from jarvis_sync.git import history, remotes
from jarvis_sync.git.repository import GitError, Repository
from jarvis_sync.publishing import left_out, publish, registration, selection
from jarvis_sync.publishing.plan import check_size, storable
from jarvis_sync.publishing.registration import Authority
from jarvis_sync.publishing.selection import Contents, Selection
from jarvis_sync.reading import memory_file
from jarvis_sync.reading.memory_file import Vocabulary
from jarvis_sync.reading.problems import Problem, RejectedError

if TYPE_CHECKING:
    from jarvis_core.rows.memories import Finding
    from jarvis_core.rows.publishing import Entry, SavedDrafts, Source

_MAY_TAKE_LONG = ("save_drafts", "preview_drafts")


class Update(NamedTuple):
    branch: str
    commit: str | None  # None deletes the branch
    remote_commit: str | None  # None if the branch is new, or its commit unknown here


@dataclass
class Verdict:
    rejected: list[str] = field(default_factory=list)  # any of these stops the push
    warnings: list[Problem] = field(default_factory=list)
    stale: list[Finding] = field(default_factory=list)  # what the merge would leave stale
    outage: JarvisError | None = None
    citing: list[Finding] = field(default_factory=list)  # code that cites what it would retire


def updates(repo: Repository, hook_input: str) -> list[Update]:
    """The branches being pushed, by their remote names. Git gives the local ref only as typed."""
    rows = (line.rsplit(maxsplit=3) for line in hook_input.splitlines() if line.strip())
    return [
        Update(ref.removeprefix("refs/heads/"), _commit(repo, local), _commit(repo, remote))
        for _, local, ref, remote in rows
        if ref.startswith("refs/heads/")
    ]


def _commit(repo: Repository, object_id: str) -> str | None:
    return repo.commit(object_id) if object_id.strip("0") else None


def _why_unpublished(
    repo: Repository, source: Source, authority: Authority | None, name: str, is_home: bool
) -> str | None:
    """Why a push to the remote `name` will not publish, where one would expect it to."""
    if authority is None:
        return (
            f"the project is published from {source['remote'] or 'another checkout'}, so this push "
            "is not. If it has moved, the spine's owner runs `jarvis project set --remote URL`."
        )
    if not (is_home and authority.remote and source["head"]):
        return None
    if not repo.commit(authority.ref):
        return (
            f"this clone has no {authority}, so no push publishes. Run `jarvis sync` after one. If "
            "the branch has a new name, the spine's owner runs `jarvis project set --branch NAME`."
        )
    if name != authority.remote.name:
        return "this push moves no tracking branch, so run `jarvis sync` afterwards."
    return None


class Push:
    """One run of the hook. After a call to the spine fails, the checks go on without the spine."""

    def __init__(self, repo: Repository, spine: Client | JarvisError, name: str, url: str) -> None:
        self.repo = repo
        self.verdict = Verdict()
        self.project = repo.project_file().project
        self._client: Client | None = None  # set while drafts can be saved
        self._source: Source | None = None
        self._vocabulary = Vocabulary()
        self._default_branch: str | None = None
        self._trunk = None
        self._retires = False  # whether the update at hand may retire a memory
        self._unpublished: str | None = None
        try:
            if isinstance(spine, JarvisError):
                raise spine
            self._source, authority = registration.locate(repo, spine, self.project)
            self._vocabulary = Vocabulary.from_spine(self._source["vocabulary"])
            self._trunk = repo.commit(authority.ref) if authority and authority.remote else None
            home, self._default_branch = self._source["remote"], self._source["branch"]
            is_home = home is not None and remotes.address(repo, url).means(home)
            self._unpublished = _why_unpublished(repo, self._source, authority, name, is_home)
            if is_home and self._source["role"] == "writer":
                self._client = spine
        except JarvisError as error:
            self.verdict.outage = error
        usual = (f"refs/remotes/{name}/{branch}" for branch in ("HEAD", "main", "master"))
        self._trunk = self._trunk or next(filter(None, map(repo.commit, usual)), None)

    def examine(self, update: Update) -> None:
        if update.commit is None:
            self._call("save_drafts", branch=update.branch, keep=[])
            return
        fork_point = self._trunk and self.repo.ask("merge-base", self._trunk, update.commit)
        # A push to the default branch replaces its .jarvis.toml, and any other is merged with it.
        is_trunk = update.branch == self._default_branch
        excluded = () if is_trunk else selection.excluded_since(self.repo, fork_point, self._trunk)
        try:
            chosen = selection.at(self.repo, update.commit, self._source).excluding(excluded)
            pushed = selection.contents(self.repo, update.commit, chosen)
            files = pushed.files
            check_size(len(files), f"Commit {update.commit[:7]}")
        except GitError:
            raise
        except JarvisError as error:
            self.verdict.rejected.append(str(error))
            return
        if committed := self.repo.project_file_at(update.commit):
            self.verdict.warnings += [Problem(PROJECT_FILE, *each) for each in committed.warnings()]

        earlier = [fork_point, update.remote_commit]
        self.verdict.rejected += map(
            str, rejected_in(self.repo, self._client, self.project, update.commit, earlier)
        )
        if fork_point != update.commit and not is_trunk:
            self._call("save_branch", branch=update.branch, tip=update.commit)
        forked = self._contents(fork_point, excluded)
        is_same = update.remote_commit == fork_point
        before = forked if is_same else self._contents(update.remote_commit, excluded)
        base = forked.files
        changed = {path: blob for path, blob in files.items() if base.get(path) != blob}
        wanted: dict[str, str | None] = changed | dict.fromkeys(base.keys() - files.keys())
        self._warn_of_surprises(update, base, before.files, pushed)
        if not is_trunk:  # on the default branch, the publish that follows names them
            known = forked.left_out + before.left_out
            self.verdict.warnings += left_out.as_warnings(
                row for row in pushed.left_out if row not in known
            )
        self._save_drafts(update.branch, wanted, already_pushed=before.files)
        if wanted and not self.verdict.rejected:
            self.verdict.stale += self._call("preview_drafts", branch=update.branch) or []
            self._find_citing_code(update.commit)

    def _save_drafts(
        self, branch: str, wanted: dict[str, str | None], already_pushed: dict[str, str]
    ) -> None:
        """`wanted` has each draft's blob, or None for a deletion. Reading them also checks them."""
        stored: dict[str, str | None] = self._call("drafts", branch=branch) or {}
        unsent = {path: blob for path, blob in wanted.items() if stored.get(path, "") != blob}
        entries = self._read(unsent, already_pushed)
        for batch in publish.batches([publish.Step({}, entries)]):
            if self.verdict.rejected or not (batch.steps or stored.keys() - wanted.keys()):
                continue
            answer: SavedDrafts | None = self._call(
                "save_drafts",
                branch=branch,
                files=batch.steps[0]["changes"] if batch.steps else [],
                keep=[storable(path) for path in wanted] if batch.is_last else None,
            )
            if answer:
                self.verdict.warnings += [Problem(**row) for row in answer["warnings"]]

    def _find_citing_code(self, commit: str) -> None:
        retires, self._retires = self._retires, False
        if retires and self._client and self._source and self._source.get("scan"):
            try:
                found = reversals.still_citing(self.repo, self._client, self.project, commit)
                self.verdict.citing += found
            except JarvisError as error:
                self._client, self.verdict.outage = None, error

    def _warn_of_surprises(
        self, update: Update, base: dict[str, str], before: dict[str, str], pushed: Contents
    ) -> None:
        notices, files = [], pushed.files
        # In a fork, warn only about the default branch: nobody expects the others to publish.
        if self._unpublished and (self._client or update.branch == self._default_branch):
            notices += [self._unpublished] * (files != before)
        if update.commit and (lost := set(base.values()) - set(files.values())):
            is_inside = history.inside(pushed.selection.sources)
            everything = self.repo.tree(update.commit, ["."])
            kept = [p for p, blob in everything.items() if blob in lost and not is_inside(p)]
            if kept and base.keys() - files.keys():
                notices.append(
                    f"{len(kept)} of the memories, such as {kept[0]}, now lie outside `sources`, "
                    "so agents lose them. If that is a slip, correct `sources`."
                )
        self.verdict.warnings += [Problem(PROJECT_FILE, 1, notice) for notice in notices]

    def _contents(self, commit: str | None, excluded: tuple[str, ...]) -> Contents:
        if commit is None:
            return Contents(Selection([]), {}, {}, [])
        try:
            chosen = selection.at(self.repo, commit, self._source)
        except GitError:
            raise
        except JarvisError:  # a broken .jarvis.toml, which this push may be mending
            chosen = selection.published(self._source)
        return selection.contents(self.repo, commit, chosen.excluding(excluded))

    def _read(
        self, files: dict[str, str | None], already_pushed: dict[str, str]
    ) -> Iterator[Entry]:
        with self.repo.blobs(files.values()) as content:
            for path, blob in files.items():
                if blob is None:
                    yield {"path": storable(path)}
                    continue
                is_new = already_pushed.get(path) != blob
                try:
                    document, warnings = memory_file.read(path, content(blob), self._vocabulary)
                except RejectedError as error:
                    if is_new:
                        problem = Problem(storable(path), error.line, error.message)
                        self.verdict.rejected.append(str(problem))
                    continue
                self.verdict.warnings += warnings if is_new else []
                if self._source and is_new and reversals.may_retire(document, self._source):
                    self._retires = True
                yield {"path": path, "blob": blob, "document": document}

    def _call(
        self,
        function: Literal["drafts", "save_drafts", "preview_drafts", "save_branch"],
        **arguments: object,
    ) -> Any:
        client = self._client
        if client and function in _MAY_TAKE_LONG:
            client = client.within(publish.WRITE_SECONDS)
        try:
            return client and client.call(function, project=self.project, **arguments)
        except JarvisError as error:
            self._client, self.verdict.outage = None, error
            return None
