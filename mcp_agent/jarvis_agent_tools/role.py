"""Holds a client to the agent role, whatever its token or login may do."""

from typing import Any

from jarvis_core.client import Client


class AgentClient:
    def __init__(self, spine: Client) -> None:
        self._spine = spine
        self.transport, self.url = spine.transport, spine.url

    def within(self, seconds: float) -> "AgentClient":
        return AgentClient(self._spine.within(seconds))

    def reading(self, viewer: str = "") -> Client:
        return self._spine.reading(viewer)

    def call(self, function: Any, /, **arguments: Any) -> Any:
        return self._spine.call("as_agent", operation=function, given=arguments)
