"""Lists a clone's remotes, and asks them questions without ever prompting."""

import contextlib
import os
import re
import shlex
import signal
import subprocess
from functools import partial
from pathlib import Path
from typing import NamedTuple

from jarvis_core.project import USUAL_BRANCHES, Checkout
from jarvis_sync.git.addresses import Address
from jarvis_sync.git.addresses import identity as identity
from jarvis_sync.git.repository import GitError, Repository, failure

_SSH_SECONDS = 3
_ASK_SECONDS = 10
_FETCH_SECONDS = 120


class Remote(NamedTuple):
    name: str
    identity: str
    pushes_elsewhere: bool  # then its tracking branches may show a fork's commits


def remotes(repo: Repository) -> list[Remote]:
    """The clone's remotes, `origin` first."""
    return list(addresses(repo))


def addresses(repo: Repository) -> dict[Remote, Address]:
    """Where each remote fetches from, `origin` first. Git has applied `insteadOf` to these."""
    fetching, pushing = {}, set()
    listed = re.findall(r"(?m)^([^\t\n]+)\t(.+) \((fetch|push)\)", repo.git("remote", "-v"))
    for name, url, direction in listed:
        found = address(repo, url)
        if direction == "fetch":
            fetching[name] = found
        elif name in fetching and not _are_one(found, fetching[name]):
            pushing.add(name)
    return {
        Remote(name, fetching[name].identity, name in pushing): fetching[name]
        for name in sorted(fetching, key=lambda name: name != "origin")
    }


def address(repo: Repository, url: str) -> Address:
    return Address(url, repo.root, partial(_ssh_settings, repo))


def to_store(url: str) -> str:
    """How the spine stores an address that was typed, with `insteadOf` and ssh aliases applied."""
    here = Path.cwd()
    repo = Repository(Checkout(here, here))  # git reads its settings outside a repository too
    expanded = repo.git("ls-remote", "--get-url", "--", url).rstrip("\n")
    return address(repo, expanded).to_store


def _are_one(first: Address, second: Address) -> bool:
    return first.means(second.identity) or first.means(second.to_store)


def _ssh_settings(repo: Repository, host: str) -> dict[str, str]:
    """What git's ssh would use for this host. `-G` prints that without connecting."""
    command = (
        repo.environment.get("GIT_SSH_COMMAND")
        or repo.ask("config", "core.sshCommand")
        or shlex.quote(repo.environment.get("GIT_SSH") or "ssh")
    )
    if host.startswith("-") or re.search("plink|putty", command, re.IGNORECASE):
        return {}
    try:
        printed = _unattended(repo, _SSH_SECONDS, ["sh", "-c", f'{command} -G "$0"', host], "ssh")
    except GitError:  # not OpenSSH, so it has no aliases that we could read
        return {}
    return dict(re.findall(r"(?m)^(\w+) (.*\S)", printed))


def default_branch(repo: Repository, remote: Remote | None) -> str:
    if remote:
        tracking = f"refs/remotes/{remote.name}/"
        with contextlib.suppress(GitError):
            answer = _network(repo, _ASK_SECONDS, "ls-remote", "--symref", remote.name, "HEAD")
            if named := re.search(r"ref: refs/heads/(\S+)\tHEAD\n\w+\tHEAD", answer):
                return named[1]
        if known := repo.ask("symbolic-ref", "-q", f"{tracking}HEAD"):
            return known.removeprefix(tracking)
    prefixes = [*([tracking] if remote else []), "refs/heads/"]
    usual = {prefix + name: name for prefix in prefixes for name in USUAL_BRANCHES}
    present = repo.git("for-each-ref", "--format=%(refname)", *usual).splitlines()
    if guess := next((name for ref, name in usual.items() if ref in present), None):
        return guess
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
    command = ["git", "-c", f"core.hooksPath={os.devnull}", *arguments]
    return _unattended(repo, seconds, command, arguments[0])


def _unattended(repo: Repository, seconds: int, command: list[str], name: str) -> str:
    no_prompts = {
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_ASKPASS": "",
        "SSH_ASKPASS": "",
        "SSH_ASKPASS_REQUIRE": "never",
        "GCM_INTERACTIVE": "never",
    }
    with subprocess.Popen(
        command,
        cwd=repo.root,
        env=repo.environment | no_prompts,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,  # without a terminal, ssh cannot ask for a passphrase
    ) as process:
        try:
            stdout, stderr = process.communicate(timeout=seconds)
        except subprocess.TimeoutExpired:
            raise failure(name, f"no answer in {seconds} s".encode()) from None
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
    if process.returncode:
        raise failure(name, re.sub(rb"://[^/\s]*@", b"://", stderr))
    return stdout.decode(errors="replace")
