"""From files to the spine: reading memory files and git, and publishing what changed."""
