"""Ties a clone to its project, and works out which of its refs is the authority."""

from __future__ import annotations

import hashlib
import os
import re
from typing import TYPE_CHECKING, NamedTuple

from jarvis_core import worktree
from jarvis_core.client import Client
from jarvis_core.errors import NotFoundError
from jarvis_core.files import write_atomically, write_if_changed
from jarvis_core.project import Checkout
from jarvis_sync.git import hooks, remotes, tracking
from jarvis_sync.git.addresses import Address
from jarvis_sync.git.remotes import Remote
from jarvis_sync.git.repository import Repository

if TYPE_CHECKING:
    from jarvis_core.rows.publishing import Source


class Authority(NamedTuple):
    """The branch that the project is published from, as this clone sees it."""

    remote: Remote | None  # None for a repository that has no remote
    branch: str

    @property
    def ref(self) -> str:
        prefix = f"refs/remotes/{self.remote.name}" if self.remote else "refs/heads"
        return f"{prefix}/{self.branch}"

    def __str__(self) -> str:
        return f"{self.remote.name}/{self.branch}" if self.remote else self.branch


def register(repo: Repository, client: Client, project: str | None) -> str:
    """Register the repository under this name or, given none, one made from its folder's."""
    known = remotes.addresses(repo)
    checkout = _checkout_id(repo, create=not known)
    root_commit = repo.root_commit(repo.commit("HEAD"))
    spellings = [_spelling(client, each, project, root_commit) for each in known.values()]
    names = [project]
    if project is None:
        name = re.sub(r"[^\w.-]+", "-", _folder_name(repo)).strip(".-")[:80] or "project"
        unique = hashlib.sha256(os.fsencode(spellings[0] if known else checkout)).hexdigest()
        names = [name, f"{name}-{unique[:6]}"]
    answer = client.call(
        "register_repository",
        names=names,
        may_rename=project is None,
        branch=remotes.default_branch(repo, next(iter(known), None)),
        checkout=checkout,
        remotes=spellings,
        root_commit=root_commit,
    )
    return answer["project"]


def _spelling(
    client: Client, address: Address, project: str | None, root_commit: str | None
) -> str:
    """This address as the spine already has it, or else as it should store it."""
    stored: dict[str, str] = {
        each["name"]: each["remote"]
        for each in client.call("projects")
        if each["remote"] and address.means(each["remote"])
    }
    if project in stored:
        return stored[project]
    if address.identity in stored.values():
        return address.identity
    for name, remote in stored.items():
        # Two servers may share a host and a path. Their first commits tell them apart.
        first = client.call("source", project=name)["root_commit"]
        if not (first and root_commit) or first == root_commit:
            return remote
    return address.identity if stored else address.to_store


def _folder_name(repo: Repository) -> str:
    """The name of the clone, whichever of its worktrees this is."""
    git_dir = repo.checkout.git_dir
    if git_dir.name == ".git" or Checkout.around(git_dir.parent) == (git_dir.parent, git_dir):
        return git_dir.parent.name
    if worktree.git_dir(repo.checkout).resolve() == git_dir:  # a submodule, or --separate-git-dir
        return repo.root.name
    return git_dir.parent.name if git_dir.name == ".bare" else git_dir.name.removesuffix(".git")


def locate(
    repo: Repository, client: Client, project: str, tip: str | None = None
) -> tuple[Source, Authority | None]:
    """The project's git source, and its authority; None if this clone is a fork."""
    source = client.call("source", project=project, tip=tip)
    known = remotes.addresses(repo)
    may_have_changed = source["head"] is None or (source["remote"] is None and known)
    if may_have_changed and source["role"] == "writer":
        # The repository has gained its first remote, or its default branch was only a guess.
        register(repo, client, project)
        source = client.call("source", project=project, tip=tip)
    authority, branch = None, str(source["branch"])  # only a folder has no branch
    if source["remote"] is None and source["checkout"] == _checkout_id(repo, create=False):
        authority = Authority(None, branch)
    elif remote := source["remote"] and _remote_at(known, source["remote"]):
        authority = Authority(remote, branch)
        if source["head"]:
            tracking.start_at(repo, remote.name, branch, source["head"])
    if hooks.is_installed(repo):
        watched = authority and (authority if source["head"] else authority._replace(branch="*"))
        hooks.write_script(repo, watched.ref if watched else None)
        if authority and source["head"]:  # so that the agents' hooks need not guess the branch
            write_if_changed(repo.checkout.kept("published-ref"), authority.ref)
    return source, authority


def _remote_at(known: dict[Remote, Address], stored: str) -> Remote | None:
    exact_first = sorted(known, key=lambda remote: remote.identity != stored)
    return next((remote for remote in exact_first if known[remote].means(stored)), None)


def ensure_registered(repo: Repository, client: Client, project: str) -> None:
    """Registers the repository if the spine does not know it yet, as in CI."""
    try:
        client.call("drafts", project=project, branch="")
    except NotFoundError:
        register(repo, client, project)


def _checkout_id(repo: Repository, *, create: bool) -> str:
    """The id of a repository that has no remote. It stays the same when the folder moves."""
    path = repo.checkout.kept("checkout")
    if create and not path.exists():
        write_atomically(path, os.urandom(8).hex(), 0o644)
    return path.read_text() if path.exists() else "none"


def forget(repo: Repository) -> None:
    """Deletes this clone's state, except what a later `init` needs to find the same project."""
    folder = repo.checkout.state_dir
    for path in sorted(folder.rglob("*"), reverse=True):
        if path.is_dir():
            path.rmdir()
        elif path.name not in ("checkout", "tie", "joined", "withholding"):
            path.unlink()
    if folder.is_dir() and not any(folder.iterdir()):
        folder.rmdir()
