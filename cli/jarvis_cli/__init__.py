"""The `jarvis` command. Each command parses, calls and shows."""
