"""`tools/list` as it is kept in contract/. Run this module to write that file again."""

import asyncio
import json

from jarvis_core import packaged
from jarvis_core.client import connect
from jarvis_mcp.server import Server

PATH = packaged.folder("contract") / "mcp_tools.json"


def snapshot() -> str:
    tools = asyncio.run(Server(connect, project=None).list_tools())
    listed = [tool.model_dump(by_alias=True, exclude_none=True) for tool in tools]
    return json.dumps({"tools": listed}, indent=2, ensure_ascii=False) + "\n"


if __name__ == "__main__":
    PATH.write_text(snapshot(), encoding="utf-8")
