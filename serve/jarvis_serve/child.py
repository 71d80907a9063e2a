"""One PostgREST process, which listens on loopback and ends with the process that started it."""

import contextlib
import os
import signal
import subprocess
from pathlib import Path
from typing import NamedTuple

from jarvis_core import settings, tokens
from jarvis_core.errors import JarvisError, OutdatedError
from jarvis_core.local import gateway
from jarvis_core.local_state import HOST, LocalAddress
from jarvis_core.postgrest import PostgrestClient

# The subshell waits until its input closes, which happens even when our process is killed. It then
# ends its process group, which holds only itself and PostgREST.
_TIED_TO_US = 'exec 3<&0; (read -r _ <&3; kill -KILL 0) & exec "$0" </dev/null 3<&-'
_ANSWER_SECONDS = 5


class Plan(NamedTuple):
    binary: Path
    database_url: str
    jwt_secret: str


class Child:
    def __init__(self, plan: Plan, port: int) -> None:
        self.plan, self.url = plan, f"http://{HOST}:{port}"
        self.log = settings.in_home("serve-postgrest.log")
        self.log.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        token = tokens.sign(plan.jwt_secret, "nobody", "reader")
        self._client = PostgrestClient(self.url, token, "", _ANSWER_SECONDS)
        with open(self.log, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as log:
            self._process = subprocess.Popen(
                ["/bin/sh", "-c", _TIED_TO_US, plan.binary],
                cwd="/",
                env=_tuning(plan) | gateway.environment(plan.database_url, plan.jwt_secret, port),
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,  # so that Ctrl-C lets the requests under way finish
            )

    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def answers(self) -> bool:
        """PostgREST can say that a function is missing only once it has read the database."""
        try:
            self._client.call("no_such_function")
        except JarvisError as error:
            return isinstance(error, OutdatedError)
        return False

    def end_of_log(self) -> str:
        lines = self.log.read_text(errors="replace").strip().splitlines()
        return "\n".join([*lines[-3:], f"See {self.log}."])

    def stop(self) -> None:
        """Killing is safe, since PostgREST keeps no state, and it works even if it hangs."""
        if not self.has_ended():
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.communicate()


def _tuning(plan: Plan) -> dict[str, str]:
    """The user's variables for their own database, such as those that a pooler needs."""
    if isinstance(plan.database_url, LocalAddress):
        return {}
    return {
        name: value
        for name, value in os.environ.items()
        if name.startswith(("PG", "HOME")) and name != "PGRST_DB_ANON_ROLE"
    }
