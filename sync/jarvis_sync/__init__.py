"""From files to the spine: reading memory files and git, and publishing what changed."""

import jarvis_core  # noqa: F401  (forwards former names)
