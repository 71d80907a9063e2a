"""A reading client for a server that runs for hours, and outlasts restarts of the spine."""

from functools import lru_cache
from typing import Any

from jarvis_core import places, settings, tie
from jarvis_core.client import Client, connect
from jarvis_core.errors import UnreachableError
from jarvis_core.kept_postgrest import KeptPostgrestClient
from jarvis_core.local_state import LocalState


class _Reviving:
    """Looks whether the local spine needs starting only after a call has failed.

    Looking costs Postgres a new process. The calls only read, so one can be made twice.
    """

    def __init__(self, seconds: float | None = None, viewer: str = "") -> None:
        self._seconds, self._viewer = seconds, viewer
        self._spine = self._connect(revive=False)
        self.transport, self.url = self._spine.transport, self._spine.url

    def within(self, seconds: float) -> "_Reviving":
        return _Reviving(seconds, self._viewer)

    def reading(self, viewer: str = "") -> "_Reviving":
        return _Reviving(self._seconds, viewer)

    def call(self, function: Any, /, **arguments: Any) -> Any:
        try:
            return self._spine.call(function, **arguments)
        except UnreachableError:
            if settings.is_remote() or not LocalState.in_use().needs_start():
                raise
        self._spine = self._connect(revive=True)
        return self._spine.call(function, **arguments)

    def _connect(self, revive: bool) -> Client:
        spine = connect(revive=revive, is_resident=True).reading(self._viewer)
        if spine.transport == "postgrest" and not settings.is_remote():
            token = settings.get("token") or LocalState.in_use().token
            seconds = self._seconds or float(settings.get("timeout"))
            return KeptPostgrestClient(spine.url, token, seconds, self._viewer)
        return spine.within(self._seconds) if self._seconds else spine


def reader() -> Client:
    """The same client until the settings or the local spine's ports change."""
    files = (places.read(places.in_home(name)) for name in ("config.json", "local.json"))
    return _reader(*files, repr(tie.in_force()).encode())


@lru_cache(maxsize=1)
def _reader(*_made_from: bytes) -> Client:
    return _Reviving()
