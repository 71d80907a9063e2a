"""Keeps an agent's writes while the spine is down, and delivers each once when it is back.

Every write carries a request id, so one that arrived but got no answer is safe to send again.
"""

import contextlib
import json
import os
import time
from collections.abc import Callable
from pathlib import Path

from jarvis_core import account, settings
from jarvis_core.client import Client, has_spine
from jarvis_core.errors import (
    JarvisError,
    NotAllowedError,
    NotFoundError,
    OutdatedError,
    UnreachableError,
)
from jarvis_core.files import write_atomically
from jarvis_core.light_typing import Any, Literal

Write = Literal["save_notes", "save_handoff", "close_session"]


def write(connect: Callable[[], Client], function: Write, **arguments: Any) -> Any:
    """The spine's answer, or None if the write was kept for later."""
    arguments["request_id"] = os.urandom(12).hex()
    try:
        client = connect()
        deliver(client)
        return client.call(function, **arguments)
    except UnreachableError:
        if not has_spine():
            raise  # there is no spine that could ever take it
        keep(function, **arguments)
        return None


def keep(function: Write, **arguments: Any) -> None:
    now = time.time_ns()
    request = arguments.setdefault("request_id", os.urandom(12).hex())
    arguments.setdefault("written_at", timestamp(now / 1e9))
    is_precious = function != "close_session"  # a session's last hook cannot wait for the disk
    content = json.dumps({"function": function, "arguments": arguments}, indent=1)
    account.register()
    path = _folder(account.name()) / f"{now}-{request}.json"
    write_atomically(path, content, durable=is_precious)


def deliver(client: Client) -> int:
    """Send what is waiting, oldest first, and say how many arrived."""
    introduce(client)
    delivered = 0
    for path in waiting():
        try:
            content = path.read_bytes()
        except FileNotFoundError:  # another process was quicker
            continue
        try:
            kept = json.loads(content)
            client.call(kept["function"], **kept["arguments"])
        except (NotAllowedError, OutdatedError):
            # The write stays until the token or the schema allows it. The closing of a session is
            # dropped, because a reader's sessions are never registered and would pile up.
            if kept["function"] != "close_session":
                break
        except UnreachableError:
            raise
        except (JarvisError, ValueError, KeyError, TypeError) as error:
            if isinstance(error, NotFoundError) and kept["function"] == "close_session":
                path.unlink(missing_ok=True)  # a session in a project that this spine does not have
                continue
            # The spine will never accept this write. Setting it aside keeps its text, and lets
            # later writes through.
            write_atomically(path.with_suffix(".refused"), f"{error}\n".encode() + content)
        else:
            delivered += 1
        path.unlink(missing_ok=True)
    return delivered


def introduce(client: Client) -> None:
    """Asks the spine, once for each token, whose it is."""
    if not account.knows_person():
        with contextlib.suppress(OSError, NotAllowedError):
            who = client.call("status")
            # A spine of version 0.1.0 names only the token.
            account.register([who["workspace"], who.get("person") or who["principal"]])


def waiting() -> list[Path]:
    return _listed(".json", _own_accounts())


def waiting_for_others() -> list[Path]:
    """Writes that were kept for this spine under another person's or workspace's token."""
    return _listed(".json", account.others(of_same_person=False))


def refused() -> list[Path]:
    return _listed(".refused", _own_accounts())


def cause_in(refused_write: Path) -> str:
    return refused_write.read_text(errors="replace").partition("\n")[0]


def timestamp(seconds: float) -> str:
    return (
        time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds)) + f".{int(seconds % 1 * 1e6):06}Z"
    )


def _listed(suffix: str, accounts: list[str]) -> list[Path]:
    folders = filter(Path.is_dir, map(_folder, accounts))  # compiling the glob takes longer
    found = (path for folder in folders for path in folder.glob(f"[!.]*{suffix}"))
    return sorted(found, key=lambda path: path.name)


def _own_accounts() -> list[str]:
    """A write that was kept under a token still arrives once the person has a new one."""
    return [account.name(), *account.others(of_same_person=True)]


def _folder(account_name: str) -> Path:
    return settings.in_home("outbox") / account.checksum(account_name)
