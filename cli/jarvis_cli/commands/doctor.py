"""`doctor`: checks each step between a file and an agent, and says how to mend each fault."""

import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

import typer

from jarvis_cli.diagnoses import Diagnosis, agents, git_hooks, relay, sources
from jarvis_cli.options import Json
from jarvis_cli.output import count, flow, show, subject
from jarvis_core import outbox, settings, this_clone
from jarvis_core.client import Client, catalogue_url, connect
from jarvis_core.errors import JarvisError, NotAllowedError, UnreachableError
from jarvis_core.project import PROJECT_FILE, Checkout
from jarvis_core.rows.startup import Startup
from jarvis_hooks.guarding import pauses
from jarvis_hooks.offline import projects
from jarvis_hooks.offline.guards_snapshot import stored_guards
from jarvis_sync.git.repository import Repository
from jarvis_sync.publishing import registration

_STYLES = {"ok": "", "note": "dim", "warning": "yellow", "error": "red"}


def doctor(as_json: Json = False) -> None:
    """Check the spine and this repository's set-up, and say how to mend what is wrong."""
    found: list[Diagnosis] = []
    client, status = None, 1
    try:
        answering = connect()
        found += _spine(answering)
        client = answering
    except JarvisError as error:
        status = error.exit_status
        found.append(Diagnosis("spine", "error", error.message, _way_to_the_spine(error)))
    try:
        if checkout := Checkout.of_project(Path.cwd()):
            for diagnosis in _repository(Repository(checkout), client):
                # A plain `init` would set a private clone up for the team.
                remedy = diagnosis.remedy
                if remedy and this_clone.is_private(checkout):
                    remedy = re.sub(r"jarvis init(?! --private)", "jarvis init --private", remedy)
                found.append(diagnosis._replace(remedy=remedy))
    except JarvisError as error:
        found.append(Diagnosis("project", "error", error.message, error.hint))
    found += [*_outbox(), *agents.failed_hooks()]
    show([each._asdict() for each in found], as_json, lambda _: _report(found))
    raise typer.Exit(status if any(each.severity == "error" for each in found) else 0)


def _way_to_the_spine(error: JarvisError) -> str | None:
    if isinstance(error, UnreachableError) and "doctor" in str(error.hint):
        remote = "Check the address in `jarvis config`, the network and the server."
        return remote if settings.is_remote() else "Run `jarvis up`."
    # The environment outranks whatever `jarvis connect` would save.
    if isinstance(error, NotAllowedError) and os.environ.get("JARVIS_TOKEN"):
        if not settings.is_remote():
            return "Run `unset JARVIS_TOKEN`: the local spine has a token of its own."
        if settings.get("url"):
            return (
                "Set JARVIS_TOKEN to a new one, which the owner makes with `jarvis token create`."
            )
    return error.hint


def _spine(client: Client) -> list[Diagnosis]:
    from jarvis_core import contract
    from jarvis_core.migrator import migrations

    who = client.call("status")
    detail = f"{client.url} ({client.transport}), as {who['principal']}, {who['role']}."
    found = [Diagnosis("spine", "ok", detail)]
    if client.transport == "direct":
        found.append(relay.diagnose(client))
    have, want = who["migration"], migrations()[-1].number
    detail = f"The database is at migration {have}, and this Jarvis at {want}."
    if have < want:
        remedy = (
            "Its owner runs `jarvis db migrate`." if settings.is_remote() else "Run `jarvis up`."
        )
        return [*found, Diagnosis("schema", "error", detail, remedy)]
    if have > want:
        return [*found, Diagnosis("schema", "warning", detail, "Upgrade Jarvis on this machine.")]
    if settings.is_remote() and not settings.get("database_url"):
        detail = f"At migration {have}. Finding drift needs JARVIS_DATABASE_URL."
        return [*found, Diagnosis("schema", "ok", detail)]
    if drifted := contract.drift(contract.take(catalogue_url()), contract.expected()):
        detail = f"{count(len(drifted), 'object')} drifted, such as {drifted[0].object}."
        return [*found, Diagnosis("schema", "error", detail, _way_to_rebuild())]
    return [*found, Diagnosis("schema", "ok", f"At migration {have}.")]


def _way_to_rebuild() -> str:
    undo = "`jarvis db contract --check` shows what to put back."
    if settings.is_remote():
        return f"{undo} Or the owner runs `jarvis db backup`, and restores into an empty database."
    return (
        f"{undo} Or build it anew around its data; tokens and vectors must then be made again:\n"
        "`jarvis db backup ~/spine.backup && jarvis down --delete && "
        "jarvis db restore ~/spine.backup`"
    )


