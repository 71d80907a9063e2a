"""The processes of a machine's own spine."""

import contextlib
import json
from pathlib import Path

import psutil


def state(machine):
    return json.loads((machine.home / "jarvis/local.json").read_text())


def processes(machine):
    """PostgREST, then Postgres with its children."""
    now = state(machine)
    pid = int(Path(now["directory"], "data/postmaster.pid").read_text().split()[0])
    postgres = psutil.Process(pid)
    return [psutil.Process(now["postgrest_pid"]), postgres, *postgres.children()]


def crash(doomed):
    """All at once, as a power cut would, so that none can clean up after another."""
    for action in (psutil.Process.suspend, psutil.Process.kill):
        for process in doomed:
            with contextlib.suppress(psutil.NoSuchProcess):
                action(process)
    psutil.wait_procs(doomed, timeout=2)
