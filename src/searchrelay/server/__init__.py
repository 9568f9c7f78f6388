"""The HTTP server: MCP, Tavily's API and SearXNG's API over one shared `Relay`."""
