"""Starts and stops the local PostgREST."""

import contextlib
import os
import subprocess
import time
from pathlib import Path

import psutil

from jarvis_core import settings
from jarvis_core.errors import JarvisError, UnreachableError
from jarvis_core.local_state import LocalState, usable_port
from jarvis_core.postgrest import PostgrestClient

HOW_TO_INSTALL = (
    "Official builds: `brew install postgrest`, `nix profile install nixpkgs#postgrest`, "
    "`pacman -S postgrest`, or https://github.com/PostgREST/postgrest/releases."
)


def start(state: LocalState, binary: Path) -> LocalState:
    state = stop(state)
    port = usable_port(state.postgrest_port)
    process = launch(binary, state.database_url("authenticator"), state.jwt_secret, port)
    state = state._replace(postgrest_port=port, postgrest_pid=process.pid).save()
    try:
        wait_until_ready(process, PostgrestClient(str(state.url), state.token, "", timeout=2))
    except JarvisError:
        stop(state)
        raise
    return state


def environment(database_url: str, jwt_secret: str, port: int) -> dict[str, str]:
    return {
        "PATH": os.environ.get("PATH", os.defpath),
        "PGRST_DB_URI": database_url,
        "PGRST_DB_SCHEMAS": "api",
        "PGRST_JWT_SECRET": jwt_secret,
        "PGRST_SERVER_HOST": "127.0.0.1",  # the default is every interface
        "PGRST_SERVER_PORT": str(port),
    }


def launch(binary: Path, database_url: str, jwt_secret: str, port: int) -> subprocess.Popen[bytes]:
    with open(_log(), "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as log:
        try:
            return subprocess.Popen(
                [binary],
                cwd="/",
                env=environment(database_url, jwt_secret, port),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        except OSError as error:
            raise _failed(f"{binary} cannot be run: {error.strerror}") from None


def wait_until_ready(process: subprocess.Popen[bytes], client: PostgrestClient) -> None:
    deadline = time.monotonic() + 30
    while process.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(UnreachableError):
            client.call("status")
            return
        time.sleep(0.03)
    raise _failed(f"PostgREST did not start; see {_log()}")


def running(state: LocalState) -> psutil.Process | None:
    """The local PostgREST.

    It is recognised by its secret, since after a reboot its pid may belong to another process.
    """
    with contextlib.suppress(psutil.Error):
        if state.postgrest_pid:
            process = psutil.Process(state.postgrest_pid)
            if process.environ().get("PGRST_JWT_SECRET") == state.jwt_secret:
                return process
    return None


def stop(state: LocalState) -> LocalState:
    if process := running(state):
        with contextlib.suppress(psutil.Error):
            # Killing PostgREST is safe, since it keeps no state, and it works even if it hangs.
            process.kill()
            while process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.01)
    return state._replace(postgrest_pid=0).save()


def _log() -> Path:
    return settings.in_home("postgrest.log")


def _failed(cause: str) -> UnreachableError:
    return UnreachableError(
        f"{cause}.", "Install another build, or do without: `jarvis config transport direct`."
    )
