"""Gives a bare clone the tracking branches that git leaves out of it.

Publishing starts when a tracking branch moves, which is how git says that a push was accepted.
"""

import os
from pathlib import Path

from jarvis_core.files import write_if_changed
from jarvis_sync.git.repository import Repository


def untracked(repo: Repository) -> list[str]:
    """The remotes of a bare clone that have no refspec."""
    git_dir = f"--git-dir={repo.checkout.git_dir}"
    if repo.git(git_dir, "rev-parse", "--is-bare-repository").strip() != "true":
        return []
    return [
        remote
        for remote in repo.git("remote").split()
        if repo.ask("config", "--get-all", f"remote.{remote}.fetch") is None
        and repo.ask("config", "--type=bool", f"remote.{remote}.mirror") != "true"
    ]


def add(repo: Repository) -> list[Path]:
    """Returns the files that changed."""
    remotes = untracked(repo)
    if not remotes:
        return []
    write_if_changed(_record(repo), "\n".join(sorted({*remotes, *_added(repo)})))
    for remote in remotes:
        for refspec in _refspecs(remote):
            repo.git("config", "--local", "--add", f"remote.{remote}.fetch", refspec)
    return [repo.checkout.git_dir / "config"]


def start_at(repo: Repository, remote: str, branch: str, published: str) -> None:
    """Make the first tracking branch, before any push or fetch has.

    It holds only commits that the local branch has, or it would defeat --force-with-lease.
    """
    if remote not in _added(repo) or _refs(repo, remote):
        return
    local = repo.commit(published) and repo.commit(f"refs/heads/{branch}")
    if local and (shared := repo.ask("merge-base", local, published)):
        _update_ref(repo, f"refs/remotes/{remote}/{branch}", shared)


def remove(repo: Repository) -> list[Path]:
    changed = False
    for remote in _added(repo):
        key = f"remote.{remote}.fetch"
        # Refspecs that were edited since are the user's.
        if (repo.ask("config", "--local", "--get-all", key) or "").split() == _refspecs(remote):
            repo.git("config", "--local", "--unset-all", key)
            for ref in _refs(repo, remote):
                _update_ref(repo, "-d", ref)
            changed = True
    _record(repo).unlink(missing_ok=True)
    return [repo.checkout.git_dir / "config"] * changed


def _refspecs(remote: str) -> list[str]:
    # With no upstream, `git pull` merges the first refspec. HEAD comes first, because that is what
    # it merged before the remote had any refspec.
    return ["HEAD", f"+refs/heads/*:refs/remotes/{remote}/*"]


def _record(repo: Repository) -> Path:
    return repo.checkout.kept("tracked-remotes")


def _added(repo: Repository) -> list[str]:
    return _record(repo).read_text().split() if _record(repo).exists() else []


def _refs(repo: Repository, remote: str) -> list[str]:
    return repo.git("for-each-ref", "--format=%(refname)", f"refs/remotes/{remote}/").split()


def _update_ref(repo: Repository, *arguments: str) -> None:
    # Our own hook would start a second sync, which would wait for this one.
    repo.git("-c", f"core.hooksPath={os.devnull}", "update-ref", "--no-deref", *arguments)
