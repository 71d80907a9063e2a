"""The read-only MCP server, its OAuth, and the graph widget."""