def _outbox() -> Iterator[Diagnosis]:
    if waiting := outbox.waiting():
        detail = f"{count(len(waiting), 'write')} kept for the spine."
        yield Diagnosis("outbox", "warning", detail, "`jarvis sync` delivers them once it answers.")
    if others := outbox.waiting_for_others():
        detail = f"{count(len(others), 'write')} kept under another token, in {others[0].parent}."
        remedy = "`jarvis sync` with that token, or a new one of the same person, delivers them."
        yield Diagnosis("outbox", "note", detail, remedy)
    for path in outbox.refused():
        remedy = f"{path} has its text and the cause. Save it anew, then delete that file."
        yield Diagnosis("outbox", "warning", "The spine refused a kept write.", remedy)


def _repository(repo: Repository, client: Client | None) -> Iterator[Diagnosis]:
    if this_clone.is_off(repo.checkout):
        way_back = this_clone.way_back_on(private=this_clone.is_private(repo.checkout))
        yield Diagnosis("project", "warning", this_clone.OFF, way_back)
        return
    project_file = repo.project_file_if_any()
    if project_file is None:
        yield Diagnosis("project", "note", "This repository is not set up.", "Run `jarvis init`.")
        return
    if (in_force := projects.around(str(repo.root))) and in_force[0].name != project_file.project:
        detail = f'{PROJECT_FILE} names "{project_file.project}", but agents get the rules of '
        remedy = "Undo the edit. To change project, run `jarvis init` and push the file."
        yield Diagnosis("project", "warning", f'{detail}"{in_force[0].name}".', remedy)
    if this_clone.is_private(repo.checkout):
        yield Diagnosis("project", "note", "This clone is set up for you alone.")
    for pause in pauses.in_force(str(repo.root)):
        remedy = f"`jarvis guard resume {shlex.quote(pause['path'])}` ends the pause sooner."
        yield Diagnosis("guards", "warning", f"Paused: {pauses.described(pause)}.", remedy)
    yield from sources.diagnose(repo, project_file)
    yield from git_hooks.diagnose(repo)
    yield from agents.diagnose(repo.checkout)
    if client:
        yield from _publishing(repo, client, project_file.project)
        startup = client.call("startup", project=project_file.project)
        yield _startup(startup)
        if stored_guards(project_file.project) != startup["guards"]:
            detail = "This machine's copy is missing or out of date."
            yield Diagnosis("guards", "warning", detail, "Run `jarvis guard list`.")


def _publishing(repo: Repository, client: Client, project: str) -> Iterator[Diagnosis]:
    source, authority = registration.locate(repo, client, project)
    tip, head = authority and repo.commit(authority.ref), source["head"]
    if authority is None:
        detail = f"{project} is published from {source['remote'] or 'another checkout'}."
        yield Diagnosis("sync", "note", f"{detail} This clone only reads.")
    elif head and not tip:
        detail = f"This clone has no {authority}, so its pushes publish nothing."
        remedy = (
            "Run `jarvis sync` after a push; for a renamed branch, `jarvis project set --branch`."
        )
        yield Diagnosis("sync", "warning", detail, remedy)
    elif source["unfinished"] or (tip and not (head and _has_passed(repo, head, tip))):
        yield Diagnosis("sync", "error", f"The spine is behind {authority}.", "Run `jarvis sync`.")
    else:
        detail = f"is at {head[:7]} of" if head else "waits for the first push to"
        yield Diagnosis("sync", "ok", f"{project} {detail} {authority}.")
    for finding in client.call("check", project=project, name="rejected_file"):
        detail = f"{subject(finding, project)}: {finding['detail']}"
        yield Diagnosis("files", "error", detail, finding["remedy"])


def _has_passed(repo: Repository, head: str, tip: str) -> bool:
    """Whether the spine's head includes `tip`. A head that this clone lacks counts as newer."""
    return not repo.commit(head) or repo.is_ancestor(tip, head)


def _startup(startup: Startup) -> Diagnosis:
    detail = count(startup["rules"], "hard rule")
    if startup["shortened"] or startup["left_out"]:
        detail += f": {startup['shortened']} shortened, {startup['left_out']} left out."
        remedy = (
            "`jarvis check --only startup_overflow` names them. "
            "Shorten some, or make them `tier: medium`."
        )
        return Diagnosis("startup", "warning", detail, remedy)
    if not startup["rules"]:
        return Diagnosis(
            "startup", "note", f"{detail}.", "`jarvis new TITLE --tier hard` makes one."
        )
    return Diagnosis("startup", "ok", f"{detail}, loaded in full.")


def _report(found: list[Diagnosis]) -> None:
    for each in found:
        lead = f"{each.severity:8}{each.check:11}"
        flow(each.detail, _STYLES[each.severity], lead)
        if each.remedy:
            flow(each.remedy, lead=" " * len(lead))
