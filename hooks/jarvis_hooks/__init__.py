"""Hooks that coding agents run. They use only the standard library, to keep imports quick."""

import jarvis_core  # noqa: F401  (forwards former names)
