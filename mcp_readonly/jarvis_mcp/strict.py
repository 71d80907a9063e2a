"""What both MCP servers share: a short tool list, clear errors, and standard input with a limit."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.context import Context
from mcp.server.mcpserver.exceptions import ToolError, UnexpectedToolError
from mcp.server.stdio import stdio_server
from mcp.types import CallToolResult, InputRequiredResult, Tool, ToolAnnotations
from pydantic import ValidationError

from jarvis_core.errors import JarvisError
from jarvis_core.untrusted import clip, inert, label
from jarvis_mcp import schemas, stdio


class StrictServer(MCPServer[Any]):
    async def run_stdio_async(self) -> None:
        messages, server = stdio.Messages(), self._lowlevel_server
        async with stdio_server(messages, stdio.Answers()) as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())
        if messages.refusal:
            raise messages.refusal

    async def list_tools(self) -> list[Tool]:
        tools = await super().list_tools()
        for tool in tools:
            tool.input_schema = schemas.plain(tool.input_schema) | {"additionalProperties": False}
            tool.output_schema = schemas.outline(schemas.plain(tool.output_schema))
        return tools

    def answer_schemas(self) -> dict[str, Any]:
        """In full. The tool list has only their outlines."""
        registered = self._tool_manager.list_tools()
        return {tool.name: schemas.plain(tool.output_schema) for tool in registered}

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        """Says what is wrong with a call. The SDK would ignore a misspelt filter in silence."""
        tool = self._tool_manager.get_tool(name)
        if tool is None:
            names = ", ".join(each.name for each in self._tool_manager.list_tools())
            raise ToolError(f'There is no tool "{label(name)}". Use {names}.')
        known, required = tool.parameters["properties"], tool.parameters.get("required", ())
        takes = f"`{name}` takes {', '.join(known)}."
        if unknown := sorted(arguments.keys() - known):
            raise ToolError(f'There is no argument "{label(unknown[0])}". {takes}')
        # Some models fill in every argument, with null or "" for those that they do not need.
        given = {
            key: value
            for key, value in arguments.items()
            if value is not None and (value != "" or key in required)
        }
        try:
            return await super().call_tool(name, given, context)
        except UnexpectedToolError:
            raise
        except ToolError as error:
            if not isinstance(error.__cause__, ValidationError):
                raise ToolError(str(error.__cause__)) from None
            faults = (f"`{fault['loc'][0]}`: {fault['msg']}." for fault in error.__cause__.errors())
            raise ToolError(" ".join([*faults, takes])) from None

    def trust_results(self) -> None:
        """A result is built from its model, so the SDK need not validate it a second time."""
        for tool in self._tool_manager.list_tools():
            tool.fn_metadata.output_model = None


def about(tool: Callable[..., Any], annotations: ToolAnnotations) -> dict[str, Any]:
    return {
        "title": tool.__name__.replace("_", " ").capitalize(),
        "description": " ".join(str(inspect.getdoc(tool)).split()),
        "annotations": annotations,
    }


@contextmanager
def refusals_shown() -> Iterator[None]:
    """The SDK hides the message of any error but its own."""
    try:
        yield
    except JarvisError as error:
        # A refusal may quote the names of files.
        raise ToolError(inert(clip(str(error), 2000))) from None
