"""Signing in over HTTP, for MCP clients and for people."""
