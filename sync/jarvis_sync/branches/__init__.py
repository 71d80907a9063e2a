"""Work that is not on the default branch yet: its drafts, its findings and its merge."""
