"""What `jarvis sync` and git's hooks do around a sync, and the words for it."""
