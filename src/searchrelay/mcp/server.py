"""The tools as a transport-independent MCP server."""

from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

from searchrelay.mcp import tools
from searchrelay.relay import Relay
from searchrelay.render.errors import render_error
from searchrelay.types.errors import RelayError
from searchrelay.types.version import VERSION

_READ_ONLY = types.ToolAnnotations(read_only_hint=True, open_world_hint=True)


def create_server(relay: Relay) -> Server[Any]:
    async def list_tools(_: ServerRequestContext[Any], __: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_describe_tool(name) for name in tools.TOOLS])

    async def call_tool(
        _: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        try:
            text, is_error = (
                await tools.call_tool(relay, params.name, params.arguments or {}),
                False,
            )
        except RelayError as error:
            text, is_error = render_error(error), True
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=is_error)

    server = Server(
        "searchrelay", version=VERSION, on_list_tools=list_tools, on_call_tool=call_tool
    )
    server.middleware.clear()  # the default one creates OpenTelemetry spans that nothing exports
    return server


def _describe_tool(name: str) -> types.Tool:
    tool = tools.TOOLS[name]
    schema = {"type": "object", "properties": tool["properties"], "required": [tool["required"]]}
    return types.Tool(
        name=name,
        title=tool["title"],
        description=tool["description"],
        input_schema=schema,
        annotations=_READ_ONLY,
    )
