"""The MCP server: `web_search` and `web_fetch`."""

lazy from searchrelay.mcp.server import create_server

__all__ = ["create_server"]
