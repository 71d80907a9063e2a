"""Ties a clone to its project, and works out which of its refs is the authority."""

import hashlib
import os
import re
from typing import Any, NamedTuple

from jarvis_core.client import Client
from jarvis_core.errors import NotFoundError
from jarvis_core.files import write_atomically
from jarvis_sync.git import hooks, remotes
from jarvis_sync.git.remotes import Remote
from jarvis_sync.git.repository import Repository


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
    known = remotes.remotes(repo)
    checkout = _checkout_id(repo, create=not known)
    names = [project]
    if project is None:
        git_dir = repo.checkout.git_dir
        folder = git_dir.parent.name if git_dir.name == ".git" else repo.root.name
        name = re.sub(r"[^\w.-]+", "-", folder).strip(".-")[:80] or "project"
        unique = hashlib.sha256(os.fsencode(known[0].identity if known else checkout)).hexdigest()
        names = [name, f"{name}-{unique[:6]}"]
    answer = client.call(
        "register_repository",
        names=names,
        may_rename=project is None,
        branch=remotes.default_branch(repo, known[0] if known else None),
        checkout=checkout,
        remotes=[remote.identity for remote in known],
        root_commit=repo.root_commit(repo.commit("HEAD")),
    )
    return str(answer["project"])


def locate(
    repo: Repository, client: Client, project: str, tip: str | None = None
) -> tuple[dict[str, Any], Authority | None]:
    """The project's git source, and its authority; None if this clone is a fork."""
    source = client.call("source", project=project, tip=tip)
    known = remotes.remotes(repo)
    may_have_changed = source["head"] is None or (source["remote"] is None and known)
    if may_have_changed and source["role"] == "writer":
        # It has gained its first remote, or its default branch was only a guess.
        register(repo, client, project)
        source = client.call("source", project=project, tip=tip)
    authority = None
    if source["remote"] is None and source["checkout"] == _checkout_id(repo, create=False):
        authority = Authority(None, source["branch"])
    elif remote := next((r for r in known if r.identity == source["remote"]), None):
        authority = Authority(remote, source["branch"])
    if hooks.is_installed(repo):
        watched = authority and (authority if source["head"] else authority._replace(branch="*"))
        hooks.write_script(repo, watched.ref if watched else None)
    return source, authority


def ensure_registered(repo: Repository, client: Client, project: str) -> None:
    """For a clone that meets a spine for the first time, as in CI."""
    try:
        client.call("drafts", project=project, branch="")
    except NotFoundError:
        register(repo, client, project)


def _checkout_id(repo: Repository, *, create: bool) -> str:
    """What tells a repository with no remote from any other, wherever its folder moves."""
    path = repo.checkout.state_dir / "checkout"
    if create and not path.exists():
        write_atomically(path, os.urandom(8).hex(), 0o644)
    return path.read_text() if path.exists() else "none"


def forget(repo: Repository) -> None:
    """Clear this clone's state, but for its id: a later `init` must find the same project."""
    folder = repo.checkout.state_dir
    for path in sorted(folder.rglob("*"), reverse=True):
        if path.is_dir():
            path.rmdir()
        elif path.name != "checkout":
            path.unlink()
    if folder.is_dir() and not any(folder.iterdir()):
        folder.rmdir()
