"""Makes, starts and stops the local Postgres cluster."""

import contextlib
import os
import pwd
import secrets
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import psutil

from jarvis_core import settings
from jarvis_core.errors import JarvisError, UnreachableError
from jarvis_core.files import write_atomically
from jarvis_core.local import programs
from jarvis_core.local_state import LocalState, usable_port

LOGINS = ("admin", "owner", "authenticator", "reader", "writer", "oauth")
_NO_SUCH_PID = 2**22 + 1
_CONFIGURATION = """
listen_addresses = '127.0.0.1'
unix_socket_directories = ''
lc_messages = 'C'
timezone = 'UTC'
jit = off
random_page_cost = 1.1
shared_buffers = 256MB
work_mem = 32MB
"""


def plan() -> LocalState:
    """Choose the binaries, the folder and the secrets of a new cluster."""
    bin_folder = programs.postgres_bin()
    account = None
    directory = settings.in_home("postgres")
    if os.geteuid() == 0:
        accounts = {entry.pw_name: entry for entry in pwd.getpwall()}
        account = next((n for n in ("jarvis", "postgres", "nobody") if n in accounts), None)
        if account is None:
            raise JarvisError("Postgres refuses to run as root.", "Run `useradd --system jarvis`.")
        directory = Path(tempfile.mkdtemp(prefix="spine-", dir=programs.root_state()))
        os.chown(directory, accounts[account].pw_uid, accounts[account].pw_gid)
    elif (directory / "data").exists():
        raise JarvisError(
            f"{directory} holds a spine, but {LocalState.path()} with its passwords is gone.",
            "Restore that file, or move the folder away to start afresh.",
        )
    directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    passwords = {login: secrets.token_hex(24) for login in LOGINS}
    return LocalState(str(directory), str(bin_folder), account, passwords, secrets.token_hex(32))


def start(state: LocalState) -> LocalState:
    if _is_running(state):
        return state
    if not _data(state).exists():
        _initialise(state)
    state = _with_binaries(state)
    log = Path(state.directory, "postgres.log")
    # Try several times: after a crash the old backends take a moment to exit, and another process
    # can take the port first.
    for _ in range(5):
        _disown_pid_file(state)
        state = state._replace(port=usable_port(state.port)).save()
        options = ["-D", str(_data(state)), "-l", str(log), "-o", f"-p {state.port}", "-t", "120"]
        if _run(state, "pg_ctl", "start", "-w", *options).returncode == 0:
            return state
        time.sleep(0.5)
    said = log.read_text(errors="replace").strip().splitlines()[-3:] if log.exists() else []
    raise UnreachableError("\n".join(["Postgres did not start.", *said]), f"\nSee {log}.")


def stop(state: LocalState) -> None:
    if not _is_running(state):
        return
    stopping = _run(state, "pg_ctl", "stop", "-w", "-m", "fast", "-D", _data(state))
    if stopping.returncode:
        raise UnreachableError(f"Postgres did not stop: {stopping.stderr.strip()}", "Try again.")


def _data(state: LocalState) -> Path:
    return Path(state.directory, "data")


def _initialise(state: LocalState) -> None:
    if state.token:
        raise JarvisError(
            f"The local spine's data is gone from {state.directory}.",
            "Restore it, or start afresh with `jarvis down --delete`, then `jarvis init`.",
        )
    # The cluster is built in another folder and then renamed, so an interrupted first start can be
    # repeated.
    building, password = Path(state.directory, "building"), Path(state.directory, "password")
    write_atomically(password, state.passwords["admin"])
    if state.account:
        shutil.chown(password, state.account)
    try:
        # Under the C locale, search would stop folding the case of letters beyond ASCII.
        for locale in ("C.UTF-8", "en_US.UTF-8"):
            shutil.rmtree(building, ignore_errors=True)
            options = ["-E", "UTF8", f"--locale={locale}", "-A", "scram-sha-256"]
            login = ["-U", "jarvis_admin", f"--pwfile={password}"]
            made = _run(state, "initdb", "-D", building, *options, *login)
            if made.returncode == 0:
                break
        else:
            raise JarvisError(
                f"initdb failed: {made.stderr.strip()}", "Then run `jarvis up` again."
            )
    finally:
        password.unlink()
    with (building / "postgresql.conf").open("a") as configuration:
        configuration.write(_CONFIGURATION)
    building.rename(_data(state))


def _with_binaries(state: LocalState) -> LocalState:
    """A cluster needs the major version that made it, also after the cache was cleared."""
    major = int((_data(state) / "PG_VERSION").read_text())
    if programs.major_version(Path(state.bin)) == major:
        return state
    same = (folder for folder in programs.system_bins() if programs.major_version(folder) == major)
    return state._replace(bin=str(next(same, None) or programs.fetch_postgres(major)))


def _is_running(state: LocalState) -> bool:
    """A suspended server would neither answer nor stop, so it is reported at once."""
    process = _postmaster(state)
    with contextlib.suppress(psutil.Error):
        if process and process.status() == psutil.STATUS_STOPPED:
            pids = " ".join(str(each.pid) for each in (process, *process.children()))
            raise UnreachableError("The local Postgres is suspended.", f"Run `kill -CONT {pids}`.")
    return process is not None


def _postmaster(state: LocalState) -> psutil.Process | None:
    """The running server. After a reboot, the pid in its file may be someone else's."""
    try:
        process = psutil.Process(int((_data(state) / "postmaster.pid").read_text().split()[0]))
        return process if str(_data(state)) in process.cmdline() else None
    except (OSError, ValueError, IndexError, psutil.Error):
        return None


def _disown_pid_file(state: LocalState) -> None:
    """Clears a stale pid from Postgres's pid file.

    The other lines stay, because Postgres uses them to find surviving backends.
    """
    path = _data(state) / "postmaster.pid"
    if path.exists() and not _postmaster(state):
        path.write_text("\n".join([str(_NO_SUCH_PID), *path.read_text().split("\n")[1:]]))


def _run(
    state: LocalState, program: str, *arguments: str | Path
) -> subprocess.CompletedProcess[str]:
    identity: dict[str, Any] = {}
    if state.account:
        entry = pwd.getpwnam(state.account)
        identity = {"user": entry.pw_uid, "group": entry.pw_gid, "extra_groups": []}
    return subprocess.run(
        [Path(state.bin, program), *arguments],
        cwd=state.directory,
        env={"PATH": os.defpath, "LC_ALL": "C"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        start_new_session=True,
        **identity,
    )
