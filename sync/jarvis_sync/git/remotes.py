"""Knows a remote however its address is spelt, and asks it questions without ever prompting."""

import contextlib
import os
import re
import signal
import subprocess
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from jarvis_sync.git.repository import GitError, Repository, failure

_ASK_SECONDS = 10
_FETCH_SECONDS = 120


class Remote(NamedTuple):
    name: str
    identity: str
    pushes_elsewhere: bool  # then its tracking branches may show a fork's commits


def identity(url: str, relative_to: Path) -> str:
    """`host/owner/name` for SSH and HTTPS alike, and never with a password."""
    hosted = re.fullmatch(
        r"(?:(?!file:)[\w+]+://(?:[^/]*@)?([^/]+?)(?::\d+)?/|(?:[^/:]*@)?([^/:]+):(?!//))(.*)", url
    )
    if hosted:
        address = f"{hosted[1] or hosted[2]}/{hosted[3].strip('/')}"
        return address.lower().removesuffix(".git")
    path = unquote(url.removeprefix("file://")) if url.startswith("file://") else url
    return str((relative_to / Path(path).expanduser()).resolve()).removesuffix(".git").rstrip("/")


def remotes(repo: Repository) -> list[Remote]:
    """The clone's remotes, `origin` first."""
    fetching, pushing = {}, set()
    listed = re.findall(r"(?m)^([^\t]+)\t(.+) \((fetch|push)\)", repo.git("remote", "-v"))
    for name, url, direction in listed:
        if direction == "fetch":
            fetching[name] = identity(url, repo.root)
        elif identity(url, repo.root) != fetching.get(name):
            pushing.add(name)
    found = [Remote(name, address, name in pushing) for name, address in fetching.items()]
    return sorted(found, key=lambda remote: remote.name != "origin")


def default_branch(repo: Repository, remote: Remote | None) -> str:
    if remote:
        tracking = f"refs/remotes/{remote.name}/"
        with contextlib.suppress(GitError):
            answer = _network(repo, _ASK_SECONDS, "ls-remote", "--symref", remote.name, "HEAD")
            if named := re.search(r"ref: refs/heads/(\S+)\tHEAD\n\w+\tHEAD", answer):
                return named[1]
        if known := repo.ask("symbolic-ref", "-q", f"{tracking}HEAD"):
            return known.removeprefix(tracking)
    for prefix in [*([tracking] if remote else []), "refs/heads/"]:
        for usual in ("main", "master", "trunk", "develop", "development", "dev"):
            if repo.commit(prefix + usual):
                return usual
    return (repo.ask("symbolic-ref", "-q", "HEAD") or "main").removeprefix("refs/heads/")


def tip(repo: Repository, remote: Remote, branch: str) -> str | None:
    """Where the branch is on the remote right now, fetched if need be. None if it is not there."""
    ref = f"refs/heads/{branch}"
    answer = _network(repo, _ASK_SECONDS, "ls-remote", remote.name, ref)
    commit = next((row.split()[0] for row in answer.splitlines() if row.split()[1] == ref), None)
    if commit and not repo.commit(commit):
        # No ref is moved: updating a tracking branch unasked would defeat --force-with-lease.
        quietly = ("--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc")
        _network(repo, _FETCH_SECONDS, "fetch", *quietly, "--refmap=", remote.name, ref)
        if not repo.commit(commit):
            raise GitError(f"{remote.name}/{branch} was rewritten just now.", "Sync again.")
    return commit


def _network(repo: Repository, seconds: int, *arguments: str) -> str:
    unattended = {
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_ASKPASS": "",
        "SSH_ASKPASS": "",
        "SSH_ASKPASS_REQUIRE": "never",
        "GCM_INTERACTIVE": "never",
    }
    with subprocess.Popen(
        ["git", "-c", f"core.hooksPath={os.devnull}", *arguments],
        cwd=repo.root,
        env=repo.environment | unattended,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,  # without a terminal, ssh cannot ask for a passphrase
    ) as process:
        try:
            stdout, stderr = process.communicate(timeout=seconds)
        except subprocess.TimeoutExpired:
            raise failure(arguments[0], f"no answer in {seconds} s".encode()) from None
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
    if process.returncode:
        raise failure(arguments[0], re.sub(rb"://[^/\s]*@", b"://", stderr))
    return stdout.decode(errors="replace")
