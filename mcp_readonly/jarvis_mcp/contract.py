"""`tools/list` as it is kept in contract/. Run this module to write that file again."""

import asyncio
import json

from jarvis_core import packaged
from jarvis_core.client import connect
from jarvis_mcp.server import Server
from jarvis_mcp.strict import StrictServer

PATH = packaged.folder("contract") / "mcp_tools.json"


def snapshot() -> str:
    return described(Server(connect, project=None))


def described(server: StrictServer) -> str:
    tools = asyncio.run(server.list_tools())
    listed = [tool.model_dump(by_alias=True, exclude_none=True) for tool in tools]
    contract = {"tools": listed, "answers": server.answer_schemas()}
    return json.dumps(contract, indent=2, ensure_ascii=False) + "\n"


if __name__ == "__main__":
    PATH.write_text(snapshot(), encoding="utf-8")
