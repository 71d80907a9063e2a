"""Hands an agent a memory when it matters: at a prompt, at a file, and at a failed command."""
