"""`doctor`: follows the way from a file to an agent, and says how to mend each fault."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import typer

from jarvis_cli.options import Json
from jarvis_cli.output import count, say, show
from jarvis_core import outbox, settings
from jarvis_core.client import Client, catalogue_url, connect
from jarvis_core.errors import JarvisError, UnreachableError
from jarvis_core.project import Checkout
from jarvis_hooks import install as agent_hooks
from jarvis_sync import registration
from jarvis_sync.git import hooks as git_hooks
from jarvis_sync.git.repository import Repository

_STYLES = {"ok": "", "note": "dim", "warning": "yellow", "error": "red"}


class Diagnosis(NamedTuple):
    check: str
    severity: str  # ok, note, warning or error
    detail: str
    remedy: str | None = None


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
        is_down = isinstance(error, UnreachableError) and "doctor" in str(error.hint)
        remote = "Check the address in `jarvis config`, the network and the server."
        remedy = (remote if settings.is_remote() else "Run `jarvis up`.") if is_down else error.hint
        found.append(Diagnosis("spine", "error", error.message, remedy))
    try:
        if checkout := Checkout.around(Path.cwd()):
            for diagnosis in _repository(Repository(checkout), client):
                found.append(diagnosis)
    except JarvisError as error:
        found.append(Diagnosis("project", "error", error.message, error.hint))
    found += _outbox()
    show([each._asdict() for each in found], as_json, _report)
    raise typer.Exit(status if any(each.severity == "error" for each in found) else 0)


def _spine(client: Client) -> list[Diagnosis]:
    from jarvis_core import contract
    from jarvis_core.local.gateway import HOW_TO_INSTALL
    from jarvis_core.migrator import migrations

    who = client.call("status")
    detail = f"{client.url} ({client.transport}), as {who['principal']}, {who['role']}."
    found = [Diagnosis("spine", "ok", detail)]
    if client.transport == "direct" and not settings.is_remote():
        found.append(
            Diagnosis("postgrest", "note", "Not in use; hooks are faster with it.", HOW_TO_INSTALL)
        )
    have, want = who["migration"], migrations()[-1].number
    detail = f"The database is at migration {have}, and this Jarvis at {want}."
    if have < want:
        return [*found, Diagnosis("schema", "error", detail, "Its owner runs `jarvis db migrate`.")]
    if have > want:
        return [*found, Diagnosis("schema", "warning", detail, "Upgrade Jarvis on this machine.")]
    if settings.get("database_url") or not settings.is_remote():
        drifted = contract.drift(contract.take(catalogue_url()), contract.expected())
        if drifted:
            detail = f"{count(len(drifted), 'object')} drifted, such as {drifted[0].object}."
            remedy = "`jarvis db contract --check` shows what to put back."
            return [*found, Diagnosis("schema", "error", detail, remedy)]
    return [*found, Diagnosis("schema", "ok", f"At migration {have}.")]


def _outbox() -> Iterator[Diagnosis]:
    if waiting := outbox.waiting():
        detail = f"{count(len(waiting), 'write')} kept for the spine."
        yield Diagnosis("outbox", "warning", detail, "`jarvis sync` delivers them once it answers.")
    for path in outbox.refused():
        remedy = f"{path} has its text and the cause. Save it anew, then delete that file."
        yield Diagnosis("outbox", "warning", "The spine refused a kept write.", remedy)


def _repository(repo: Repository, client: Client | None) -> Iterator[Diagnosis]:
    project_file = repo.checkout.project_file()
    if project_file is None:
        yield Diagnosis("project", "note", "This repository is not set up.", "Run `jarvis init`.")
        return
    if missing := git_hooks.missing(repo):
        detail = f"Missing or overwritten: {', '.join(missing)}."
        yield Diagnosis("git hooks", "error", detail, "Run `jarvis init`.")
    else:
        yield Diagnosis("git hooks", "ok", f"{' and '.join(git_hooks.NAMES)} are in place.")
    agents = agent_hooks.installed_agents(repo.checkout)
    if not agents:
        yield Diagnosis("agents", "error", "No agent has the startup hook.", "Run `jarvis init`.")
    for agent in agents:
        if agent_hooks.is_working(repo.checkout, agent):
            yield Diagnosis("agents", "ok", f"{agent} has its hooks.")
        else:
            detail = f"A hook of {agent} is missing, or names a program that is not there."
            yield Diagnosis("agents", "error", detail, f"Run `jarvis init --agent {agent}`.")
    if client:
        yield from _publishing(repo, client, project_file.project)
        yield _startup(client.call("startup", project=project_file.project))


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
    for row in source["rejected"]:
        detail = f"{row['path']}:{row['line']}: {row['message']}"
        yield Diagnosis("files", "error", detail, "Mend it and push. Its last good version holds.")


def _has_passed(repo: Repository, head: str, tip: str) -> bool:
    """A head that this clone has not fetched is newer than anything here."""
    return not repo.commit(head) or repo.is_ancestor(tip, head)


def _startup(startup: dict[str, Any]) -> Diagnosis:
    detail = count(startup["rules"], "hard rule")
    if startup["shortened"] or startup["left_out"]:
        detail += f": {startup['shortened']} shortened, {startup['left_out']} left out."
        remedy = "`jarvis rules` lists them. Shorten some, or make them `tier: medium`."
        return Diagnosis("startup", "warning", detail, remedy)
    if not startup["rules"]:
        return Diagnosis(
            "startup", "note", f"{detail}.", "`jarvis new TITLE --tier hard` makes one."
        )
    return Diagnosis("startup", "ok", f"{detail}, loaded in full.")


def _report(found: list[dict[str, Any]]) -> None:
    for each in found:
        say(f"{each['severity']:8}{each['check']:11}{each['detail']}", _STYLES[each["severity"]])
        if each["remedy"]:
            say(f"{'':19}{each['remedy']}")
