"""Finds the sources that a repository already has, and adds them to its project file."""
