"""`/health`, for a load balancer or a monitor. It needs no token, so it gives no details."""

import math
import time

import anyio
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from jarvis_core.errors import JarvisError
from jarvis_serve.keeper import Keeper
from jarvis_signin import credentials

_FRESH_SECONDS = 1  # so a flood of requests does not reach the database


class Health:
    def __init__(self, keeper: Keeper) -> None:
        self._keeper, self._asking = keeper, anyio.Lock()
        self._database, self._asked_at = "down", -math.inf

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with self._asking:
            if time.monotonic() - self._asked_at > _FRESH_SECONDS:
                self._database = await anyio.to_thread.run_sync(_database)
                self._asked_at = time.monotonic()
        answers = self._keeper.url and not self._keeper.is_silent
        api = "absent" if self._keeper.lack else "ok" if answers else "down"
        is_well = "down" not in (self._database, api)
        body = {"status": "ok" if is_well else "down", "database": self._database, "api": api}
        response = JSONResponse(body, 200 if is_well else 503, {"Cache-Control": "no-store"})
        await response(scope, receive, send)


def _database() -> str:
    try:
        credentials.reader(None).within(3).call("status")
    except JarvisError:
        return "down"
    return "ok"
