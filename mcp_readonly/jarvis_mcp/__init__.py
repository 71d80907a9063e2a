"""The read-only MCP server and the graph widget."""

import jarvis_core  # noqa: F401  (forwards former names)
