"""Puts Jarvis into the agents' settings, and takes it out again."""
