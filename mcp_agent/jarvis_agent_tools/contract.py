"""`tools/list` as it is kept in contract/. Run this module to write that file again."""

from jarvis_agent_tools import http
from jarvis_agent_tools.server import Server
from jarvis_core import packaged
from jarvis_mcp.contract import described

PATH = packaged.folder("contract") / "mcp_agent_tools.json"


def snapshot() -> str:
    return described(Server(http.seat_of))


if __name__ == "__main__":
    PATH.write_text(snapshot(), encoding="utf-8")
