"""Keeps an agent's writes while the spine is down, and delivers each once when it is back.

Every write carries a request id, so one that arrived but got no answer is safe to send again.
"""

import binascii
import json
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from jarvis_core import settings
from jarvis_core.client import Client, has_spine
from jarvis_core.errors import JarvisError, NotAllowedError, OutdatedError, UnreachableError
from jarvis_core.files import write_atomically


def write(connect: Callable[[], Client], function: str, **arguments: Any) -> Any:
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


def keep(function: str, **arguments: Any) -> None:
    now = time.time_ns()
    request = arguments.setdefault("request_id", os.urandom(12).hex())
    arguments.setdefault("written_at", timestamp(now / 1e9))
    is_precious = function != "close_session"  # whose hook has no time to wait for the disk
    content = json.dumps({"function": function, "arguments": arguments}, indent=1)
    write_atomically(_folder() / f"{now}-{request}.json", content, durable=is_precious)


def deliver(client: Client) -> int:
    """Send what is waiting, oldest first, and say how many arrived."""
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
            # It waits for a better token or a migration, unless it would pile up: a reader's
            # sessions end every day, and were never registered.
            if kept["function"] != "close_session":
                break
        except UnreachableError:
            raise
        except (JarvisError, ValueError, KeyError, TypeError) as error:
            # It can never arrive as it is. Set aside, it holds up nothing and is not lost.
            write_atomically(path.with_suffix(".refused"), f"{error}\n".encode() + content)
        else:
            delivered += 1
        path.unlink(missing_ok=True)
    return delivered


def waiting() -> list[Path]:
    return _listed(".json")


def refused() -> list[Path]:
    return _listed(".refused")


def timestamp(seconds: float) -> str:
    return (
        time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds)) + f".{int(seconds % 1 * 1e6):06}Z"
    )


def _listed(suffix: str) -> list[Path]:
    folder = _folder()
    return sorted(p for p in folder.iterdir() if p.suffix == suffix) if folder.is_dir() else []


def _folder() -> Path:
    """One for each spine, so that `connect` to another never sends it these."""
    return settings.in_home("outbox") / f"{binascii.crc32(settings.spine_name().encode()):08x}"
