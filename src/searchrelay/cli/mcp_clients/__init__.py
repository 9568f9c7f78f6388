"""Registers the stdio server with MCP clients."""
