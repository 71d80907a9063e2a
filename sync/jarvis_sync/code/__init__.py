"""Gathers from git what the code says of the memories, and what they say of the code."""
