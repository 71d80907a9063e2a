"""Reads one memory file, however its author saved it."""
