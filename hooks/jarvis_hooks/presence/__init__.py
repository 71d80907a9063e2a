"""The agent sessions of a worktree: their processes, and the work that they did."""
