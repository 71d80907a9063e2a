"""The `jarvis` command. Each command parses, calls and shows."""

import jarvis_core  # noqa: F401  (forwards former names)
