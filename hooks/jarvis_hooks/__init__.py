"""Hooks that coding agents run. Imports are the cost here: standard library only."""
