"""The direct transport by way of the relay. Without a relay, a call is made in this process."""

from __future__ import annotations

import _socket  # `socket` takes longer to import than a call does
import json
import time

from jarvis_core import errors, lock_waits, settings
from jarvis_core.errors import JarvisError, UnreachableError
from jarvis_core.older_spines import retry_without_newer_arguments
from jarvis_core.relay import place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_GREETING_SECONDS = 0.25  # a relay that takes longer is slower than none
_SPARE_SECONDS = 15  # the relay enforces a call's deadlines, and may log in twice to do so


class _Line:
    """One connection to the relay."""

    def __init__(self, identity: str) -> None:
        self._received = bytearray()
        self._socket = _socket.socket(_socket.AF_UNIX)
        try:
            self._socket.settimeout(_GREETING_SECONDS)
            with place.Address(place.socket_path(identity)) as address:
                self._socket.connect(address)
            self.greeting = self.read()
        except OSError:
            self.close()
            raise

    def send(self, message: dict[str, Any], seconds: float) -> None:
        self._socket.settimeout(seconds)
        self._socket.sendall(json.dumps(message).encode() + b"\n")

    def read(self) -> dict[str, Any]:
        searched = 0
        while (end := self._received.find(b"\n", searched)) < 0:
            searched = len(self._received)
            if not (chunk := self._socket.recv(1 << 16)):
                raise ConnectionResetError("the relay has ended")
            self._received += chunk
        message: dict[str, Any] = json.loads(self._received[:end])
        del self._received[: end + 1]
        if "error" in message:
            kind = getattr(errors, message["error"])
            error = kind.__new__(kind)  # some kinds make up their own message
            JarvisError.__init__(error, message["message"], message["hint"])
            raise error
        return message

    def close(self) -> None:
        self._socket.close()


class Relay:
    """What this process knows of a login's relay."""

    def __init__(self, database_url: str) -> None:
        self.database_url, self.identity = database_url, place.identity(database_url)
        self.pid: int | None = None  # None if it does not answer
        self.obstacle = ""  # why none could be started
        self._was_started = False
        try:
            line = _Line(self.identity)
        except OSError:
            from jarvis_core.direct import public_url

            self.url = public_url(database_url)
        else:
            line.close()
            self.url, self.pid = line.greeting["url"], line.greeting["pid"]

    def start(self) -> None:
        from jarvis_core.relay import process

        if not self._was_started:
            self._was_started = True
            try:
                process.start(self.identity)
            except OSError as error:  # as in a sandbox, or a read-only home
                self.obstacle = error.strerror or str(error)


class RelayedClient:
    transport = "direct"

    def __init__(
        self, relay: Relay, timeout: float, role: str = "jarvis_writer", viewer: str = ""
    ) -> None:
        self.relay, self.url = relay, relay.url
        self._timeout, self._role, self._viewer = timeout, role, viewer

    def within(self, seconds: float) -> RelayedClient:
        return RelayedClient(self.relay, seconds, self._role, self._viewer)

    def reading(self, viewer: str = "") -> RelayedClient:
        return RelayedClient(self.relay, self._timeout, "jarvis_reader", viewer)

    @retry_without_newer_arguments
    def call(self, function: str, /, **arguments: Any) -> Any:
        caller: dict[str, Any] = {
            "timeout": self._timeout,
            "role": self._role,
            "viewer": self._viewer,
        }
        request: dict[str, Any] = {
            "function": function,
            "arguments": arguments,
            "patience": min(self._timeout, float(settings.get("timeout"))),
            "lock_seconds": lock_waits.limit(),
        }
        if self.relay.pid and (answer := self._relayed(caller, request)):
            return answer["result"]
        from jarvis_core.direct import DirectClient

        self.relay.pid = None
        result = DirectClient(self.relay.database_url, **caller, is_pooled=True).run(**request)
        self.relay.start()  # only now: a process that cannot reach the spine must not start one
        return json.loads(result)

    def _relayed(self, caller: dict[str, Any], request: dict[str, Any]) -> dict[str, Any] | None:
        """None if the call had no effect, and can be made again."""
        try:
            line = _Line(self.relay.identity)
        except OSError:
            return None
        answer = None
        try:
            seconds = self._timeout + request["patience"] + _SPARE_SECONDS
            line.send(
                {"identity": self.relay.identity, "caller": caller, "request": request}, seconds
            )
            answer = line.read()
            line.read()
        except TimeoutError:
            raise self._unreachable(f"its relay, process {self.relay.pid}, hangs") from None
        except OSError:
            # The relay commits only after it has sent the result.
            if answer and answer["transaction"] and not self._was_committed(answer["transaction"]):
                return None
        finally:
            line.close()
        return answer

    def _was_committed(self, transaction: str) -> bool:
        from jarvis_core.direct import database

        deadline = time.monotonic() + self._timeout
        with database(self.relay.database_url, self._timeout) as connection:
            while time.monotonic() < deadline:
                [(status,)] = connection.execute("select pg_xact_status(%s)", [transaction])
                if status != "in progress":
                    return bool(status == "committed")
                time.sleep(0.01)
        raise self._unreachable(f"no answer in {self._timeout:g} s")

    def _unreachable(self, cause: str) -> UnreachableError:
        return errors.outage(self.url, cause)
