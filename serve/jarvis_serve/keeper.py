"""Keeps the PostgREST behind `/rpc/` running, and restarts the local spine if it dies."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from jarvis_core import settings
from jarvis_core.client import local_state
from jarvis_core.errors import JarvisError, UnreachableError
from jarvis_core.local_state import installed_postgrest, usable_port
from jarvis_serve import download
from jarvis_serve.child import Child, Plan

# In seconds:
_LOOK_EVERY = 0.2  # how often to look whether PostgREST has ended
_CHECK_EVERY = 2  # how often to check that it answers, and that the local spine has not moved
_SILENCE = 30  # how long it may give no answer before it is restarted

_log = logging.getLogger(__name__)


class NotOfferedError(JarvisError):
    """There is no API until someone installs or sets something. All else is served."""


class Keeper:
    def __init__(self) -> None:
        # Read once, or a `jarvis connect` to this very server would make it call itself.
        self._remote = settings.get("url").rstrip("/")
        self.url: str | None = None  # of a PostgREST that is ready
        self.lack: NotOfferedError | None = None
        self.is_silent = False  # it runs, but did not answer the last check
        self._child: Child | None = None
        self._port, self._answered_at, self._said = 0, 0.0, ""
        self._ending = threading.Event()

    @contextmanager
    def running(self) -> Iterator[None]:
        """The first start raises its failure. Later ones are logged, and tried again."""
        watcher = threading.Thread(target=self._watch, daemon=True)
        try:
            self._check()
            watcher.start()
            yield
        finally:
            self._ending.set()
            if watcher.is_alive():
                watcher.join(timeout=10)
            self._stop()

    def _watch(self) -> None:
        due = time.monotonic() + _CHECK_EVERY
        while not self._ending.wait(_LOOK_EVERY):
            if self._child and self._child.has_ended():
                self._say(f"PostgREST has ended, and is started again. See {self._child.log}.")
                self._stop()
            elif time.monotonic() < due:
                continue
            was_served = bool(self.url)
            try:
                self._check()
            except (JarvisError, OSError) as error:
                self._stop()
                self._say(f"The API is down. {error}")
            if self.url and not was_served:
                self._say("The API is served now.")
            due = time.monotonic() + _CHECK_EVERY

    def _check(self) -> None:
        if self._remote:  # the spine is elsewhere, behind a PostgREST of its own
            self.url = self._remote
            return
        try:
            plan, self.lack = _plan(), None
        except NotOfferedError as lack:
            # A running PostgREST is kept, since an upgrade removes its program for a moment.
            self.lack = None if self._child else lack
            return
        if self._child and self._child.plan == plan:
            self.is_silent = not self._child.answers()
            if not self.is_silent:
                self._answered_at = time.monotonic()
            if time.monotonic() - self._answered_at < _SILENCE:
                return
            self._say(f"PostgREST has not answered for {_SILENCE} s, and is started again.")
        self._start(plan)

    def _start(self, plan: Plan) -> None:
        self._stop()
        self._port = usable_port(self._port)
        child = self._child = Child(plan, self._port)
        deadline = time.monotonic() + _SILENCE
        while not child.answers():
            if child.has_ended() or time.monotonic() > deadline:
                raise UnreachableError(f"{plan.binary} did not start.\n{child.end_of_log()}")
            if self._ending.wait(0.03):
                return
        self.url, self.is_silent, self._answered_at = child.url, False, time.monotonic()

    def _stop(self) -> None:
        child, self._child, self.url = self._child, None, None
        if child:
            child.stop()

    def _say(self, news: str) -> None:
        """A failure that lasts is logged once."""
        if (gist := news.partition("\n")[0]) != self._said:
            _log.warning("%s", news)
        self._said = gist


def _plan() -> Plan:
    if settings.is_remote():
        address, secret = settings.get("authenticator_database_url"), settings.get("jwt_secret")
        if not (address and secret):
            raise NotOfferedError(
                "PostgREST needs a login of its own to this database, and the tokens' secret.",
                "Set JARVIS_AUTHENTICATOR_DATABASE_URL to a Postgres address of "
                "jarvis_authenticator, and JARVIS_JWT_SECRET.",
            )
    else:
        state = local_state(revive=True)
        address, secret = state.database_url("authenticator"), state.jwt_secret
    if binary := installed_postgrest():
        return Plan(binary, address, secret)
    if chosen := settings.get("postgrest"):
        raise NotOfferedError(
            f"The setting `postgrest` names {chosen}, which is not a program.",
            f"Correct or unset it. {download.how_to_get_it()}",
        )
    raise NotOfferedError("PostgREST is not installed.", download.how_to_get_it())
