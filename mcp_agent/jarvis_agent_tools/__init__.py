"""The MCP server through which an agent with no shell saves its work and talks to other agents."""
