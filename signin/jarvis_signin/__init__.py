"""Signing in over HTTP, for MCP clients and for people."""

import jarvis_core  # noqa: F401  (forwards former names)
