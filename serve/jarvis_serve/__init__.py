"""One port for a team: the API, MCP and the pages."""
