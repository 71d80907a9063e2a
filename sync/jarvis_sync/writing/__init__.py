"""Writes a new memory file: where it goes, what it is called and how it begins."""
