"""The hooks that git runs, and the catch-up that an agent's start sets off."""

from __future__ import annotations

import contextlib
import os
import sys
from typing import TYPE_CHECKING

from jarvis_cli.failure import reported
from jarvis_cli.output import count, progress_bar, subject, tell, warn
from jarvis_cli.publishing.after_sync import promote_merged, refresh_recall, refresh_snapshot
from jarvis_cli.publishing.impatient import LOCK_SECONDS, Impatient
from jarvis_cli.publishing.sync_report import summary, tell_problems, tell_warnings
from jarvis_core import limits, lock_waits, module, outbox, worktree
from jarvis_core.client import Client, connect
from jarvis_core.errors import BusyError, JarvisError, NotAllowedError, UsageError
from jarvis_core.usage import sending
from jarvis_hooks.offline import projects
from jarvis_sync.branches.pre_push import Push, updates
from jarvis_sync.definition_files.definitions_sync import sync_all
from jarvis_sync.exchange import commit_note
from jarvis_sync.git.hooks import STOP_THE_PUSH
from jarvis_sync.git.repository import Repository
from jarvis_sync.publishing.git_source import ForkError
from jarvis_sync.reading.credentials import find_credential

if TYPE_CHECKING:
    from jarvis_core.rows.memories import Finding

_MOST_LISTED = 20


def run(arguments: list[str]) -> None:
    with reported():
        match arguments[1:]:
            case ["pre-push", remote, url]:
                _pre_push(remote, url)
            case ["reference-transaction", moved_to]:
                _publish(moved_to)
            case ["post-commit"]:
                _log_commit()
            case ["catch-up", folder]:
                os.chdir(folder)
                os.nice(10)
                _catch_up()
            case ["catch-up", folder, project]:
                os.chdir(folder)
                os.nice(10)
                refresh_recall(connect(), project)
            case _:
                raise UsageError("Git runs this hook.", "To sync by hand, run `jarvis sync`.")


def _repository() -> Repository:
    """Under the name that the agents' hooks go by, whatever this branch calls the project."""
    repo = Repository.here()
    for project in projects.around(str(repo.root))[:1]:
        if project.root == str(repo.root):
            repo.project_in_force = project.name
    return repo


@lock_waits.at_most(LOCK_SECONDS)
def _pre_push(remote: str, url: str) -> None:
    repo = _repository()
    refs = limits.PUSHED_REFS.read(sys.stdin.buffer.read, "stdin")
    pushed = updates(repo, refs.decode(errors="replace"))
    if not pushed:
        return
    try:
        spine: Client | JarvisError = Impatient(connect())
    except JarvisError as error:
        spine = error
    push = Push(repo, spine, remote, url)
    for update in pushed:
        push.examine(update)
    verdict = push.verdict
    tell_warnings(list(dict.fromkeys(verdict.warnings)))
    if verdict.rejected:
        for problem in dict.fromkeys(verdict.rejected):
            tell(problem)
        tell("jarvis: push stopped. Mend the above and commit, or push with --no-verify.")
        sys.exit(STOP_THE_PUSH)
    if verdict.stale:
        _tell_left(verdict.stale, push.project, "{} stale", "memory", "memories")
    if verdict.citing:
        _tell_left(verdict.citing, push.project, "{} citing a retired memory", "line", "lines")
    if verdict.outage:
        warn(f"{verdict.outage} The push goes ahead; the next sync catches up.")


def _tell_left(findings: list[Finding], project: str, state: str, one: str, many: str) -> None:
    lines = list(
        dict.fromkeys(f"  {subject(each, project)}: {each['detail']}" for each in findings)
    )
    tell(f"jarvis: this push leaves {state.format(count(len(lines), one, many))}:")
    tell("\n".join(lines[:_MOST_LISTED]))
    if len(lines) > _MOST_LISTED:
        tell("  … `jarvis check --ref HEAD` lists them all.")


@lock_waits.at_most(LOCK_SECONDS)
def _publish(moved_to: str) -> None:
    repo = _repository()
    try:
        project = repo.project_file().project
        client = Impatient(connect())
        with progress_bar("jarvis: publishing") as progress:
            report = sync_all(repo, client, moved_to=moved_to, progress=progress)
    except ForkError:
        return
    except BusyError as error:
        warn(f"memories were not published. {error} The next sync catches up.")
        return
    except JarvisError as error:
        warn(f"memories were not published. {error}")
        return
    try:
        promote_merged(repo, client, project, report)
    except JarvisError as error:
        warn(f"merged branches were not promoted. {error}")
    tell_problems(report)
    # Even with no change, since a colleague may have published first.
    refresh_snapshot(client, project)
    if report.changed:
        tell(f"jarvis: published {project}: {summary(report)}.")


def _catch_up() -> None:
    repo = _repository()
    client, project = connect(), repo.project_file().project
    outbox.deliver(client)
    sending.send_quietly(client)
    with contextlib.suppress(ForkError, NotAllowedError):
        promote_merged(repo, client, project, sync_all(repo, client))
    refresh_snapshot(client, project)


@lock_waits.at_most(LOCK_SECONDS)
def _log_commit() -> None:
    repo = _repository()
    note = commit_note.from_commit(repo)
    if find_credential(note["text"]):
        warn("this commit's subject looks like a credential, and was not logged.")
        return
    if find_credential(note["reason"] or ""):
        warn("this commit's body seems to hold a credential, and was left out.")
        note["reason"] = ""
    note |= {"branch": worktree.branch(repo.checkout), "module": module.in_use(repo.checkout)}
    arguments = {"project": repo.project_file().project, "notes": [note]}
    if outbox.write(lambda: Impatient(connect()), "save_notes", **arguments) is None:
        tell("jarvis: the spine cannot be reached. This commit is logged once it is back.")
