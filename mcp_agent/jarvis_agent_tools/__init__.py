"""The MCP server through which an agent with no shell saves its work."""
