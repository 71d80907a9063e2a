"""The client of git's hooks. It waits while the spine is at work, and gives up on a silent one."""

from concurrent.futures import wait
from typing import Any

from jarvis_core.client import Client
from jarvis_core.errors import BusyError, UnreachableError
from jarvis_sync.publishing.publish import in_background

# A push runs two hooks, and must be through in 10 s.
PATIENCE = 3  # seconds for an answer
LOCK_SECONDS = 2  # less, so that the spine can say that it is busy
_CHECK_EVERY = 1


class Impatient:
    """A call gets more time by `within` only while the spine goes on answering other calls.

    After one call has had no answer, the rest fail at once.
    """

    def __init__(
        self, spine: Client, seconds: float = 0, outages: list[UnreachableError] | None = None
    ) -> None:
        self.transport, self.url = spine.transport, spine.url
        self._spine, self._seconds = spine, seconds
        self._outages = [] if outages is None else outages  # shared by all copies

    def within(self, seconds: float) -> "Impatient":
        return Impatient(self._spine, seconds, self._outages)

    def reading(self, viewer: str = "") -> "Impatient":
        return Impatient(self._spine.reading(viewer), self._seconds, self._outages)

    def call(self, function: str, /, **arguments: Any) -> Any:
        if self._outages:
            raise self._outages[0]
        try:
            return self._call(function, arguments)
        except BusyError:
            raise  # it answered, and can still be read
        except UnreachableError as error:
            self._outages.append(error)
            raise

    def _call(self, function: Any, arguments: dict[str, Any]) -> Any:
        brief = self._spine.within(PATIENCE)
        if self._seconds <= PATIENCE:
            return brief.call(function, **arguments)
        answer = in_background(self._spine.within(self._seconds).call, function, **arguments)
        while not wait([answer], _CHECK_EVERY).done:
            brief.call("status")
        return answer.result()
