"""The agent sessions of a worktree: what they were told, and the work that they did."""
