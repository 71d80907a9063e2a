"""Reads one memory file, as people really save them."""
