"""Starts and ends relays. Each holds the lock beside its socket for as long as it lives."""

import contextlib
import fcntl
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

from jarvis_core import settings
from jarvis_core.relay import place

IDENTITY_VARIABLE = "JARVIS_RELAY_IDENTITY"  # it holds a password, and arguments are public
_MODULE = "jarvis_core.relay.server"


def start(identity: str) -> None:
    """Does not wait for the relay. Does nothing if there is one, or if one is starting."""
    path = Path(place.socket_path(identity))
    settings.home().mkdir(mode=0o700, parents=True, exist_ok=True)
    path.parent.mkdir(mode=0o700, exist_ok=True)
    with place.Address(str(path)) as address, path.with_suffix(".lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return
        # Binding here finds a sandbox's refusal before a process is spent on it. Callers are
        # refused until the relay listens.
        with socket.socket(socket.AF_UNIX) as listener:
            path.unlink(missing_ok=True)
            listener.bind(address)
            relay = subprocess.Popen(
                [sys.executable, "-P", "-m", _MODULE, str(listener.fileno()), path],
                cwd="/",
                env=os.environ | {IDENTITY_VARIABLE: identity, "JARVIS_HOME": str(settings.home())},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=(listener.fileno(), lock.fileno()),
                start_new_session=True,
            )
        relay.returncode = 0  # or Popen warns that nobody waited for it
        lock.truncate(0)
        lock.write(str(relay.pid))


def stop_all(folder: Path | None = None) -> None:
    """Ends this home's relays, or those in `folder`. A kill is safe, and ends a hung one too."""
    import psutil

    for lock in (folder or settings.in_home("relay")).glob("*.lock"):
        path = lock.with_suffix(".sock")
        with contextlib.suppress(OSError, ValueError, psutil.Error):
            path.unlink(missing_ok=True)
            relay = psutil.Process(int(lock.read_text()))
            words = relay.cmdline()  # the pid may be another process's by now
            if _MODULE in words and Path(words[-1]).parent.samefile(path.parent):
                relay.kill()
                while relay.status() != psutil.STATUS_ZOMBIE:
                    time.sleep(0.005)
