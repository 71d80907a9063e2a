"""Runs an agent's interactive interface in a pseudo-terminal."""

import os
import pty
import re
import select
import signal
import subprocess
import termios
import time


class Terminal:
    def __init__(self, arguments, folder, env):
        self._ours, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, (50, 160))
        ends = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
        self._process = subprocess.Popen(
            arguments, cwd=folder, env=env, start_new_session=True, **ends
        )
        os.close(theirs)
        self._shown = b""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        os.close(self._ours)

    def wait_for(self, text, seconds=120):
        deadline = time.monotonic() + seconds
        while text not in (plain := self._plain()):
            assert time.monotonic() < deadline, f"No {text!r} in: {plain[-3000:]}"
            if select.select([self._ours], [], [], 1)[0]:
                self._shown += os.read(self._ours, 1 << 16)

    def type(self, keys):
        time.sleep(1)  # a dialog is drawn before it listens
        os.write(self._ours, keys.encode())

    def _plain(self):
        return re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", self._shown.decode(errors="replace"))
