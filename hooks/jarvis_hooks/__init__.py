"""Hooks that coding agents run. Imports are the cost here: standard library only."""

import jarvis_core  # noqa: F401  (forwards former names)
